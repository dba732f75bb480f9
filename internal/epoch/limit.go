package epoch

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
)

// A Limit is the memory that a Store may hold.
type Limit struct {
	Bytes       int64
	PlusDataset bool  // the largest dataset does not count against Bytes, as with a zero MaxMemory
	Ceiling     int64 // what the process's limits leave, for everything
}

// A cost is the memory of some parts.
type cost struct{ bytes, largestDataset int64 }

func (c cost) with(p *part) cost {
	if p.isDataset() {
		return c.withDataset(p.size)
	}
	return c.withCache(p.size)
}

func (c cost) withCache(size int64) cost { return cost{c.bytes + size, c.largestDataset} }

func (c cost) withDataset(size int64) cost { return cost{c.bytes + size, max(c.largestDataset, size)} }

// exempt returns the bytes of a cost that do not count against the Limit's Bytes.
func (l Limit) exempt(c cost) int64 {
	if l.PlusDataset {
		return c.largestDataset
	}
	return 0
}

func (s *Store) fits(c cost) bool {
	return c.bytes-s.limit.exempt(c) <= s.limit.Bytes && c.bytes <= s.limit.Ceiling
}

func (s *Store) shortage(c cost, purpose string) error {
	reason, allowed := "MaxMemory allows", s.limit.Bytes+s.limit.exempt(c)
	if s.limit.Ceiling <= allowed {
		reason, allowed = "the limit on the process's memory leaves", s.limit.Ceiling
	}
	needed, had := mem.Shortfall(c.bytes, allowed)
	return fmt.Errorf("%w: %s needs %v %s, and %s %v", powhash.ErrMemory, s.name, needed, purpose, reason, had)
}

// costOf adds up the held parts that count. The lock is held.
func (s *Store) costOf(counts func(*part) bool) (total cost) {
	for p := range s.parts {
		if counts(p) {
			total = total.with(p)
		}
	}
	return total
}

func isAny(*part) bool { return true }

// fitsBesideLeaving reports whether a new part need not wait for any memory to be freed.
func (s *Store) fitsBesideLeaving(added *part) bool {
	total := s.costOf(isAny).with(added)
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
		return 0, s.shortage(total, fmt.Sprint("for height ", height))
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
