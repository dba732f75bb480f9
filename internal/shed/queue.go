// Package shed is the Verifier's queue. It gathers concurrent hashes into batches, with no
// timer, and under overload it sheds the calls that would miss their deadlines.
package shed

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Config says what a [Queue] is in front of.
type Config[In, Out any] struct {
	Threads int // calls that may hash by themselves at once
	Width   int // inputs that fill every lane once; with 1, HashBatch is never called

	Hash      func(context.Context, In) (Out, error)
	HashBatch func(context.Context, []In, []Out) error
	Clone     func(In) In // is needed since a caller may leave while its input is being hashed

	ErrBusy   error // is for a call that is refused before its deadline
	ErrExited error // is for calls whose Hash or HashBatch ended its goroutine
}

// A Queue is safe for concurrent use. It has goroutines only while calls wait.
type Queue[In, Out any] struct {
	config   Config[In, Out]
	queued   atomic.Int64
	mu       sync.Mutex // no other lock is taken under it
	schedule schedule
}

type request[In, Out any] struct {
	ctx  context.Context
	in   In
	out  Out
	done chan error
}

// New returns an empty Queue.
func New[In, Out any](c Config[In, Out]) *Queue[In, Out] {
	refuse := func(late *call) { late.request.(*request[In, Out]).done <- c.ErrBusy }
	return &Queue[In, Out]{config: c, schedule: schedule{threads: c.Threads, width: c.Width, refuse: refuse, pass: batchTime}}
}

// Len returns how many calls are waiting for a lane, in a line or in a batch.
func (q *Queue[In, Out]) Len() int { return int(q.queued.Load()) }

// Hash hashes at once if a thread is free, and otherwise waits in line. Urgent calls have a line
// of their own, which is served alternately. batched says that the result came from HashBatch.
func (q *Queue[In, Out]) Hash(ctx context.Context, in In, urgent bool) (out Out, batched bool, err error) {
	now, allowed := time.Now(), forever
	if deadline, ok := ctx.Deadline(); ok {
		allowed = min(deadline.Sub(now), forever)
	}
	if err := expired(ctx, allowed); err != nil {
		return out, false, err
	}

	q.mu.Lock()
	if q.schedule.startAlone() {
		tookLastThread := q.schedule.freeThreads() == 0
		q.mu.Unlock()
		out, err = q.hashAlone(ctx, in, now, tookLastThread)
		return out, false, err
	}
	c := q.schedule.join(now, allowed, urgent)
	if c == nil {
		q.dispatchAndUnlock(now)
		return out, false, q.config.ErrBusy
	}
	r := &request[In, Out]{ctx: ctx, in: q.config.Clone(in), done: make(chan error, 1)}
	c.request = r
	q.dispatchAndUnlock(now)

	select {
	case err = <-r.done:
	case <-ctx.Done(): // if the call is already in a batch, it is hashed for nobody
		now = time.Now()
		q.mu.Lock()
		c.leave(now, errors.Is(ctx.Err(), context.DeadlineExceeded))
		q.dispatchAndUnlock(now)
		return out, false, ctx.Err()
	}
	if errors.Is(err, q.config.ErrBusy) {
		err = cmp.Or(expired(ctx, allowed-time.Since(now)), err)
	}
	return r.out, q.config.Width > 1, err
}

// expired is ctx.Err, but for a timer that is late, as it can be on a busy machine.
func expired(ctx context.Context, left time.Duration) error {
	if left <= 0 {
		return cmp.Or(ctx.Err(), context.DeadlineExceeded)
	}
	return ctx.Err()
}

func (q *Queue[In, Out]) hashAlone(ctx context.Context, in In, start time.Time, tookLastThread bool) (out Out, err error) {
	if tookLastThread {
		// With every core hashing, no other caller could run far enough to queue.
		runtime.Gosched()
		start = time.Now()
	}
	err = q.config.ErrExited // unless the hash returns
	defer func() {
		now := time.Now()
		q.mu.Lock()
		q.schedule.endAlone(start, now, err == nil)
		q.dispatchAndUnlock(now)
	}()
	return q.config.Hash(ctx, in)
}

// dispatchAndUnlock starts a goroutine for each batch that is due.
func (q *Queue[In, Out]) dispatchAndUnlock(now time.Time) {
	s := &q.schedule
	for calls := s.startBatch(now); calls != nil; calls = s.startBatch(now) {
		go q.serve(calls, now)
	}
	q.queued.Store(int64(s.waiting() + max(s.batched-max(s.width, s.threads), 0)))
	q.mu.Unlock()
}

func (q *Queue[In, Out]) serve(calls []*call, start time.Time) {
	requests := make([]*request[In, Out], len(calls))
	in, out := make([]In, len(calls)), make([]Out, len(calls))
	for i, c := range calls {
		requests[i] = c.request.(*request[In, Out])
		in[i] = requests[i].in
	}
	err := q.config.ErrExited // unless the hash returns
	defer func() {
		for i, r := range requests {
			r.out = out[i]
			r.done <- err
		}
		now := time.Now()
		q.mu.Lock()
		q.schedule.endBatch(len(calls), start, now, err == nil)
		q.dispatchAndUnlock(now)
	}()
	if q.config.Width == 1 {
		out[0], err = q.config.Hash(requests[0].ctx, in[0])
	} else {
		err = q.config.HashBatch(context.Background(), in, out) // no caller's cancellation may fail the others
	}
}
