package epoch

import (
	"context"
	"fmt"
	"time"

	"github.com/powhash/powhash/internal/link"
)

// A role is the kind of call that uses a part. A hash ends soon, so its part may be evicted,
// and is freed when it ends. The other roles pin the part.
type role int

const (
	hashing role = iota
	searching
	preparing
	roles
)

// A part is a light cache or a dataset in a Store. It has a goroutine that builds and frees
// it, so that a build outlasts its callers, and no hash waits for gigabytes to be unmapped.
type part struct {
	store  *Store
	number uint64
	size   int64
	cache  *part // nil unless this part is a dataset

	data     Data          // set before usable is closed
	err      error         // set before complete is closed
	usable   chan struct{} // closed when hashes may use the data
	complete chan struct{} // closed when the build has finished or failed
	freed    chan struct{}
	discard  func()        // ends the build and frees the data
	resume   chan struct{} // wakes a paused fill, to check wantsFill again

	// The rest is guarded by the Store's lock.
	users         [roles]int // a dataset and each of its users count as users of its cache too
	started, used uint64     // by the Store's clock
	dropped       bool
	pause         context.CancelFunc // stops a dataset's fill

	// Only a cache uses these fields.
	dataset       *part
	isAhead       bool // it was built ahead, and no call has used it
	datasetFailed bool // hashes do not try to start the dataset again
	nearedEnd     bool // a hash in the epoch's last quarter has tried to start the next cache
	preparedNext  bool // a Prepare has started the next cache

	// refused is when the process's limit last left too little for the dataset.
	refused time.Time
}

func (p *part) isDataset() bool { return p.cache != nil }

func (p *part) isIdle() bool { return p.users == [roles]int{} }

func isPinned(p *part) bool { return p.users[searching] > 0 || p.users[preparing] > 0 }

// lease adds a user. The Store's lock is held.
func (p *part) lease(r role) Lease {
	s := p.store
	s.clock++
	for q := p; q != nil; q = q.cache {
		q.users[r]++
		q.used = s.clock
	}
	p.isAhead = false
	return Lease{p, r}
}

// end is Release with the Store's lock held.
func (l Lease) end() {
	for p := l.part; p != nil; p = p.cache {
		p.users[l.role]--
		if p.dropped && p.isIdle() {
			p.discard()
		}
	}
	s := l.part.store
	if l.role != hashing {
		s.steerFills()
	}
	if l.role != hashing || l.part.isIdle() && !s.prepared[l.part.number] {
		s.trim()
	}
}

// start builds a part in the background. If the part needs the memory of dropped parts, the
// build first waits until they are freed. The Store's lock is held.
func (s *Store) start(p *part) {
	var departures []chan struct{}
	if !s.fitsBesideLeaving(p) {
		departures = s.departures()
	}
	ctx, cancel := context.WithCancel(s.life)
	discarded := make(chan struct{})
	p.discard = func() {
		cancel()
		close(discarded)
	}
	s.clock++
	p.store, p.started = s, s.clock
	p.usable, p.complete, p.freed = make(chan struct{}), make(chan struct{}), make(chan struct{})
	p.resume = make(chan struct{}, 1)
	go func() {
		p.build(ctx, departures)
		<-discarded
		p.free()
	}()
}

func (p *part) build(ctx context.Context, departures []chan struct{}) {
	defer close(p.complete)
	p.err = waitAll(ctx, departures)
	if p.err == nil {
		p.err = p.allocate(ctx)
	}
	if p.err != nil {
		p.fail(ctx.Err() != nil)
		return
	}
	close(p.usable)
	if p.isDataset() {
		p.err = p.fill(ctx)
	}
}

func (p *part) allocate(ctx context.Context) (err error) {
	s := p.store
	s.allocated.Add(p.size)
	if p.isDataset() {
		p.data, err = s.source.NewDataset(p.cache.data)
	} else {
		p.data, err = s.source.Build(ctx, p.number)
	}
	if err != nil {
		s.allocated.Add(-p.size)
	}
	return err
}

// fail drops the part, so that the next call tries again.
func (p *part) fail(cancelled bool) {
	s := p.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.isIdle() && !cancelled {
		s.failed(fmt.Errorf("%w (while building epoch %d in the background)", p.err, p.number))
		if p.isDataset() {
			p.cache.datasetFailed = true
		}
	}
	s.drop(p)
}

// fill fills a dataset whenever that is wanted, until it is full or ctx ends.
func (p *part) fill(ctx context.Context) error {
	for {
		running, pause := context.WithCancel(ctx)
		p.store.mu.Lock()
		p.pause = pause
		wanted := p.wantsFill()
		p.store.mu.Unlock()
		full := wanted && p.data.(Dataset).Fill(running) == nil
		pause()
		if full {
			return nil
		}
		select {
		case <-p.resume:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *part) wantsFill() bool {
	return !p.dropped && (isPinned(p) || p.store.prepared[p.number] || p.store.latest == p.cache)
}

// steerFills pauses and resumes the datasets' fills. The Store's lock is held.
func (s *Store) steerFills() {
	for _, cache := range s.caches {
		if cache.dataset != nil {
			cache.dataset.steer()
		}
	}
}

func (p *part) steer() {
	if p.wantsFill() {
		select {
		case p.resume <- struct{}{}:
		default:
		}
	} else if p.pause != nil {
		p.pause()
	}
}

func (p *part) free() {
	s := p.store
	if link.IsClosed(p.usable) {
		p.data.Free()
		s.allocated.Add(-p.size)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.leaving, p)
	if p.isDataset() {
		Lease{p.cache, hashing}.end()
	}
	close(p.freed)
}
