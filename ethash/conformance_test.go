package ethash

import (
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/dagtest"
)

// tiny returns a variant with an epoch that takes milliseconds on any device.
func tiny(p Params) *Algorithm {
	v := newVariant(p, dag.Sizes{CacheSize: 8 << 10, CacheGrowth: 1 << 10, DatasetSize: 64 << 10, DatasetGrowth: 4 << 10})
	v.dag.Parents = 16
	return newAlgorithm("tiny", v)
}

// Their epochs double in length from the fifth.
var (
	shortEthash  = Params{EpochLength: 10}
	shortEtchash = Params{EpochLength: 10, DoubleFrom: 40}
)

var suite = conformance.Case{
	Algorithm: tiny(shortEtchash),
	Backends:  []string{"avx512", "avx2", "neon", "generic"},
	Hashes:    2*width + 9,

	// The last short epoch, and both halves of the first long one.
	Heights: []uint64{40, 59, 39, 40},
}

func TestConformance(t *testing.T) {
	c := suite
	if testing.Short() {
		c.Hashes = width + 1
	}
	conformance.Run(t, c)
}

func TestConformanceWithFullDataset(t *testing.T) {
	full := suite
	full.Config.FullDataset = true
	full.Only = func(d powhash.Device) bool { return d == powhash.Device{} }
	if testing.Short() {
		full.Hashes = width + 1
	}
	conformance.Run(t, full)
}

func TestPartFilledDataset(t *testing.T) {
	a := tiny(shortEthash)
	dagtest.PartFilled(t, a, &a.variant.dag)
}

func TestFaults(t *testing.T) {
	conformance.SkipUnlessLong(t, "it opens the device many times")
	conformance.Faults(t, suite)
}

func TestOtherCards(t *testing.T) { conformance.OtherCards(t, suite) }

func TestSpills(t *testing.T) { conformance.Spills(t, suite, "scan", "build") }

func TestCompilesForCUDA(t *testing.T) { conformance.CompileForCUDA(t, suite) }

func TestEmulated(t *testing.T) {
	small := tiny(shortEthash)
	small.variant.dag.DatasetSize = 8 << 10
	conformance.Emulate(t, conformance.Case{Algorithm: small})
}

func FuzzBackends(f *testing.F) { conformance.Fuzz(f, suite) }

func BenchmarkLatency(b *testing.B) {
	conformance.Latency(b, conformance.Case{Algorithm: Ethash, Heights: []uint64{0}})
}

func BenchmarkRates(b *testing.B) {
	conformance.Rates(b, conformance.Case{Algorithm: Etchash, Heights: []uint64{25_800_000}})
}
