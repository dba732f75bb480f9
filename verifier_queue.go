package powhash

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"math"
	"sync"
	"time"
)

// A queue is the calls that wait for a thread, oldest first. It knows how fast they are
// served, so it can refuse those that would miss their deadlines. Hashing them anyway
// would take all the threads' time under overload, and give no verdicts.
//
// Service goes in rounds, each of which takes width calls. Both the [limiter] and the
// [gatherer] are built on a queue, and hold its lock for their own fields too.
// Refusing without that lock, a shorter queue and longer rounds gain nothing under overload.
type queue struct {
	width int
	spare sync.Pool // of *request

	mu      sync.Mutex
	waiting list.List     // of *request
	round   time.Duration // a moving average, or zero before the first
}

// A request is a call in a queue.
type request struct {
	element *list.Element // nil once it has left the queue
	due     time.Time     // when it should be finished by; zero for no deadline
	done    chan error    // has its turn, its result or its refusal

	// For a gatherer. The header is a copy, since the caller may leave early.
	work   Work
	window *window
	result Result
}

// Estimates are rough, so a call needs some of its time to spare. It needs more to
// join the queue than to stay in it, so that nearly all refusals come at once.
const (
	spareToJoin = 0.2
	spareToStay = 0.05
)

// patienceOf returns a call's deadline and the time left until it, or zeros if there is
// none. It is called outside the lock, which every refusal under overload must take.
func patienceOf(ctx context.Context) (deadline time.Time, left time.Duration) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return time.Time{}, 0
	}
	return deadline, time.Until(deadline)
}

// join adds a call to the queue, unless it would miss its deadline there.
func (q *queue) join(deadline time.Time, left time.Duration) (*request, error) {
	var due time.Time
	if !deadline.IsZero() {
		if left <= 0 {
			return nil, context.DeadlineExceeded
		}
		// The rounds of those waiting, half of the one under way, and the call's own.
		rounds := float64(q.waiting.Len()/q.width) + 1.5
		if rounds*float64(q.round) > (1-spareToJoin)*float64(left) {
			return nil, ErrBusy
		}
		due = deadline.Add(-time.Duration(spareToStay * float64(left)))
	}
	r, ok := q.spare.Get().(*request)
	if !ok {
		r = &request{done: make(chan error, 1)}
	}
	r.due = due
	r.element = q.waiting.PushBack(r)
	return r, nil
}

// remove reports whether the request was still in the queue.
func (q *queue) remove(r *request) bool {
	if r.element == nil {
		return false
	}
	q.waiting.Remove(r.element)
	r.element = nil
	return true
}

// head returns the oldest request that has time for a round, or nil. It refuses those
// before it.
func (q *queue) head(now time.Time) *request {
	for q.waiting.Len() > 0 {
		r := q.waiting.Front().Value.(*request)
		if q.roundsLeft(r, now) >= 1 {
			return r
		}
		q.remove(r)
		r.finish(ErrBusy)
	}
	return nil
}

// roundsLeft returns how many rounds a request can wait for, if each is a quarter
// longer than usual.
func (q *queue) roundsLeft(r *request, now time.Time) int {
	if r.due.IsZero() {
		return math.MaxInt32
	}
	return int(min(r.due.Sub(now)/(q.round+q.round/4+1), math.MaxInt32))
}

// observe notes how long a round took. The average rises faster than it falls, since
// too low an estimate wastes hashes, and too high a one only shortens the queue. It
// stays within a factor of the last round, so that one stall is soon forgotten.
func (q *queue) observe(took time.Duration) {
	const outlier = 4
	switch {
	case q.round == 0:
		q.round = took
	case took > q.round:
		q.round += (min(took, outlier*q.round) - q.round) / 2
	case took < q.round/outlier:
		q.round = outlier * took
	default:
		q.round += (took - q.round) / 8
	}
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting.Len()
}

// finish wakes the caller of a request that has left the queue.
func (r *request) finish(err error) {
	r.window.leave()
	r.window = nil
	r.done <- err
}

// explain replaces an ErrBusy from the head of the queue with
// the context's own error if that has come first.
func explain(ctx context.Context, err error) error {
	if !errors.Is(err, ErrBusy) {
		return err
	}
	// On a busy machine, a context's timer can fire well after its deadline.
	if deadline, _ := ctx.Deadline(); time.Until(deadline) <= 0 {
		return cmp.Or(ctx.Err(), context.DeadlineExceeded)
	}
	return cmp.Or(ctx.Err(), err)
}
