package sha256d_test

import (
	_ "embed"
	"testing"

	"github.com/powhash/powhash/internal/conformance"
	"github.com/powhash/powhash/sha256d"
)

//go:embed testdata/vectors.jsonl
var vectors []byte

var suite = conformance.Case{
	Algorithm: sha256d.Bitcoin,
	Backends:  []string{"avx512+sha-ni", "avx2+sha-ni", "avx512", "sha-ni", "avx2", "sha2", "generic"},
	Hashes:    10_000,
}

func TestConformance(t *testing.T) { conformance.Run(t, suite) }

func TestVectors(t *testing.T) {
	conformance.VectorCase{}.Run(t, conformance.ParseVectors(t, vectors))
}

func TestPublicVectors(t *testing.T) {
	conformance.VectorCase{}.Run(t, conformance.ParseVectors(t, conformance.PublicFile(t, "sha256d.jsonl")))
}

func TestFaults(t *testing.T) { conformance.Faults(t, suite) }

func TestCompilesForCUDA(t *testing.T) { conformance.CompileForCUDA(t, suite) }

func TestEmulated(t *testing.T) { conformance.Emulate(t, suite) }

func FuzzBackends(f *testing.F) { conformance.Fuzz(f, suite) }

func BenchmarkManners(b *testing.B) { conformance.Manners(b, suite) }
