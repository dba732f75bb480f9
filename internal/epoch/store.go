// Package epoch keeps the large data that an algorithm needs at a block height.
//
// A [Store] decides what one Hasher holds. Its [Source] builds that, and may
// take parts of it from a [Shared], so that Hashers build and hold them once.
package epoch

import (
	"context"
	"fmt"
	"iter"
	"sync"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
)

// Data is the result of a build.
type Data interface {
	Free()
}

// A Source knows an algorithm's epochs. Only Build does real work.
type Source[T Data] interface {
	// Number returns the epoch of a height, or an ErrHeight.
	Number(height uint64) (uint64, error)

	// Numbers returns the epochs of the heights from lo to hi, each once, or an ErrHeight.
	Numbers(lo, hi uint64) (iter.Seq[uint64], error)

	Cost(number uint64) Cost

	// Build must return soon after ctx ends.
	Build(ctx context.Context, number uint64) (T, error)
}

// A Cost is the memory of one or more epochs.
type Cost struct {
	Bytes int64

	// Allowance is the part of Bytes that is granted on top of Setup.Memory,
	// to one epoch at a time.
	Allowance int64
}

func (c Cost) plus(d Cost) Cost { return Cost{c.Bytes + d.Bytes, max(c.Allowance, d.Allowance)} }

// A Store is an [engine.Epochs]. It holds the epochs that calls are using, the
// one acquired last, and the prepared range, all within Setup.Memory.
type Store[T Data] struct {
	setup  engine.Setup
	source Source[T]

	mu      sync.Mutex
	held    map[uint64]*Held[T]
	latest  *Held[T]
	leaving map[*Held[T]]bool // dropped, but not yet freed
}

// A Held is an epoch in a Store, and the [engine.Epoch] that Acquire returns.
type Held[T Data] struct {
	Data T

	store  *Store[T]
	number uint64
	cancel context.CancelFunc // ends the build

	built, dropped, freed chan struct{}
	err                   error // of the build

	// Guarded by the store's lock.
	users    int // calls that use it or wait for it
	prepared bool
}

// NewStore returns an empty Store.
func NewStore[T Data](setup engine.Setup, source Source[T]) *Store[T] {
	return &Store[T]{setup: setup, source: source, held: map[uint64]*Held[T]{}, leaving: map[*Held[T]]bool{}}
}

// Number implements [engine.Epochs].
func (s *Store[T]) Number(height uint64) (uint64, error) {
	number, err := s.source.Number(height)
	if err != nil {
		return 0, err
	}
	if cost := s.source.Cost(number); !s.fits(cost) {
		return 0, s.shortage(cost, fmt.Sprint("for height ", height))
	}
	return number, nil
}

func (s *Store[T]) fits(c Cost) bool { return c.Bytes-c.Allowance <= s.setup.Memory }

func (s *Store[T]) shortage(c Cost, purpose string) error {
	return fmt.Errorf("%w: %s needs %v %s, and MaxMemory allows %v",
		powhash.ErrMemory, s.setup.Spec.Name, mem.Size(c.Bytes), purpose, mem.Size(s.setup.Memory+c.Allowance))
}

// Acquire implements [engine.Epochs].
func (s *Store[T]) Acquire(ctx context.Context, height uint64) (engine.Epoch, error) {
	number, err := s.Number(height)
	if err != nil {
		return nil, err
	}
	h, err := s.use(ctx, number, false)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if before := s.latest; before != h {
		if s.latest = h; before != nil {
			s.dropIfUnwanted(before)
		}
	}
	return h, nil
}

// use returns a built epoch, which the caller must release. If preparing is set,
// it may evict from the last prepared range.
func (s *Store[T]) use(ctx context.Context, number uint64, preparing bool) (*Held[T], error) {
	s.mu.Lock()
	h := s.held[number]
	if h == nil {
		if err := s.makeRoom(number, preparing); err != nil {
			s.mu.Unlock()
			return nil, err
		}
		h = s.start(number)
	}
	h.users++
	s.mu.Unlock()

	err := Wait(ctx, h.built)
	if err == nil {
		err = h.err
	}
	if err != nil {
		h.Release()
		return nil, err
	}
	return h, nil
}

// Wait waits for done to be closed, or for ctx to end. It leaves ctx alone if it
// need not wait, since ctx.Done may allocate.
func Wait(ctx context.Context, done <-chan struct{}) error {
	if closed(done) {
		return nil
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Release implements [engine.Epoch].
func (h *Held[T]) Release() {
	h.store.mu.Lock()
	defer h.store.mu.Unlock()
	h.users--
	h.store.dropIfUnwanted(h)
}

// Prepare implements [engine.Epochs]. The last range stays until the new one is
// built, so far as both fit.
func (s *Store[T]) Prepare(ctx context.Context, lo, hi uint64, built func()) error {
	wanted, err := s.admit(lo, hi)
	if err != nil {
		return err
	}
	if err := s.replaceRange(ctx, wanted, built); err != nil {
		return err
	}
	s.mu.Lock()
	leaving := s.departures()
	s.mu.Unlock()
	_ = waitAll(ctx, leaving) // the range is in place, whatever becomes of ctx
	return nil
}

// admit lists the epochs of a range, and stops at the first that does not fit.
func (s *Store[T]) admit(lo, hi uint64) (wanted []uint64, err error) {
	numbers, err := s.source.Numbers(lo, hi)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	inUse := func(h *Held[T]) bool { return h.users > 0 }
	cost := s.costOf(inUse)
	for number := range numbers {
		wanted = append(wanted, number)
		if h := s.held[number]; h == nil || !inUse(h) {
			cost = cost.plus(s.source.Cost(number))
		}
		if !s.fits(cost) {
			return nil, s.shortage(cost, fmt.Sprintf("or more for the heights from %d to %d and any running calls", lo, hi))
		}
	}
	return wanted, nil
}

func (s *Store[T]) replaceRange(ctx context.Context, wanted []uint64, built func()) error {
	using := map[uint64]*Held[T]{}

	// What is here already must not be evicted for the rest.
	s.mu.Lock()
	for _, number := range wanted {
		if h := s.held[number]; h != nil {
			h.users++
			defer h.Release()
		}
	}
	s.mu.Unlock()

	// One at a time, which leaves the other cores to the calls that go on.
	for _, number := range wanted {
		h, err := s.use(ctx, number, true)
		if err != nil {
			return err
		}
		defer h.Release()
		using[number] = h
	}
	built()

	s.mu.Lock()
	defer s.mu.Unlock()
	for number, h := range s.held {
		h.prepared = using[number] == h
		s.dropIfUnwanted(h)
	}
	return nil
}

// Close implements [engine.Epochs].
func (s *Store[T]) Close() {
	s.mu.Lock()
	for _, h := range s.held {
		s.drop(h)
	}
	leaving := s.departures()
	s.mu.Unlock()
	_ = waitAll(context.Background(), leaving)
}
