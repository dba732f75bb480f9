package powhash

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

const (
	// With two batches under way, one keeps the threads busy while the other is handed back.
	maxBatches = 2

	// A batch may fill the lanes this many times, which spreads its overhead.
	batchDepth = 4
)

// A gatherer turns concurrent hashes into batches, with no timer: a call runs
// alone if a thread is free, and otherwise joins a queue that is served in order.
type gatherer struct {
	hasher  Hasher
	threads int
	full    int // hashes that fill every lane

	mu      sync.Mutex
	alone   int // calls that are hashing by themselves
	batches int // goroutines that are serving the queue
	queue   []*request
}

// A request has its own copy of the header, since its caller may leave early.
type request struct {
	work   Work
	window *window
	result Result
	done   chan error
}

var requests = sync.Pool{New: func() any { return &request{done: make(chan error, 1)} }}

// hash reports whether the result came from HashBatch, and so perhaps from a device.
func (g *gatherer) hash(ctx context.Context, work Work, w *window) (result Result, batched bool, err error) {
	if err := ctx.Err(); err != nil {
		return result, false, err
	}
	g.mu.Lock()
	if g.batches == 0 && g.alone < g.threads {
		g.alone++
		last := g.alone == g.threads
		g.mu.Unlock()
		defer g.endAlone()
		if last {
			// With every core hashing, no other caller could run far enough to queue.
			runtime.Gosched()
		}
		result, err = g.hasher.Hash(ctx, work)
		return result, false, err
	}

	r := requests.Get().(*request)
	r.work, r.window = Work{append(r.work.Header[:0], work.Header...), work.Height}, w
	w.enter()
	g.queue = append(g.queue, r)
	if g.batches < maxBatches && len(g.queue) >= g.full {
		g.startBatches()
	}
	g.mu.Unlock()

	select {
	case err := <-r.done:
		defer requests.Put(r)
		return r.result, true, err
	case <-ctx.Done():
		g.withdraw(r)
		return result, false, ctx.Err()
	}
}

func (g *gatherer) endAlone() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.alone--; g.batches == 0 && len(g.queue) > 0 {
		g.startBatches()
	}
}

// withdraw takes a request off the queue. One that has left it is hashed for nobody.
func (g *gatherer) withdraw(r *request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.Index(g.queue, r); i >= 0 {
		g.queue = slices.Delete(g.queue, i, i+1)
		r.window.leave()
	}
}

// startBatches starts a goroutine that serves the queue until it is empty. g.mu is held.
func (g *gatherer) startBatches() {
	g.batches++
	go func() {
		var work []Work
		var results []Result
		for batch := g.take(nil); len(batch) > 0; batch = g.take(batch[:0]) {
			work, results = work[:0], slices.Grow(results[:0], len(batch))[:len(batch)]
			for _, r := range batch {
				work = append(work, r.work)
			}
			// No caller's cancellation may fail the others.
			err := g.hasher.HashBatch(context.Background(), work, results)
			for i, r := range batch {
				r.result = results[i]
				r.window.leave()
				r.done <- err
			}
		}
	}()
}

// take appends the head of the queue to batch. If it takes nothing, the caller must end.
func (g *gatherer) take(batch []*request) []*request {
	g.mu.Lock()
	defer g.mu.Unlock()
	n := min(len(g.queue), batchDepth*g.full)
	if n > g.full || g.batches > 1 {
		n -= n % g.full // the rest will fill up while these are hashed
	}
	if n == 0 {
		g.batches--
	}
	batch = append(batch, g.queue[:n]...)
	g.queue = slices.Delete(g.queue, 0, n)
	return batch
}
