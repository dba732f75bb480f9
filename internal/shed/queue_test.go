package shed

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"
)

var errBusy, errExited = errors.New("busy"), errors.New("exited")

// doubler returns a Queue with one thread, whose hash doubles a number after calling before.
func doubler(width int, before func(ctx context.Context, n int)) *Queue[int, int] {
	return New(Config[int, int]{
		Threads: 1, Width: width, ErrBusy: errBusy, ErrExited: errExited,
		Copy: func(_, n int) int { return n },
		Hash: func(ctx context.Context, n int) (int, error) {
			before(ctx, n)
			return 2 * n, nil
		},
		HashBatch: func(ctx context.Context, in, out []int) error {
			for i, n := range in {
				before(ctx, n)
				out[i] = 2 * n
			}
			return nil
		},
	})
}

func TestEachCallGetsItsOwnResult(t *testing.T) {
	for _, width := range []int{1, 8} {
		q := doubler(width, func(context.Context, int) { runtime.Gosched() })
		var calls sync.WaitGroup
		for n := range 1000 {
			calls.Add(1)
			go func() {
				defer calls.Done()
				if got, batched, err := q.Hash(context.Background(), n, n%3 == 0); got != 2*n || err != nil || batched && width == 1 {
					t.Errorf("with a width of %d, %d gave %d, %t, %v", width, n, got, batched, err)
				}
			}()
		}
		calls.Wait()
	}
}

// A mutex with waiters hands itself to them in order, and that is what Lock must not bring about.
func TestLockFormsNoConvoy(t *testing.T) {
	var mu sync.Mutex
	var callers sync.WaitGroup
	mu.Lock()
	passed := 0
	for range 20 {
		callers.Add(1)
		go func() {
			defer callers.Done()
			Lock(&mu)
			defer mu.Unlock()
			passed++
		}()
	}
	time.Sleep(20 * time.Millisecond)
	stacks := make([]byte, 1<<20)
	parked := bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("[sync.Mutex.Lock"))
	early := passed
	mu.Unlock()
	callers.Wait()
	if parked > 0 || early > 0 || passed != 20 {
		t.Errorf("%d callers were parked; %d passed while it was locked, and %d in all", parked, early, passed)
	}
}

// queueBehindAHash starts a call that has to queue, and then ends the hash in front of it.
func queueBehindAHash(ctx context.Context, width int, queued func(context.Context)) (*Queue[int, int], <-chan error) {
	hashing, pass, failure := make(chan struct{}), make(chan struct{}), make(chan error)
	q := doubler(width, func(ctx context.Context, n int) {
		switch n {
		case 0:
			close(hashing)
			<-pass
		case 1:
			queued(ctx)
		}
	})
	go func() { _, _, _ = q.Hash(context.Background(), 0, false) }()
	<-hashing
	go func() {
		_, _, err := q.Hash(ctx, 1, false)
		failure <- err
	}()
	for q.Len() == 0 {
		time.Sleep(time.Millisecond)
	}
	close(pass)
	return q, failure
}

func TestHashMayEndItsGoroutine(t *testing.T) {
	for _, width := range []int{1, 8} {
		q, failure := queueBehindAHash(context.Background(), width, func(context.Context) { runtime.Goexit() })
		if err := <-failure; !errors.Is(err, errExited) {
			t.Errorf("with a width of %d: %v", width, err)
		}
		if got, _, err := q.Hash(context.Background(), 2, false); got != 4 || err != nil {
			t.Errorf("afterwards: %d, %v", got, err)
		}
	}
}

// A long hash must stop when its caller leaves, even if it had to wait for its thread.
func TestSingleHashHasItsCallersContext(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stopped := make(chan struct{})
	_, failure := queueBehindAHash(ctx, 1, func(ctx context.Context) {
		cancel()
		if ctx.Err() != nil {
			close(stopped)
		}
	})
	<-failure
	select {
	case <-stopped:
	case <-time.After(time.Minute):
		t.Error("the hash did not see the cancellation")
	}
}
