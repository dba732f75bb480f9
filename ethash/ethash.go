// Package ethash is Ethash, Ethereum's proof of work until 2022 and that of EthereumPoW
// since, and Etchash, its successor on Ethereum Classic.
//
// A hash takes a header hash, a nonce and a block height; see [NewWork]. It reads a
// dataset of gigabytes, the DAG, that changes with each epoch. A CPU computes the parts
// that it needs from a light cache of some megabytes, unless [powhash.Config.FullDataset]
// is set. A GPU builds the whole.
//
// To mine, call [Algorithm.New] on a preset such as [Etchash], and then
// [powhash.Hasher.Search]. A pool passes that Hasher to [powhash.NewVerifier].
//
// No bytes are ever reversed: a header hash, a seed and a mix have one order in block
// headers, in RPC, in Stratum and here. A digest's is [powhash.Digest.BE].
//
// Importing the package registers the presets' names with [powhash.Lookup].
//
// See the [specification], and [ECIP-1099] for Etchash.
//
// [specification]: https://ethereum.org/en/developers/docs/consensus-mechanisms/pow/mining/mining-algorithms/ethash/
// [ECIP-1099]: https://ecips.ethereumclassic.org/ECIPs/ecip-1099
package ethash

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
)

// Algorithm is Ethash with its [Params] fixed. It implements [powhash.Algorithm].
type Algorithm struct {
	algorithm
	variant *variant
}

// NewAlgorithm returns the algorithm with these parameters. A preset's parameters give that
// preset. Any other algorithm has a name that [powhash.Lookup] does not know.
func NewAlgorithm(p Params) (*Algorithm, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	for _, a := range presets {
		if a.Params() == p {
			return a, nil
		}
	}
	return newAlgorithm(fmt.Sprintf("ethash%+v", p), newVariant(p, dag.StandardSizes(p.DatasetSize))), nil
}

func newAlgorithm(name string, v *variant) *Algorithm {
	a := &Algorithm{variant: v}
	a.algorithm = engine.NewAlgorithm(a, v.spec(name))
	return a
}

func (v *variant) spec(name string) engine.Spec {
	return engine.Spec{
		Name:          name,
		Diff1:         powhash.Target{4: 0xff, 5: 0xff},
		Headers:       []engine.HeaderFormat{dag.Header},
		NonceBits:     64,
		Backends:      backends,
		SelfTest:      selfTest,
		ClaimedDigest: claimedDigest,
		UsesHeight:    true,
		Epochs:        v.dag.Source,
		OpenDevice:    gpu.Opener(v.newProgram),
	}
}

// NewWork returns the input for a header hash and a nonce at a block height. The header
// hash is the Keccak-256 of the header's RLP without its mix and nonce. The nonce is a
// header's eight bytes, read as a big-endian number.
func NewWork(headerHash [32]byte, nonce, height uint64) powhash.Work {
	return dag.NewWork(headerHash, nonce, height)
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

// EpochSeed returns the seed of the epoch that a height lies in, as pools send it. The
// only error is [powhash.ErrHeight].
func (a *Algorithm) EpochSeed(height uint64) ([32]byte, error) {
	if a.variant == nil {
		return [32]byte{}, errNoEpochs
	}
	return a.variant.dag.SeedAt(height)
}

// HeightOfSeed returns the first height of the seed's epoch, for miners, whose jobs name
// no height. It tries the first 16,384 seeds, which takes some milliseconds at most. The
// only error is [powhash.ErrHeight].
//
// A seed does not tell Ethash from Etchash. With the wrong one, every share is refused.
func (a *Algorithm) HeightOfSeed(seed [32]byte) (uint64, error) {
	if a.variant == nil {
		return 0, errNoEpochs
	}
	height, ok := a.variant.heightOfSeed(seed)
	if !ok {
		return 0, fmt.Errorf("%w: the seed %x is that of no epoch of %s", powhash.ErrHeight, seed, a.Name())
	}
	return height, nil
}

// ClaimedDigest returns the digest that a mix would give, for two Keccak permutations
// and with no epoch. It proves nothing, since a mix can be invented, but it tells a pool
// what a refused share claimed to achieve.
//
// The only errors are a header of the wrong length, and the zero Algorithm.
func (a *Algorithm) ClaimedDigest(w powhash.Work, mix [32]byte) (powhash.Digest, error) {
	return engine.ClaimedDigest(&a.algorithm, w, mix)
}

// selfTestVariant has an epoch that takes a millisecond to build.
var selfTestVariant = newVariant(Params{EpochLength: 30000}, dag.Sizes{CacheSize: 16 << 10, DatasetSize: 64 << 10})

// selfTest's answer is what an independent implementation gives at selfTestVariant's sizes, in epoch 1.
func selfTest() (engine.Spec, engine.Answer) {
	known := engine.HexAnswer(
		"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f2021222324252627",
		"67bf1481936a83648c66cc272869e70b4cf3c1fca002d3c177f230a0b2daee90")
	return selfTestVariant.spec("ethash"), known.WithMix(30000, "013a42c9428b0aeb5a0d6f5ddbcc6dc7b1e4578f099be45643632e00737b027b")
}
