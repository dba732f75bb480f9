// Package shed is the Verifier's queue. It gathers concurrent hashes into batches, with no
// timer, and under overload it sheds the calls that would miss their deadlines.
package shed

import (
	"context"
	"errors"
	"runtime"
	"slices"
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

	// Copy may reuse an earlier copy's memory. A caller may leave while its input is being hashed.
	Copy func(earlier, in In) In

	ErrBusy   error // is for a call that is refused before its deadline
	ErrExited error // is for calls whose Hash or HashBatch ended its goroutine
}

// A Queue is safe for concurrent use. It has goroutines only while calls wait.
type Queue[In, Out any] struct {
	config   Config[In, Out]
	queued   atomic.Int64
	mu       sync.Mutex // no other lock is taken under it
	schedule schedule

	// In a flood of calls, a goroutine that allocates is made to wait for the garbage collector.
	requests, batches sync.Pool
}

type request[In, Out any] struct {
	call
	ctx  context.Context
	in   In
	out  Out
	done chan error
}

type batch[In, Out any] struct {
	calls []*call
	in    []In
	out   []Out
}

// New returns an empty Queue.
func New[In, Out any](c Config[In, Out]) *Queue[In, Out] {
	q := &Queue[In, Out]{config: c, schedule: schedule{threads: c.Threads, width: c.Width, pass: batchTime}}
	q.schedule.refuse = func(late *call) { q.requestOf(late).done <- c.ErrBusy }
	q.requests.New = func() any { return &request[In, Out]{done: make(chan error, 1)} }
	q.batches.New = func() any { return new(batch[In, Out]) }
	return q
}

// Len returns how many calls are waiting for a lane, in a line or in a batch.
func (q *Queue[In, Out]) Len() int { return int(q.queued.Load()) }

// Hash hashes at once if a thread is free, and otherwise waits in line. Urgent calls have a line
// of their own, which is served alternately. batched says that the result came from HashBatch.
func (q *Queue[In, Out]) Hash(ctx context.Context, in In, urgent bool) (out Out, batched bool, err error) {
	if err := ctx.Err(); err != nil {
		return out, false, err
	}
	deadline, hasDeadline := ctx.Deadline()

	Lock(&q.mu)
	now, allowed := time.Now(), forever // the clock is read under the lock, so that it never runs back
	if hasDeadline {
		allowed = min(deadline.Sub(now), forever)
	}
	if allowed <= 0 { // on a busy machine, a context's timer can be late
		q.mu.Unlock()
		return out, false, context.DeadlineExceeded
	}
	if q.schedule.startAlone() {
		tookLastThread := q.schedule.freeThreads() == 0
		q.mu.Unlock()
		out, err = q.hashAlone(ctx, in, now, tookLastThread)
		return out, false, err
	}
	l := q.schedule.lineFor(now, allowed, urgent)
	if l == nil {
		q.dispatchAndUnlock(now)
		return out, false, q.config.ErrBusy
	}
	r := q.requests.Get().(*request[In, Out])
	r.request, r.ctx, r.in = r, ctx, q.config.Copy(r.in, in)
	l.join(&r.call, now, allowed)
	q.dispatchAndUnlock(now)

	select {
	case err = <-r.done:
		defer q.requests.Put(r)
	case <-ctx.Done(): // if the call is already in a batch, it is hashed for nobody
		Lock(&q.mu)
		now = time.Now()
		r.leave(now, errors.Is(ctx.Err(), context.DeadlineExceeded))
		q.dispatchAndUnlock(now)
		return out, false, ctx.Err()
	}
	if errors.Is(err, q.config.ErrBusy) && time.Since(now) >= allowed {
		err = context.DeadlineExceeded
	}
	return r.out, q.config.Width > 1, err
}

func (q *Queue[In, Out]) hashAlone(ctx context.Context, in In, start time.Time, tookLastThread bool) (out Out, err error) {
	if tookLastThread {
		// Yielding lets other callers join the line, which they could not do with every core hashing.
		runtime.Gosched()
		start = time.Now()
	}
	err = q.config.ErrExited // unless the hash returns
	defer func() {
		q.mu.Lock()
		now := time.Now()
		q.schedule.endAlone(start, now, err == nil)
		q.dispatchAndUnlock(now)
	}()
	return q.config.Hash(ctx, in)
}

// dispatchAndUnlock starts a goroutine for each batch that is due.
func (q *Queue[In, Out]) dispatchAndUnlock(now time.Time) {
	s := &q.schedule
	for s.isBatchDue() {
		b := q.batches.Get().(*batch[In, Out])
		b.calls = s.startBatch(b.calls[:0], now)
		if len(b.calls) > 0 {
			go q.serve(b, now)
		}
	}
	q.queued.Store(int64(s.waiting() + max(s.batched-max(s.width, s.threads), 0)))
	q.mu.Unlock()
}

func (q *Queue[In, Out]) serve(b *batch[In, Out], start time.Time) {
	b.in, b.out = b.in[:0], slices.Grow(b.out[:0], len(b.calls))[:len(b.calls)]
	for _, c := range b.calls {
		b.in = append(b.in, q.requestOf(c).in)
	}
	err := q.config.ErrExited // unless the hash returns
	defer func() {
		for i, c := range b.calls {
			r := q.requestOf(c)
			r.out = b.out[i]
			r.done <- err
		}
		q.mu.Lock()
		now := time.Now()
		q.schedule.endBatch(len(b.calls), start, now, err == nil)
		q.batches.Put(b)
		q.dispatchAndUnlock(now)
	}()
	if q.config.Width == 1 {
		b.out[0], err = q.config.Hash(q.requestOf(b.calls[0]).ctx, b.in[0])
	} else {
		err = q.config.HashBatch(context.Background(), b.in, b.out) // no caller's cancellation may fail the others
	}
}

func (*Queue[In, Out]) requestOf(c *call) *request[In, Out] { return c.request.(*request[In, Out]) }
