package ethash

import (
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/mem"
)

// What all variants have in common.
const (
	rounds  = 64
	parents = 256

	pageItems = 2 // the items of the dataset that a round reads
	pageWords = pageItems * dag.RowWords
)

// A page is what a round reads of the dataset: package dag calls it an entry. The state that
// pages are mixed into has the same size. The specification calls that state mix, and its
// 32-byte fold, which is a Result's Mix, cmix.
type page [pageWords]uint32

// A variant is all that defines the function.
type variant struct {
	Params
	dag dag.Spec
}

// newVariant takes the sizes separately from p, since the self-test and tests need
// smaller ones than Params allows.
func newVariant(p Params, sizes dag.Sizes) *variant {
	v := &variant{Params: p}
	v.dag = dag.Spec{Schedule: v, Sizes: sizes, Parents: parents, EntryItems: pageItems, Arrange: copyItems}
	return v
}

func copyItems(dataset []byte, items []dag.Row) { copy(mem.View[dag.Row](dataset), items) }

// SeedEpoch implements [dag.Schedule]. A long epoch has the seed of the first of the two short
// epochs that it replaces.
func (v *variant) SeedEpoch(height uint64) (number, firstHeight, lastHeight uint64) {
	length := v.EpochLength
	if v.DoubleFrom == fromGenesis || v.DoubleFrom > 0 && height >= v.DoubleFrom {
		length *= 2
	}
	firstHeight, lastHeight = dag.Around(height, length)
	return firstHeight / v.EpochLength, firstHeight, lastHeight
}

// SizeEpoch implements [dag.Schedule].
func (v *variant) SizeEpoch(number uint64) uint64 {
	if v.DoubleFrom == 0 || v.DoubleFrom != fromGenesis && number < v.DoubleFrom/v.EpochLength {
		return number
	}
	return number / 2
}

// ChainEpoch implements [dag.Schedule]. Ethereum Classic counts its long epochs.
func (v *variant) ChainEpoch(number uint64) uint64 { return v.SizeEpoch(number) }

// seedsTried bounds the search for a seed. That many epochs last centuries on any chain, and
// their heights fit in 64 bits.
const seedsTried = 1 << 14

func (v *variant) heightOfSeed(wanted [32]byte) (height uint64, ok bool) {
	var seed [32]byte
	for number := range uint64(seedsTried) {
		if seed == wanted {
			// The second half of a long epoch has no seed of its own.
			height = number * v.EpochLength
			used, _, err := v.dag.EpochAt(height)
			return height, err == nil && used == number
		}
		seed = dag.NextSeed(seed)
	}
	return 0, false
}
