package dialect

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
)

// An epochAlgorithm is ProgPoW or Ethash.
type epochAlgorithm interface {
	powhash.Algorithm
	EpochSeed(height uint64) ([32]byte, error)
}

func hasSeed(a epochAlgorithm, seed [32]byte, height uint64) bool {
	want, err := a.EpochSeed(height)
	return err == nil && seed == want
}

func checkSeed(a epochAlgorithm, seed [32]byte, height uint64) error {
	want, err := a.EpochSeed(height)
	if err != nil || seed == want {
		return err
	}
	err = fmt.Errorf("the epoch seed is not that of %s at height %d: this is another algorithm, or the chain has changed its rules", a.Name(), height)
	if e, ok := a.(*ethash.Algorithm); ok && hasSeed(otherVariant(e), seed, height) {
		return fmt.Errorf("%w; try -a %s", err, otherVariant(e).Name())
	}
	return err
}

func heightOfSeed(a *ethash.Algorithm, seed [32]byte) (uint64, error) {
	height, err := a.HeightOfSeed(seed)
	if err == nil {
		return height, nil
	}
	// Etchash skips every second seed of Ethash.
	if _, otherErr := otherVariant(a).HeightOfSeed(seed); otherErr == nil {
		return 0, fmt.Errorf("%w; try -a %s", err, otherVariant(a).Name())
	}
	return 0, err
}

// otherVariant returns Etchash for Ethash, and Ethash for either network's Etchash.
func otherVariant(a *ethash.Algorithm) *ethash.Algorithm {
	if a == ethash.Ethash {
		return ethash.Etchash
	}
	return ethash.Ethash
}

// datasetDoubt returns advice if the other variant takes the same job, and builds another
// dataset for it. The wrong choice between the two then shows only as refused shares.
func datasetDoubt(algorithm epochAlgorithm, seed [32]byte, height uint64) string {
	a, ok := algorithm.(*ethash.Algorithm)
	if !ok {
		return ""
	}
	other := otherVariant(a)
	fork := max(a.Params().DoubleFrom, other.Params().DoubleFrom) // Ethash's is zero
	if height < fork || !hasSeed(other, seed, height) {
		return ""
	}
	return fmt.Sprintf("%s gives this epoch's seed another dataset than %s does: try -a %[1]s", other.Name(), a.Name())
}
