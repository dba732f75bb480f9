package progpow

import (
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/dagtest"
)

// tiny returns a preset with an epoch that takes milliseconds on any device.
func tiny(a *Algorithm) *Algorithm {
	p := a.Params()
	p.Parents = 16
	sizes := dag.Sizes{CacheSize: 8 << 10, CacheGrowth: 1 << 10, DatasetSize: 128 << 10, DatasetGrowth: 4 << 10}
	return newAlgorithm("tiny-"+a.Name(), a.Diff1(), newVariant(p, sizes))
}

// withRounds returns a tiny algorithm that sets both Rounds and MathOffset.
func withRounds(rounds int) *Algorithm {
	a := tiny(Meraki)
	a.variant.Rounds, a.variant.MathOffset = rounds, 9
	return a
}

var suite = conformance.Case{
	Algorithm: tiny(KawPow),
	Backends:  []string{"avx512", "avx2", "neon", "generic"},
	Hashes:    2*width + 9,

	// The last period of an epoch, and the first of the next.
	Heights: []uint64{7497, 7498, 7499, 7497, 7499, 7500},
}

func TestConformance(t *testing.T) {
	c := suite
	if testing.Short() {
		c.Hashes = width + 1
	}
	conformance.Run(t, c)
}

func TestConformanceWithFullDataset(t *testing.T) {
	if testing.Short() {
		t.Skip("it repeats the suite")
	}
	full := suite
	full.Config.FullDataset = true
	full.Only = func(d powhash.Device) bool { return d == powhash.Device{} }
	conformance.Run(t, full)
}

func TestPartFilledDataset(t *testing.T) {
	a := tiny(KawPow)
	dagtest.PartFilled(t, a, &a.variant.dag)
}

func TestConformanceWithOtherRounds(t *testing.T) {
	conformance.SkipUnlessLong(t, "it repeats the suite, and compiles kernels")
	c := suite
	c.Algorithm, c.Hashes, c.Heights = withRounds(19), 2*width+1, []uint64{0}
	conformance.Run(t, c)
}

func TestFaults(t *testing.T) {
	conformance.SkipUnlessLong(t, "it opens the device many times")
	conformance.Faults(t, suite)
}

func TestOtherCards(t *testing.T) {
	c := suite
	c.Heights = []uint64{0}
	conformance.OtherCards(t, c)
}

func TestSpills(t *testing.T) {
	conformance.Spills(t, suite, "run_rounds", "open_range", "close_range", "build")
}

func TestCompilesForCUDA(t *testing.T) { conformance.CompileForCUDA(t, suite) }

func TestEmulated(t *testing.T) {
	small := tiny(MeowPow)
	small.variant.dag.DatasetSize = 32 << 10
	conformance.Emulate(t, conformance.Case{Algorithm: small})
}

func FuzzBackends(f *testing.F) { conformance.Fuzz(f, suite) }

func BenchmarkLatency(b *testing.B) {
	conformance.Latency(b, conformance.Case{Algorithm: KawPow, Heights: []uint64{0}})
}

func BenchmarkRates(b *testing.B) {
	conformance.Rates(b, conformance.Case{Algorithm: KawPow, Heights: []uint64{benchHeight}})
}
