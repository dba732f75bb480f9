// Package progpow is the ProgPoW family of proofs of work: KawPow, FiroPoW,
// EvrProgPow, MeowPow, Meraki, ProgPoWZ, PhiHash, SCCPow, and revisions 0.9.2 to
// 0.9.4 of ProgPoW itself.
//
// A hash takes a header hash, a nonce and a block height; see [NewWork] and
// [ParseHeader]. It reads a dataset of gigabytes, the DAG, that changes with each
// epoch. A CPU computes the parts that it needs from a light cache of some megabytes,
// unless [powhash.Config.FullDataset] is set. A GPU builds the whole.
//
// To mine, call [Algorithm.New] on a preset such as [KawPow], and then
// [powhash.Hasher.Search]. A pool passes that Hasher to [powhash.NewVerifier].
//
// Importing the package registers the presets' names with [powhash.Lookup].
//
// The specification is at https://github.com/ifdefelse/ProgPOW, and in [EIP-1057].
//
// [EIP-1057]: https://eips.ethereum.org/EIPS/eip-1057
package progpow

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
)

// Algorithm is ProgPoW with its [Params] fixed. It implements
// [powhash.Algorithm].
type Algorithm struct {
	algorithm
	variant *variant
}

// NewAlgorithm returns the algorithm with these parameters. A preset's parameters give that preset. Any
// other algorithm has KawPow's Diff1, and a name that [powhash.Lookup] does not know.
func NewAlgorithm(p Params) (*Algorithm, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	p = p.canonical()
	for _, a := range presets {
		if a.Params() == p {
			return a, nil
		}
	}
	return newAlgorithm(p.describe(), ravencoinDiff1, newVariant(p, dag.StandardSizes(p.DatasetSize))), nil
}

func newAlgorithm(name string, diff1 powhash.Target, v *variant) *Algorithm {
	a := &Algorithm{variant: v}
	a.algorithm = engine.NewAlgorithm(a, v.spec(name, diff1))
	return a
}

func (v *variant) spec(name string, diff1 powhash.Target) engine.Spec {
	return engine.Spec{
		Name:          name,
		Diff1:         diff1,
		Headers:       []engine.HeaderFormat{dag.Header},
		NonceBits:     64,
		Backends:      v.backends,
		SelfTest:      selfTest,
		ClaimedDigest: v.claimedDigest,
		UsesHeight:    true,
		Epochs:        v.dag.Source,
		OpenDevice:    gpu.Opener(v.newProgram),
	}
}

// Params returns the algorithm's parameters.
func (a *Algorithm) Params() Params {
	if a.variant == nil {
		return Params{}
	}
	return a.variant.Params
}

var errNoEpochs = fmt.Errorf("%w: the zero Algorithm has no epochs", powhash.ErrHeight)

// Epoch describes the epoch that a height lies in, and builds nothing. The only error is
// [powhash.ErrHeight].
func (a *Algorithm) Epoch(height uint64) (powhash.Epoch, error) {
	if a.variant == nil {
		return powhash.Epoch{}, errNoEpochs
	}
	return a.variant.dag.Describe(height)
}

// EpochSeed returns the seed of the epoch that a height lies in, as Stratum sends
// it. A pool that sends another is mining another chain or variant. The only
// error is [powhash.ErrHeight].
func (a *Algorithm) EpochSeed(height uint64) ([32]byte, error) {
	if a.variant == nil {
		return [32]byte{}, errNoEpochs
	}
	return a.variant.dag.SeedAt(height)
}

// ClaimedDigest returns the digest that a mix would give, for two Keccak permutations
// and with no epoch. It proves nothing, since a mix can be invented. But it is
// Ravencoin's block ID, and tells a pool what a refused share claimed to achieve.
//
// The only errors are a header of the wrong length, and the zero Algorithm.
func (a *Algorithm) ClaimedDigest(w powhash.Work, mix [32]byte) (powhash.Digest, error) {
	return engine.ClaimedDigest(&a.algorithm, w, mix)
}

// selfTestVariant has an epoch that takes a millisecond to build.
var selfTestVariant = newVariant(
	Params{
		Period: 1, EpochLength: 1000, Parents: 32,
		Registers: 32, CacheLoads: 11, MathSteps: 18, Sealing: SealPadded,
	},
	dag.Sizes{CacheSize: 16 << 10, DatasetSize: 1 << 20},
)

// selfTest is the reference's answer at a height whose program has every kind of step.
func selfTest() (engine.Spec, engine.Answer) {
	known := engine.HexAnswer(
		"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f2021222324252627",
		"511b21c0f651e0d7c2a4a3c97399596d4720389827ba12da43e1f1d605e548be")
	known = known.WithMix(23, "8ed34f64b1d3b608dd02624af8df760909b0ce4fc633e86ad77058c1c8b86b23")
	return selfTestVariant.spec("progpow", ravencoinDiff1), known
}
