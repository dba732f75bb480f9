package epoch

import (
	"context"
	"sync"

	"github.com/powhash/powhash/internal/link"
)

// A Shared is reference-counted data that is built once, however many ask for
// it. The zero Shared is ready.
type Shared[K comparable, T Data] struct {
	mu     sync.Mutex
	builds map[K]*build[T]
}

type build[T Data] struct {
	data     T
	err      error
	progress Progress
	cancel   context.CancelFunc
	done     chan struct{}
	users    int
}

// Acquire returns the data for a key, and a function to call once when done with
// it. If the data is neither there nor on its way, create makes it, with a
// context that ends when nobody waits. Every caller that waits gets reports.
func (s *Shared[K, T]) Acquire(ctx context.Context, key K, create func(context.Context, *Progress) (T, error), report Report) (data T, release func(), err error) {
	b, ready := s.join(key, create)
	if !ready {
		err = b.progress.Watch(ctx, b.done, report)
	}
	if err == nil {
		err = b.err
	}
	if err != nil {
		s.leave(key, b)
		return data, nil, err
	}
	return b.data, func() { s.leave(key, b) }, nil
}

// Retain adds a user to data that already has a user, and returns its release function.
func (s *Shared[K, T]) Retain(key K) (release func()) {
	b, _ := s.join(key, nil)
	return func() { s.leave(key, b) }
}

func (s *Shared[K, T]) join(key K, create func(context.Context, *Progress) (T, error)) (b *build[T], ready bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b = s.builds[key]
	if b != nil {
		ready = link.IsClosed(b.done)
	} else {
		ctx, cancel := context.WithCancel(context.Background())
		b = &build[T]{cancel: cancel, done: make(chan struct{})}
		if s.builds == nil {
			s.builds = map[K]*build[T]{}
		}
		s.builds[key] = b
		go func() {
			defer close(b.done)
			b.data, b.err = create(ctx, &b.progress)
		}()
	}
	b.users++
	return b, ready
}

// leave removes a user. If that was the last, it ends the build and frees its result.
func (s *Shared[K, T]) leave(key K, b *build[T]) {
	s.mu.Lock()
	b.users--
	last := b.users == 0
	if last {
		delete(s.builds, key)
	}
	s.mu.Unlock()
	if last {
		b.cancel()
		<-b.done
		if b.err == nil {
			b.data.Free()
		}
	}
}

// Has reports whether a key has users.
func (s *Shared[K, T]) Has(key K) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.builds[key] != nil
}

// Len returns how many keys have users.
func (s *Shared[K, T]) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.builds)
}
