package epoch

import (
	"fmt"
	"math"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
)

// A Limit is the memory that a Store may hold.
type Limit struct {
	Bytes       int64
	PlusDataset bool // the largest dataset does not count against Bytes, as with a zero MaxMemory

	// Available returns how many more bytes the process's limits leave. It is slow.
	Available func() int64
}

// A cost is the memory of some parts.
type cost struct {
	bytes, largestDataset int64
	shared                int64 // the bytes of new caches that another Hasher already holds
}

func (c cost) with(p *part) cost {
	if p.isDataset() {
		return c.withDataset(p.size)
	}
	return c.withCache(p.size)
}

func (c cost) withCache(size int64) cost { return cost{c.bytes + size, c.largestDataset, c.shared} }

func (c cost) withDataset(size int64) cost {
	return cost{c.bytes + size, max(c.largestDataset, size), c.shared}
}

// withNew adds a part that the Store does not hold yet.
func (s *Store) withNew(c cost, added *part) cost {
	if !added.isDataset() {
		c.shared += s.sharedBytes(added.number)
	}
	return c.with(added)
}

// sharedBytes returns the size of an epoch's cache if the process has that already, or else zero.
// Such a cache counts towards each holder's MaxMemory, but only once towards the process's limit.
func (s *Store) sharedBytes(number uint64) int64 {
	if !s.source.IsShared(number) {
		return 0
	}
	size, _ := s.source.Sizes(number)
	return size
}

// exempt returns the bytes of a cost that do not count against the Limit's Bytes.
func (l Limit) exempt(c cost) int64 {
	if l.PlusDataset {
		return c.largestDataset
	}
	return 0
}

func (l Limit) allows(c cost) bool { return c.bytes-l.exempt(c) <= l.Bytes }

// readCeiling returns the most that the Store could hold now, by the process's limits.
func (s *Store) readCeiling() int64 {
	ceiling := min(s.limit.Available(), math.MaxInt64/2) + s.allocated.Load()
	s.ceiling.Store(ceiling)
	return ceiling
}

// fits reports whether a cost is within both the Limit and the process's limits. It reads the
// ceiling again before it refuses, since the last reading may have been taken in a brief spike.
func (s *Store) fits(c cost) bool {
	needed := c.bytes - c.shared
	return s.limit.allows(c) && (needed <= s.ceiling.Load() || needed <= s.readCeiling())
}

func (s *Store) shortage(c cost, purpose string) error {
	reason, allowed := "MaxMemory allows", s.limit.Bytes+s.limit.exempt(c)
	if s.limit.allows(c) {
		reason, allowed = "the limit on the process's memory leaves", s.ceiling.Load()+c.shared
	}
	needed, had := mem.Shortfall(c.bytes, allowed)
	return fmt.Errorf("%w: %s needs %v %s, and %s %v", powhash.ErrMemory, s.name, needed, purpose, reason, had)
}

// costOf adds up the held parts for which counts is true. The lock is held.
func (s *Store) costOf(counts func(*part) bool) (total cost) {
	for p := range s.parts {
		if counts(p) {
			total = total.with(p)
		}
	}
	return total
}

func isAny(*part) bool { return true }

// fitsBesideLeaving reports whether a new part fits even before the dropped parts are freed.
func (s *Store) fitsBesideLeaving(added *part) bool {
	total := s.withNew(s.costOf(isAny), added)
	for p := range s.leaving {
		total = total.with(p)
	}
	return s.fits(total)
}

// Number returns the epoch of a height. It does no real work, and refuses a height
// that cannot be served with ErrHeight or ErrMemory.
func (s *Store) Number(height uint64) (uint64, error) {
	number, _, err := s.source.EpochAt(height)
	if err != nil {
		return 0, err
	}
	cache, dataset := s.source.Sizes(number)
	if total := (cost{}).withCache(cache).withDataset(dataset); !s.fits(total) {
		total.shared = s.sharedBytes(number) // asked only now, since every hash comes through here
		if !s.fits(total) {
			return 0, s.shortage(total, fmt.Sprint("for height ", height))
		}
	}
	return number, nil
}

// Taken returns how much of its Limit's Bytes the Store has given to parts.
func (s *Store) Taken() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := s.costOf(isAny)
	return total.bytes - s.limit.exempt(total)
}
