package progpow

import (
	"math"

	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/mem"
)

// What all variants have in common.
const (
	lanes = 16

	entryItems = 4 // the items of the dataset that a round reads
	entrySize  = entryItems * dag.RowSize
	laneWords  = entryItems * dag.RowWords / lanes // the words of an entry that each lane takes

	tableWords = 4096
	tableSize  = 4 * tableWords
)

// A table is the first 16 KiB of the dataset, which the specification calls the cache or
// the L1, and miners' kernels c_dag. Cache steps read it. It is not the light cache.
type table [tableWords]uint32

// A vector is one word of every lane.
type vector [lanes]uint32

// An entry is what a round reads of the dataset. A CPU keeps it transposed, so that
// each dataset step reads one vector: word t of lane l is at [t][l ^ round%lanes].
type entry [laneWords]vector

func (e *entry) set(items *[entryItems]dag.Row) {
	for i := range items {
		for l := range dag.RowWords / laneWords {
			w := (*[laneWords]uint32)(items[i][laneWords*l:])
			at := dag.RowWords/laneWords*i + l
			e[0][at], e[1][at], e[2][at], e[3][at] = w[0], w[1], w[2], w[3]
		}
	}
}

func arrangeEntries(dataset []byte, items []dag.Row) {
	entries := mem.View[entry](dataset)
	for i := range len(items) / entryItems {
		entries[i].set((*[entryItems]dag.Row)(items[entryItems*i:]))
	}
}

// A variant is all that defines the function.
type variant struct {
	Params
	dag dag.Spec
}

// newVariant takes the sizes separately from p, since the self-test and tests need
// smaller ones than Params allows.
func newVariant(p Params, sizes dag.Sizes) *variant {
	v := &variant{Params: p}
	v.dag = dag.Spec{
		Schedule:   v,
		Sizes:      sizes,
		Parents:    p.Parents,
		EntryItems: entryItems,
		Arrange:    arrangeEntries,
		HeadItems:  tableWords / dag.RowWords,
	}
	return v
}

// SeedEpoch implements [dag.Schedule].
func (v *variant) SeedEpoch(height uint64) (number, firstHeight, lastHeight uint64) {
	number = height / v.EpochLength
	if v.FreezeFrom > 0 && number >= v.FreezeFrom {
		return v.FrozenEpoch, v.FreezeFrom * v.EpochLength, math.MaxUint64
	}
	firstHeight, lastHeight = dag.Around(height, v.EpochLength)
	return number, firstHeight, lastHeight
}

// SizeEpoch implements [dag.Schedule].
func (v *variant) SizeEpoch(number uint64) uint64 {
	if v.Scale > 0 && number >= v.ScaleFrom {
		return v.Scale * min(number, math.MaxUint64/maxScale)
	}
	return number
}

// ChainEpoch implements [dag.Schedule].
func (*variant) ChainEpoch(number uint64) uint64 { return number }
