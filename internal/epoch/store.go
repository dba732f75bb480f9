package epoch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash/internal/link"
)

// staleAfter is how many uses of the Store a dataset must have gone unused before hashes of an
// earlier epoch may replace it. Late shares must not replace the current dataset with the previous
// epoch's. But one hash at an absurdly high height must not keep its dataset in place for ever.
const staleAfter = 1024

// retryAfter is how long hashes do without a dataset that the process's limit has refused.
// Reading that limit is too slow to do for each hash.
const retryAfter = time.Second

// A Store holds one Hasher's epochs: those that calls are using, the prepared range, and,
// as far as they fit, some recently used spares and the next epoch's cache. It is safe for concurrent use.
type Store struct {
	source Source
	name   string // the algorithm's name, for errors
	limit  Limit
	life   context.Context // builds end with it
	failed func(error)     // is told of a failed build that no call waited for

	allocated atomic.Int64
	ceiling   atomic.Int64 // the last result of readCeiling

	mu       sync.Mutex
	caches   map[uint64]*part // by epoch; each leads to its dataset, if that is held
	leaving  map[*part]bool   // dropped, but not yet freed
	prepared map[uint64]bool  // the epochs of the prepared range, whether held or not
	latest   *part            // the cache of the epoch that was hashed last
	clock    uint64           // counts the uses of parts, to tell which was used last
}

// NewStore returns an empty Store.
func NewStore(life context.Context, name string, limit Limit, source Source, failed func(error)) *Store {
	return &Store{
		source: source, name: name, limit: limit, life: life, failed: failed,
		caches: map[uint64]*part{}, leaving: map[*part]bool{},
	}
}

// A Lease keeps an epoch's data from being freed. The zero Lease has no data.
type Lease struct {
	part *part
	role role
}

// Data returns what the Source built, which is valid until Release.
func (l Lease) Data() Data {
	if l.part == nil {
		return nil
	}
	return l.part.data
}

// Release ends the lease.
func (l Lease) Release() {
	if l.part == nil {
		return
	}
	l.part.store.mu.Lock()
	defer l.part.store.mu.Unlock()
	l.end()
}

// await waits until the part is complete. If it fails, it releases the lease.
func (l Lease) await(ctx context.Context) error {
	err := link.Wait(ctx, l.part.complete)
	if err == nil {
		err = l.part.err
	}
	if err != nil {
		l.Release()
	}
	return err
}

// ForHash returns the data to hash with at a height. It waits for the light cache, but
// takes the dataset only as far as that is filled. It does not allocate unless it builds.
func (s *Store) ForHash(ctx context.Context, height uint64) (Lease, error) {
	lease, err := s.cacheAt(ctx, height, hashing)
	if err != nil {
		return Lease{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	cache := lease.part
	if cache.dropped {
		return lease, nil
	}
	// Without memory for the dataset, the cache goes on serving.
	if s.wantsDataset(cache) && s.addDataset(cache, isOptional) == nil {
		s.trim()
	}
	s.noteHash(cache, height)
	if dataset := cache.dataset; dataset != nil && link.IsClosed(dataset.usable) {
		defer lease.end()
		return dataset.lease(hashing), nil
	}
	return lease, nil
}

// wantsDataset reports whether a hash that finds only this cache should start its dataset.
func (s *Store) wantsDataset(cache *part) bool {
	if cache.dataset != nil || cache.datasetFailed || !s.hasDatasets(cache.number) {
		return false
	}
	if time.Since(cache.refused) < retryAfter {
		return false
	}
	if s.prepared[cache.number] {
		return true
	}
	for _, other := range s.caches {
		if other.number > cache.number && other.dataset != nil && s.clock-other.dataset.used < staleAfter {
			return false
		}
	}
	return true
}

func (s *Store) hasDatasets(number uint64) bool {
	_, size := s.source.Sizes(number)
	return size > 0
}

// ForSearch returns the data to search with at a height, and waits until all of it is built.
func (s *Store) ForSearch(ctx context.Context, height uint64) (Lease, error) {
	lease, err := s.cacheAt(ctx, height, searching)
	if err != nil {
		return Lease{}, err
	}
	cache := lease.part
	if s.hasDatasets(cache.number) {
		defer lease.Release()
		// A prepared range may have more epochs than datasets, and each must be searchable.
		evictable := func(p *part) bool {
			return isUnclaimed(p) || p.isDataset() && !isPinned(p) && s.prepared[cache.number]
		}
		if lease, err = s.leaseDataset(cache, searching, evictable); err != nil {
			return Lease{}, err
		}
		if err := lease.await(ctx); err != nil {
			return Lease{}, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteHash(cache, height)
	return lease, nil
}

func (s *Store) cacheAt(ctx context.Context, height uint64, r role) (Lease, error) {
	number, err := s.Number(height)
	if err != nil {
		return Lease{}, err
	}
	return s.awaitCache(ctx, number, r, isUnclaimed)
}

// awaitCache returns a built cache. To build it, it may evict the evictable parts.
func (s *Store) awaitCache(ctx context.Context, number uint64, r role, evictable func(*part) bool) (Lease, error) {
	s.mu.Lock()
	if s.caches[number] == nil {
		if err := s.addCache(number, evictable); err != nil {
			s.mu.Unlock()
			return Lease{}, err
		}
	}
	lease := s.caches[number].lease(r)
	s.mu.Unlock()
	return lease, lease.await(ctx)
}

// leaseDataset starts or resumes the fill of a pinned cache's dataset.
func (s *Store) leaseDataset(cache *part, r role, evictable func(*part) bool) (Lease, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cache.dataset == nil {
		if err := s.addDataset(cache, evictable); err != nil {
			return Lease{}, err
		}
	}
	defer s.steerFills()
	return cache.dataset.lease(r), nil
}

// noteHash records an epoch as the latest. The first hash in the epoch's last quarter also starts
// the next cache, so that a caller that follows a chain without Prepare does not stall at the change.
func (s *Store) noteHash(cache *part, height uint64) {
	if s.latest != cache {
		s.latest = cache
		s.steerFills()
	}
	if cache.nearedEnd {
		return
	}
	next, ok := s.epochAfter(height)
	if ok && next.first-height <= (next.last-next.first+1)/4 {
		cache.nearedEnd = true
		s.buildAhead(cache, next.number)
	}
}

// Allocated returns the bytes that the Store holds now.
func (s *Store) Allocated() int64 { return s.allocated.Load() }

// Close frees everything. No other call may be running.
func (s *Store) Close() {
	s.mu.Lock()
	for _, cache := range s.caches {
		s.drop(cache)
	}
	leaving := s.departures()
	s.mu.Unlock()
	_ = waitAll(context.Background(), leaving)
}
