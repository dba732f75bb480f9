package epoch

import (
	"context"
	"fmt"

	"github.com/powhash/powhash/internal/link"
)

// Prepare is [powhash.Hasher.Prepare]. It needs every cache of the span and the dataset of
// its first epoch, and adds later datasets as they fit. The first dataset is the one that a miner
// is searching when it prepares the heights to come.
//
// The previous range is kept until the new range is built, as far as both fit. After a
// failure, the previous range is still the prepared one.
func (s *Store) Prepare(ctx context.Context, span link.Span) error {
	p := preparation{store: s}
	defer p.release()
	if err := p.reserve(span); err != nil {
		return err
	}
	// One build at a time leaves the other cores to the calls that go on.
	for _, number := range p.numbers {
		lease, err := s.awaitCache(ctx, number, preparing, isUnpinned)
		if err != nil {
			return err
		}
		p.leases = append(p.leases, lease)
		p.caches = append(p.caches, lease.part)
	}
	if err := p.buildRest(ctx, span.Hi); err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.prepared = make(map[uint64]bool, len(p.numbers))
	for _, number := range p.numbers {
		s.prepared[number] = true
	}
	return nil
}

// A preparation is a call of Prepare. Its leases pin what it has built until it ends.
type preparation struct {
	store   *Store
	numbers []uint64
	caches  []*part
	leases  []Lease
}

func isUnpinned(p *part) bool { return !isPinned(p) }

// reserve lists the epochs of a span, and pins the needed parts that are held already,
// so that they are not evicted for the rest.
func (p *preparation) reserve(span link.Span) (err error) {
	s := p.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.numbers, err = s.list(isPinned, span); err != nil {
		return err
	}
	for i, number := range p.numbers {
		held := s.caches[number]
		if i == 0 && held != nil && held.dataset != nil {
			held = held.dataset
		}
		if held != nil {
			p.leases = append(p.leases, held.lease(preparing))
		}
	}
	return nil
}

// buildRest fills the datasets in order. The next cache starts as soon as the first dataset
// has its memory, since the chain may reach the next epoch before that dataset is full.
func (p *preparation) buildRest(ctx context.Context, hi uint64) error {
	s := p.store
	if !s.hasDatasets(p.numbers[0]) {
		s.prepareNext(hi)
		return nil
	}
	for i, cache := range p.caches {
		lease, err := s.leaseDataset(cache, preparing, isUnpinned)
		switch {
		case err != nil && i == 0:
			return err
		case err != nil:
			return nil // the later epochs are hashed from their caches
		case i == 0:
			s.prepareNext(hi)
		}
		if err := lease.await(ctx); err != nil {
			return err
		}
		p.leases = append(p.leases, lease)
	}
	return nil
}

// prepareNext starts the cache of the epoch after a height's, once. The previous range still
// counts as prepared here, so it is not evicted while its last shares are being hashed.
func (s *Store) prepareNext(height uint64) {
	number, _, _ := s.source.EpochAt(height)
	next, ok := s.epochAfter(height)
	s.mu.Lock()
	defer s.mu.Unlock()
	if cache := s.caches[number]; ok && !cache.preparedNext {
		cache.preparedNext = s.buildAhead(cache, next.number)
	}
}

func (p *preparation) release() {
	p.store.mu.Lock()
	defer p.store.mu.Unlock()
	for _, lease := range p.leases {
		lease.end()
	}
}

// Fits reports whether the spans could all be prepared at once, beside the running searches.
func (s *Store) Fits(spans ...link.Span) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.list(func(p *part) bool { return p.users[searching] > 0 }, spans...)
	return err == nil
}

// list returns the epochs of some spans, each once. It fails as soon as they do not fit
// beside the held parts for which stays is true. The lock is held.
func (s *Store) list(stays func(*part) bool, spans ...link.Span) (numbers []uint64, err error) {
	total, others := s.costOf(stays), ""
	if total.bytes > 0 {
		others = " and the running calls"
	}
	hasCache, hasDataset := map[uint64]bool{}, map[uint64]bool{}
	for _, span := range spans {
		isFirst := true
		for number, err := range Between(s.source, span.Lo, span.Hi) {
			if err != nil {
				return nil, err
			}
			held := s.caches[number]
			cacheSize, datasetSize := s.source.Sizes(number)
			if !hasCache[number] {
				numbers = append(numbers, number)
				if held == nil || !stays(held) {
					total = total.withCache(cacheSize)
				}
				if held == nil {
					total.shared += s.sharedBytes(number)
				}
			}
			if isFirst && !hasDataset[number] && (held == nil || held.dataset == nil || !stays(held.dataset)) {
				total = total.withDataset(datasetSize)
			}
			hasCache[number], hasDataset[number] = true, hasDataset[number] || isFirst
			isFirst = false
			if !s.fits(total) {
				return nil, s.shortage(total, fmt.Sprintf("or more for the heights from %d to %d%s", span.Lo, span.Hi, others))
			}
		}
	}
	return numbers, nil
}
