package yescrypt_test

import (
	_ "embed"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/conformance"
	"github.com/powhash/powhash/yescrypt"
)

//go:embed testdata/vectors.jsonl
var vectors []byte

// With N = 8, version 0.5 ends on two steps that do not write back, and one hash
// in eight picks the same row in both.
var (
	suite05 = suite(yescrypt.Params{Version: yescrypt.Version05, N: 8, R: 9, PersIsHeader: true, Sapling: true})
	suite10 = suite(yescrypt.Params{Version: yescrypt.Version10, N: 8, R: 9, Pers: "conformance"})
)

func suite(p yescrypt.Params) conformance.Case {
	return conformance.Case{
		Algorithm: yescrypt.Unchecked(p),
		Backends:  []string{"avx512", "sse2", "neon", "generic"},
		Hashes:    11,
		Only:      func(d powhash.Device) bool { return !testing.Short() || d == powhash.Device{} },
	}
}

func eachVersion(t *testing.T, test func(*testing.T, conformance.Case)) {
	t.Run("0.5", func(t *testing.T) { test(t, suite05) })
	t.Run("1.0", func(t *testing.T) { test(t, suite10) })
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles kernels")
	}
}

// runVectors compiles each version's kernels once. Under -short it runs only a few
// small presets, and only on the fast CPU backends.
func runVectors(t *testing.T, vectors []conformance.Vector) {
	conformance.VectorCase{
		Config: powhash.Config{CacheDir: t.TempDir()},
		Only: func(v conformance.Vector, c powhash.Config) bool {
			p := v.Algorithm.(*yescrypt.Algorithm).Params()
			small := p.N*p.R <= 2048*8 && v.Algorithm != yescrypt.YescryptR8
			return !testing.Short() || small && c.Backend != "" && c.Backend != "reference"
		},
	}.Run(t, vectors)
}

func TestConformance(t *testing.T) { eachVersion(t, conformance.Run) }

func TestVectors(t *testing.T) { runVectors(t, conformance.ParseVectors(t, vectors)) }

func TestPublicVectors(t *testing.T) {
	runVectors(t, conformance.ParseVectors(t, conformance.PublicFile(t, "yescrypt.jsonl")))
}

func TestFaults(t *testing.T) {
	skipIfShort(t)
	conformance.Faults(t, suite05)
}

func TestCompilesForCUDA(t *testing.T) {
	skipIfShort(t)
	eachVersion(t, conformance.CompileForCUDA)
}

func TestEmulated(t *testing.T) { eachVersion(t, conformance.Emulate) }

func FuzzBackends(f *testing.F) { conformance.Fuzz(f, suite05) }

func FuzzYespower(f *testing.F) { conformance.Fuzz(f, suite10) }

func BenchmarkManners(b *testing.B) {
	for _, a := range []powhash.Algorithm{yescrypt.Yescrypt, yescrypt.Yespower} {
		b.Run(a.Name(), func(b *testing.B) { conformance.Manners(b, conformance.Case{Algorithm: a}) })
	}
}

func BenchmarkHash(b *testing.B) {
	for _, a := range []powhash.Algorithm{yescrypt.Yescrypt, yescrypt.YescryptR16, yescrypt.YescryptR32, yescrypt.Yespower, yescrypt.YespowerR16} {
		b.Run(a.Name(), func(b *testing.B) {
			h, w := conformance.Open(b, a, powhash.Config{Threads: 1}), powhash.Work{Header: make([]byte, 80)}
			for b.Loop() {
				w.Header[76]++
				if _, err := h.Hash(b.Context(), w); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "H/s")
		})
	}
}
