package scrypt_test

import (
	"log"
	"os"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// cacheDir spares GPUs from compiling the same kernels for every test.
var cacheDir string

func TestMain(m *testing.M) {
	var err error
	cacheDir, err = os.MkdirTemp("", "scrypt")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(cacheDir)
	m.Run()
}

func configFor(d powhash.Device, gap int) powhash.Config {
	c := powhash.Config{Device: d, LookupGap: gap}
	if d.GPU { // PoCL has a cache of its own, and compiles twice to fill another
		c.CacheDir = cacheDir
	}
	return c
}

func lookUp(t testing.TB, name string) powhash.Algorithm {
	t.Helper()
	a, err := powhash.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func newCase(t testing.TB, name string, gap int) conformance.Case {
	return conformance.Case{
		Algorithm: lookUp(t, name),
		Backends:  []string{"avx512", "avx2", "neon", "generic"},
		Hashes:    70,
		Config:    powhash.Config{LookupGap: gap},
	}
}

func onCPU(d powhash.Device) bool { return d == powhash.Device{} }

func onDevice(d powhash.Device) bool { return !onCPU(d) }

func TestConformance(t *testing.T) {
	for _, c := range []struct {
		name  string
		gap   int
		short bool
		only  func(powhash.Device) bool
	}{
		{name: "scrypt:16", short: true},
		{name: "scrypt-jane:3", gap: 3, short: true},
		{name: "scrypt:64", gap: 2, only: onDevice},
		{name: "scrypt-jane:5", gap: 1, only: onDevice},
		{name: "scrypt:2", only: onCPU},      // unused lanes write furthest past their row
		{name: "scrypt-jane:9", only: onCPU}, // a loop takes several passes
	} {
		t.Run(c.name, func(t *testing.T) {
			if testing.Short() && !c.short {
				t.Skip("not under -short")
			}
			if !c.short && c.gap > 0 {
				conformance.SkipUnlessLong(t, "it compiles this gap's kernels")
			}
			suite := newCase(t, c.name, c.gap)
			suite.Only = c.only
			conformance.Run(t, suite)
		})
	}
}

func TestOtherCores(t *testing.T) {
	for _, name := range []string{"scrypt:16", "scrypt-jane:3"} {
		t.Run(name, func(t *testing.T) { conformance.OtherCores(t, newCase(t, name, 0)) })
	}
}

func TestOtherCards(t *testing.T) {
	for i, name := range []string{"scrypt:16", "scrypt:64", "scrypt-jane:3"} {
		t.Run(name, func(t *testing.T) { conformance.OtherCards(t, newCase(t, name, 1+i)) })
	}
}

// With a lookup gap set, enough hashes fit for two groups on a multiprocessor.
func TestBarriers(t *testing.T) { conformance.Barriers(t, newCase(t, "scrypt", 2), 2) }

func TestSpills(t *testing.T) {
	for _, name := range []string{"scrypt", "scrypt-jane:19"} { // the second has idle warps
		t.Run(name, func(t *testing.T) {
			conformance.Spills(t, newCase(t, name, 0), "fill", "look_up", "look_up_gaps", "fill_halves", "look_up_halves")
		})
	}
	t.Run("severalGroups", func(t *testing.T) { conformance.Spills(t, newCase(t, "scrypt", 2), "look_up_gaps", "look_up_halves") })
}

func TestCompilesForCUDA(t *testing.T) {
	for _, name := range []string{"scrypt:8", "scrypt-jane:2"} {
		t.Run(name, func(t *testing.T) { conformance.CompileForCUDA(t, newCase(t, name, 0)) })
	}
	t.Run("severalGroups", func(t *testing.T) { conformance.CompileForCUDA(t, newCase(t, "scrypt:8", 2)) })
}

// Each of these gaps has kernels of its own.
func TestEmulated(t *testing.T) {
	for i, name := range []string{"scrypt:8", "scrypt:4", "scrypt-jane:2"} {
		t.Run(name, func(t *testing.T) { conformance.Emulate(t, newCase(t, name, 1+i)) })
	}
}

func TestFaults(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	conformance.Faults(t, newCase(t, "scrypt-jane:1", 1))
}

func FuzzBackends(f *testing.F) { conformance.Fuzz(f, newCase(f, "scrypt:32", 0)) }

func FuzzJaneBackends(f *testing.F) { conformance.Fuzz(f, newCase(f, "scrypt-jane:4", 0)) }
