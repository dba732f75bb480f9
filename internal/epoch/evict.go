package epoch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/powhash/powhash/internal/link"
)

// This file decides which parts are added and evicted. The Store's lock is held throughout.

const (
	spareCaches = 3 // enough for the epochs on both sides of a change, and a caller at some other height
	cachesAhead = 2 // enough for a node that syncs old blocks and also follows the chain's tip
)

// isUnclaimed reports whether any call that needs the part's memory may evict it.
func isUnclaimed(p *part) bool { return !isPinned(p) && !p.store.prepared[p.number] }

// isOptional reports whether no hash would have to wait or fail if the part were evicted.
func isOptional(p *part) bool {
	if p.isDataset() {
		return isUnclaimed(p)
	}
	return isUnclaimed(p) && p.isIdle()
}

func (s *Store) addCache(number uint64, evictable func(*part) bool) error {
	size, _ := s.source.Sizes(number)
	cache := &part{number: number, size: size}
	if err := s.evictFor(cache, evictable); err != nil {
		return err
	}
	s.start(cache)
	s.caches[number] = cache
	return nil
}

func (s *Store) addDataset(cache *part, evictable func(*part) bool) error {
	_, size := s.source.Sizes(cache.number)
	dataset := &part{number: cache.number, size: size, cache: cache}
	if err := s.evictFor(dataset, evictable); err != nil {
		return err
	}
	s.start(dataset)
	dataset.used = s.clock
	cache.dataset = dataset
	cache.users[hashing]++
	return nil
}

// evictFor evicts what it must for a new part, or nothing if that would not be enough.
func (s *Store) evictFor(added *part, evictable func(*part) bool) error {
	total := s.withNew(s.costOf(func(p *part) bool { return !evictable(p) }), added)
	if s.limit.allows(total) {
		s.readCeiling()
	}
	if !s.fits(total) {
		if added.isDataset() && s.limit.allows(total) {
			added.cache.refused = time.Now()
		}
		return s.shortage(total, fmt.Sprintf("for epoch %d beside those that are prepared or in use", added.number))
	}
	// Of the evictable parts, it keeps those that still fit, the most valuable first.
	byWorth := slices.SortedFunc(maps.Values(s.caches), func(p, q *part) int { return cmp.Compare(q.worth(), p.worth()) })
	for _, cache := range byWorth {
		for _, p := range []*part{cache, cache.dataset} {
			switch {
			case p == nil || p.dropped || !evictable(p):
			case s.fits(total.with(p)):
				total = total.with(p)
			default:
				s.drop(p)
			}
		}
	}
	return nil
}

// worth ranks caches: first the prepared, then those in use, then the rest. Within each
// group, the most recently used ranks highest.
func (p *part) worth() uint64 {
	switch {
	case p.store.prepared[p.number]:
		return p.used + 2<<60
	case !p.isIdle():
		return p.used + 1<<60
	}
	return p.used
}

// A stretch is the heights of one epoch.
type stretch struct{ number, first, last uint64 }

// epochAfter returns the epoch that follows a height's, if the calendar has one.
func (s *Store) epochAfter(height uint64) (next stretch, ok bool) {
	_, last, err := s.source.EpochAt(height)
	if err != nil || last == math.MaxUint64 {
		return next, false
	}
	next.first = last + 1
	next.number, next.last, err = s.source.EpochAt(next.first)
	return next, err == nil
}

// buildAhead starts the cache that follows another, and reports whether it is now held.
// It evicts only spares of earlier epochs, and unused caches that were built ahead. Otherwise callers
// at unrelated heights would evict each other's caches without end.
func (s *Store) buildAhead(cache *part, next uint64) bool {
	if s.caches[next] != nil {
		return true
	}
	evictable := func(p *part) bool {
		return isOptional(p) && !p.isDataset() && (p.isAhead || p.number < cache.number)
	}
	if s.addCache(next, evictable) != nil {
		return false
	}
	s.caches[next].isAhead = true
	s.keepBest(cachesAhead, isUnusedAhead, func(p *part) uint64 { return p.started })
	return true
}

func isUnusedAhead(p *part) bool { return p.isAhead && isUnclaimed(p) }

func isSpareCache(p *part) bool { return !p.isDataset() && isOptional(p) && !p.isAhead }

func isSpareDataset(p *part) bool { return p.isDataset() && isOptional(p) }

func isAbandoned(p *part) bool { return isSpareCache(p) && !link.IsClosed(p.complete) }

// trim drops surplus spares. Of the builds that no caller waits for any more, only the
// oldest goes on, since it is the nearest to finishing.
func (s *Store) trim() {
	byUse := func(p *part) uint64 { return p.used }
	byAge := func(p *part) uint64 { return math.MaxUint64 - p.started }
	s.keepBest(1, isAbandoned, byAge)
	s.keepBest(1, isSpareDataset, byUse)
	s.keepBest(spareCaches, isSpareCache, byUse)
}

// keepBest drops all but the n best parts of a kind.
func (s *Store) keepBest(n int, isOfKind func(*part) bool, score func(*part) uint64) {
	for {
		var worst *part
		count := 0
		for p := range s.parts {
			if !isOfKind(p) {
				continue
			}
			count++
			if worst == nil || score(p) < score(worst) {
				worst = p
			}
		}
		if count <= n {
			return
		}
		s.drop(worst)
	}
}

// parts yields every part that is held.
func (s *Store) parts(yield func(*part) bool) {
	for _, cache := range s.caches {
		if !yield(cache) || cache.dataset != nil && !yield(cache.dataset) {
			return
		}
	}
}

// drop takes a part out of the Store, and a cache's dataset with it. The part is freed
// when its last user has left.
func (s *Store) drop(p *part) {
	if p == nil || p.dropped {
		return
	}
	p.dropped = true
	s.leaving[p] = true
	if p.isDataset() {
		p.cache.dataset = nil
		p.steer()
	} else {
		delete(s.caches, p.number)
		s.drop(p.dataset)
	}
	if p.isIdle() {
		p.discard()
	}
}

// departures returns a channel for each dropped part, which is closed when the part is freed.
func (s *Store) departures() (freed []chan struct{}) {
	for p := range s.leaving {
		freed = append(freed, p.freed)
	}
	return freed
}

func waitAll(ctx context.Context, all []chan struct{}) error {
	for _, done := range all {
		if err := link.Wait(ctx, done); err != nil {
			return err
		}
	}
	return nil
}
