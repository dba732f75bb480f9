package engine

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/mem"
)

// A worker is one thread's kernel, and the memory that it reuses. The kernel and its
// scratch are made on first use, by that thread, so that the memory is near its CPU.
type worker struct {
	choice
	spec    *Spec
	thread  *thread // nil unless it is pinned
	stopper stopper

	kernel  Kernel
	scratch mem.Region
	lanes   []powhash.Work // the inputs, whose headers are the worker's own copies
	out     []powhash.Result

	// The arguments of the task that it has been given.
	batch  Batch
	nonces Range
	chunk  *chunk
}

func (w *worker) makeKernel() (err error) {
	if w.scratch, err = mem.Map(w.scratchSize()); err != nil {
		return err
	}
	w.kernel = w.backend.New(w.width, w.scratch.Bytes)
	w.lanes, w.out = make([]powhash.Work, w.width), make([]powhash.Result, w.width)
	return nil
}

// A stopper is the Stop of the call that has borrowed a worker.
type stopper struct {
	call, life context.Context

	// yieldAt is when to call runtime.Gosched next, or zero for never. A search
	// that has every core yields, or timers, callbacks and the garbage collector
	// would each wait out a time slice.
	yieldAt time.Time
	yielded time.Duration // the time spent in runtime.Gosched
}

const yieldEvery = time.Millisecond

func (s *stopper) Err() error {
	if !s.yieldAt.IsZero() && time.Until(s.yieldAt) <= 0 {
		start := time.Now()
		runtime.Gosched()
		end := time.Now()
		s.yieldAt, s.yielded = end.Add(yieldEvery), s.yielded+end.Sub(start)
	}
	if err := s.call.Err(); err != nil {
		return err
	}
	return s.life.Err()
}

func (w *worker) load(lane int, work powhash.Work) {
	w.lanes[lane] = powhash.Work{Header: append(w.lanes[lane].Header[:0], work.Header...), Height: work.Height}
}

func (w *worker) hashOne(work powhash.Work, data epoch.Data) (powhash.Result, error) {
	w.load(0, work)
	if err := w.hash(Batch{w.lanes[:1], w.out[:1], data}); err != nil {
		return powhash.Result{}, err
	}
	return w.out[0], nil
}

func (w *worker) hash(b Batch) error {
	w.batch = b
	return w.thread.run(w, (*worker).hashTask)
}

func (w *worker) hashTask() error { return w.kernel.Hash(&w.stopper, w.batch) }

// scan leaves the range's solutions in c.hits, in order. It hashes the
// candidates of a kernel that scans, and every nonce otherwise.
func (w *worker) scan(r Range, c *chunk) error {
	w.nonces, w.chunk = r, c
	return w.thread.run(w, (*worker).scanTask)
}

func (w *worker) scanTask() (err error) {
	r, c := w.nonces, w.chunk
	scanner, ok := w.kernel.(Scanner)
	if !ok {
		return w.keepSolutions(r, c, int(r.Count), func(i int) uint64 { return r.Start + uint64(i) })
	}
	if c.candidates, err = scanner.Scan(&w.stopper, r, c.candidates[:0]); err != nil {
		return err
	}
	slices.Sort(c.candidates)
	return w.keepSolutions(r, c, len(c.candidates), func(i int) uint64 { return c.candidates[i] })
}

// keepSolutions hashes n nonces, and keeps those that meet the target.
func (w *worker) keepSolutions(r Range, c *chunk, n int, nonce func(i int) uint64) error {
	for first := 0; first < n; first += len(w.lanes) {
		width := min(len(w.lanes), n-first)
		for lane := range width {
			w.load(lane, r.Work)
			w.spec.setNonce(w.lanes[lane].Header, nonce(first+lane))
		}
		if err := w.kernel.Hash(&w.stopper, Batch{w.lanes[:width], w.out[:width], r.Epoch}); err != nil {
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
