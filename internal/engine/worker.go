package engine

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
)

// A worker is one thread's kernel, and the memory that it reuses.
type worker struct {
	kernel  Kernel
	scratch mem.Region
	spec    *Spec
	guard   guard
	lanes   []powhash.Work // with headers of the worker's own
	out     []powhash.Result
}

// A guard is the Stop of the call that has borrowed a worker.
type guard struct {
	call, life context.Context

	// When searches have every core, timers, callbacks and the garbage collector
	// would each wait out a time slice. So this is when to yield next, or zero.
	yieldAt time.Time
}

const yieldEvery = time.Millisecond

func (g *guard) Err() error {
	if !g.yieldAt.IsZero() && time.Until(g.yieldAt) <= 0 {
		runtime.Gosched()
		g.yieldAt = time.Now().Add(yieldEvery)
	}
	if err := g.call.Err(); err != nil {
		return err
	}
	return g.life.Err()
}

func (w *worker) load(lane int, work powhash.Work) {
	w.lanes[lane] = powhash.Work{Header: append(w.lanes[lane].Header[:0], work.Header...), Height: work.Height}
}

func (w *worker) hashOne(work powhash.Work, epoch Epoch) (powhash.Result, error) {
	w.load(0, work)
	if err := w.kernel.Hash(&w.guard, Batch{w.lanes[:1], w.out[:1], epoch}); err != nil {
		return powhash.Result{}, err
	}
	return w.out[0], nil
}

// scan leaves the range's solutions in c.hits, in order. It hashes the
// candidates of a kernel that scans, and every nonce otherwise.
func (w *worker) scan(r Range, c *chunk) (err error) {
	scanner, ok := w.kernel.(Scanner)
	if !ok {
		return w.sift(r, c, int(r.Count), func(i int) uint64 { return r.Start + uint64(i) })
	}
	if c.candidates, err = scanner.Scan(&w.guard, r, c.candidates[:0]); err != nil {
		return err
	}
	slices.Sort(c.candidates)
	return w.sift(r, c, len(c.candidates), func(i int) uint64 { return c.candidates[i] })
}

// sift hashes n nonces, and keeps those that meet the target.
func (w *worker) sift(r Range, c *chunk, n int, nonce func(i int) uint64) error {
	for first := 0; first < n; first += len(w.lanes) {
		width := min(len(w.lanes), n-first)
		for lane := range width {
			w.load(lane, r.Work)
			w.spec.setNonce(w.lanes[lane].Header, nonce(first+lane))
		}
		if err := w.kernel.Hash(&w.guard, Batch{w.lanes[:width], w.out[:width], r.Epoch}); err != nil {
			return err
		}
		for lane, result := range w.out[:width] {
			if r.Target.MetBy(result.Digest) {
				c.hits = append(c.hits, hit{nonce(first + lane), result})
			}
		}
	}
	return nil
}
