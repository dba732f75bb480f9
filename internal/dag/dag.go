// Package dag is the dataset that Ethash and ProgPoW read, which miners call the DAG.
//
// Each epoch has a seed, from which Keccak builds a light cache of some megabytes.
// An item of the dataset is a hash of some hundreds of the cache's rows, its parents.
// A round of a hash reads one entry, which is a few consecutive items. A CPU either
// computes entries as they are needed, or holds the full dataset; a device holds it.
//
// The specification is at
// https://ethereum.org/en/developers/docs/consensus-mechanisms/pow/mining/mining-algorithms/ethash/.
package dag

import (
	"fmt"
	"math"

	"golang.org/x/crypto/sha3"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
)

const (
	// RowWords is the size of a [Row] in words.
	RowWords = 16

	// RowSize is its size in bytes.
	RowSize = 4 * RowWords

	// PageSize is the bytes in a page. A dataset has a prime number of pages.
	PageSize = 2 * RowSize

	// MaxSize is the dataset size at which the numbers of items overflow 32 bits.
	MaxSize = RowSize << 32

	// FNVPrime is the multiplier of [FNV1].
	FNVPrime = 0x01000193
)

// A Row is one row of the light cache, or one item of the dataset.
type Row [RowWords]uint32

// FNV1 is Ethash's way to combine two words.
func FNV1(a, b uint32) uint32 { return a*FNVPrime ^ b }

// A Spec defines the dataset of every epoch of one algorithm.
type Spec struct {
	Schedule Schedule
	Sizes
	Parents int // rows of the cache in an item: a multiple of RowWords

	// EntryItems is how many items a round reads: a page's 2, or a multiple of that.
	EntryItems int

	// Arrange writes the items of whole entries into a CPU's full dataset, in
	// the layout that the family's kernels read.
	Arrange func(dataset []byte, items []Row)

	// HeadItems is how many items from the start of the dataset are always held,
	// even by a light Hasher.
	HeadItems int
}

// A Schedule says which seed and which sizes a height has. An epoch is identified by
// the number of its seed, so that number must determine its sizes too.
type Schedule interface {
	// SeedEpoch returns how many times the zero seed is hashed for a height, and the first and
	// last heights that have the same seed.
	SeedEpoch(height uint64) (number, firstHeight, lastHeight uint64)

	// SizeEpoch returns how many times the sizes have grown in a seed epoch. It must not overflow.
	SizeEpoch(seedEpoch uint64) uint64

	// ChainEpoch returns the number by which the chain's users know a seed epoch.
	ChainEpoch(seedEpoch uint64) uint64
}

// Sizes are in bytes, before they are rounded down to primes.
type Sizes struct {
	CacheSize, DatasetSize     int64 // in epoch 0
	CacheGrowth, DatasetGrowth int64 // in each size epoch
}

// StandardSizes returns Ethash's sizes, with the given one for epoch 0's dataset.
func StandardSizes(datasetSize int64) Sizes {
	return Sizes{CacheSize: 16 << 20, CacheGrowth: 128 << 10, DatasetSize: datasetSize, DatasetGrowth: 8 << 20}
}

// EpochAt implements [epoch.Calendar].
func (s *Spec) EpochAt(height uint64) (number, lastHeight uint64, err error) {
	number, _, lastHeight = s.Schedule.SeedEpoch(height)
	if s.Schedule.SizeEpoch(number) > uint64((MaxSize-s.DatasetSize)/max(s.DatasetGrowth, 1)) {
		return 0, 0, fmt.Errorf("%w: at height %d the dataset would pass %v, the most that 32 bits can index",
			powhash.ErrHeight, height, mem.Size(MaxSize))
	}
	return number, lastHeight, nil
}

// Around returns the first and last heights of the epoch or period that holds a height, given
// its length in blocks.
func Around(height, length uint64) (first, last uint64) {
	first = height - height%length
	return first, first + min(length-1, math.MaxUint64-first)
}

// Describe returns a height's epoch, or an ErrHeight. It builds nothing.
func (s *Spec) Describe(height uint64) (powhash.Epoch, error) {
	if _, _, err := s.EpochAt(height); err != nil {
		return powhash.Epoch{}, err
	}
	number, first, last := s.Schedule.SeedEpoch(height)
	rows, pages := s.primes(number)
	return powhash.Epoch{
		Number: s.Schedule.ChainEpoch(number), First: first, Last: last,
		CacheSize: int64(rows) * RowSize, DatasetSize: int64(pages) * PageSize,
	}, nil
}

// SeedAt returns the seed of a height's epoch, or an ErrHeight.
func (s *Spec) SeedAt(height uint64) ([32]byte, error) {
	number, _, err := s.EpochAt(height)
	if err != nil {
		return [32]byte{}, err
	}
	return Seed(number), nil
}

// Seed returns the seed of a seed epoch.
func Seed(number uint64) (seed [32]byte) {
	for range number {
		seed = NextSeed(seed)
	}
	return seed
}

// NextSeed returns the Keccak-256 of a seed.
func NextSeed(seed [32]byte) [32]byte {
	k256 := sha3.NewLegacyKeccak256()
	k256.Write(seed[:])
	return [32]byte(k256.Sum(seed[:0]))
}

// bounds returns upper bounds on an epoch's bytes. The exact sizes need a search for
// primes, which is too slow for a check that only refuses a height.
func (s *Spec) bounds(number uint64) (cache, dataset int64) {
	n := int64(s.Schedule.SizeEpoch(number))
	return s.CacheSize + n*s.CacheGrowth, s.DatasetSize + n*s.DatasetGrowth
}

// Counts returns the rows of an epoch's light cache and the entries of its dataset. Pages at
// the end that do not fill an entry are left out.
func (s *Spec) Counts(number uint64) (rows, entries uint32) {
	rows, pages := s.primes(number)
	return rows, pages / uint32(s.entrySize()/PageSize)
}

func (s *Spec) primes(number uint64) (rows, pages uint32) {
	cache, dataset := s.bounds(number)
	return primeUpTo(uint32(cache / RowSize)), primeUpTo(uint32(dataset / PageSize))
}

func (s *Spec) entrySize() int64 { return int64(s.EntryItems) * RowSize }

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
