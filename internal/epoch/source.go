// Package epoch keeps the large data, such as a DAG, that an algorithm needs at a
// block height.
//
// An epoch has two parts: a light cache, and for some Hashers a full dataset, which is
// computed from that cache. A [Store] decides which parts one Hasher holds. Its [Source]
// builds them, and may take caches from a [Shared], so that Hashers share each cache.
package epoch

import (
	"context"
	"iter"
)

// Data is what a kernel needs to hash at the heights of one epoch.
type Data interface {
	Free()
}

// A Dataset is Data that gives right hashes from the start, and faster ones as it fills.
type Dataset interface {
	Data

	// Fill returns nil once the dataset is full, or the context's error soon after that
	// ends. The next call goes on from there. Hashes may run meanwhile.
	Fill(ctx context.Context) error
}

// A Calendar divides block heights into epochs.
type Calendar interface {
	// EpochAt returns the number of a height's epoch, and the last height before
	// the epoch changes. It does no real work, and its only error is ErrHeight.
	EpochAt(height uint64) (number, lastHeight uint64, err error)
}

// Between yields the epochs of the heights from lo to hi, or an ErrHeight. An
// epoch that the calendar returns to is yielded again.
func Between(c Calendar, lo, hi uint64) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		// A range that ends out of bounds is refused without walking it.
		if _, _, err := c.EpochAt(hi); err != nil {
			yield(0, err)
			return
		}
		for height := lo; ; {
			number, last, err := c.EpochAt(height)
			if !yield(number, err) || err != nil || last >= hi {
				return
			}
			height = last + 1
		}
	}
}

// A Source builds an algorithm's epochs for one Hasher.
type Source interface {
	Calendar

	// Sizes returns the bytes of an epoch's parts, and does no real work. The dataset's
	// size is zero if the Hasher holds only light caches.
	Sizes(number uint64) (cache, dataset int64)

	// IsShared reports whether the process holds or is building an epoch's light cache, so
	// that Build would take no more memory. It does no real work.
	IsShared(number uint64) bool

	// Build makes a light cache. It must return soon after ctx ends.
	Build(ctx context.Context, number uint64) (Data, error)

	// NewDataset allocates an empty dataset, which is freed before its cache is.
	NewDataset(cache Data) (Dataset, error)
}
