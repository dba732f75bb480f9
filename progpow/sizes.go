package progpow

import (
	"fmt"
	"iter"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
)

// What all variants have in common.
const (
	lanes  = 16
	rounds = 64

	rowWords = 16
	rowSize  = 4 * rowWords // of the cache's rows, and of the dataset's items

	entryItems = 4 // that a round reads
	entrySize  = entryItems * rowSize
	laneWords  = entryItems * rowWords / lanes // of an entry, for each lane

	tableWords = 4096
	tableSize  = 4 * tableWords
)

// A variant is all that defines the function.
type variant struct {
	Params
	growth
}

// growth is sizes in bytes, which only the self-test and tests make smaller.
type growth struct {
	cacheSize                  int64 // in epoch 0
	cacheGrowth, datasetGrowth int64 // in each epoch
}

var standardGrowth = growth{cacheSize: 16 << 20, cacheGrowth: 128 << 10, datasetGrowth: 8 << 20}

// Number returns the epoch whose seed a height uses, which also fixes its sizes.
func (v *variant) Number(height uint64) (uint64, error) {
	number := height / v.EpochLength
	if v.FreezeFrom > 0 && number >= v.FreezeFrom {
		number = v.FrozenEpoch
	}
	return number, v.checkEpoch(number, height)
}

func (v *variant) checkEpoch(number, height uint64) error {
	last := uint64((maxDataset - v.DatasetSize) / max(v.datasetGrowth, 1))
	// The first test keeps the second from overflowing.
	if number > last || v.sizeEpoch(number) > last {
		return fmt.Errorf("%w: at height %d the dataset would pass %v, the most that ProgPoW can index",
			powhash.ErrHeight, height, mem.Size(maxDataset))
	}
	return nil
}

// span returns the epochs of the heights from lo to hi: those from first to
// last, and FrozenEpoch too if apart is set. The last has the greatest sizes.
func (v *variant) span(lo, hi uint64) (first, last uint64, apart bool, err error) {
	first, last = lo/v.EpochLength, hi/v.EpochLength
	switch {
	case v.FreezeFrom == 0 || last < v.FreezeFrom:
	case first >= v.FreezeFrom:
		first, last = v.FrozenEpoch, v.FrozenEpoch
	default:
		last, apart = v.FreezeFrom-1, v.FrozenEpoch < first
		hi = v.FreezeFrom*v.EpochLength - 1
	}
	return first, last, apart, v.checkEpoch(last, hi)
}

// Numbers returns the epochs of the heights from lo to hi, each once.
func (v *variant) Numbers(lo, hi uint64) (iter.Seq[uint64], error) {
	first, last, apart, err := v.span(lo, hi)
	return func(yield func(uint64) bool) {
		for number := first; number <= last; number++ {
			if !yield(number) {
				return
			}
		}
		if apart {
			yield(v.FrozenEpoch)
		}
	}, err
}

func (v *variant) sizeEpoch(number uint64) uint64 {
	if v.Scale > 0 && number >= v.ScaleFrom {
		return v.Scale * number
	}
	return number
}

// bounds returns an epoch's bytes before they are rounded down to primes, which
// takes too long for refusing a height.
func (v *variant) bounds(number uint64) (cache, dataset int64) {
	n := int64(v.sizeEpoch(number))
	return v.cacheSize + n*v.cacheGrowth, v.DatasetSize + n*v.datasetGrowth
}

// sizes returns the rows of an epoch's light cache and the entries of its dataset.
func (v *variant) sizes(number uint64) (rows, entries uint32) {
	cache, dataset := v.bounds(number)
	return primeUpTo(uint32(cache / rowSize)), primeUpTo(uint32(dataset/(entrySize/2))) / 2
}

// primeUpTo returns the largest prime that is at most n, which is at least 3.
func primeUpTo(n uint32) uint32 {
	n -= 1 - n%2
	for divisor := uint32(3); divisor*divisor <= n; divisor += 2 {
		if n%divisor == 0 {
			n, divisor = n-2, 1
		}
	}
	return n
}
