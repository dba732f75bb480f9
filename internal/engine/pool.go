package engine

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/mem"
	"github.com/powhash/powhash/internal/pace"
)

const (
	// chunkTime is how long a call keeps a worker before it must let other calls have it.
	chunkTime = 2 * time.Millisecond

	// pinnedChunkTime is longer, since each chunk is handed to the pinned thread and back,
	// and the CPU idles meanwhile.
	pinnedChunkTime = 8 * time.Millisecond

	maxScan  = 1 << 31 // nonces in one call of a kernel
	maxBatch = 1 << 16 // inputs in one call of a kernel
)

// A pool lends the CPU's workers for one chunk at a time. Callers are served first come,
// first served. Each gets the worker that was used last, so scratch is mapped only
// for as many workers as ever run at once.
type pool struct {
	executor
	choice
	life     context.Context
	spec     *Spec
	turns    chan struct{} // a semaphore, with a slot for each worker
	scanPace *pace.Pace
	scratch  *scratchAccount

	mu   sync.Mutex
	idle []*worker
}

// A scratchAccount is a hasher's scratch memory: the CPU's, and an integrated GPU's.
type scratchAccount struct {
	mapped  atomic.Int64
	promise mem.Promise // the scratch of workers that have not run yet
}

func (a *scratchAccount) noteMapped(size int64) {
	a.mapped.Add(size)
	a.promise.Redeem(size)
}

func newPool(life context.Context, spec *Spec, chosen choice, cpus []int, scratch *scratchAccount) *pool {
	workers := &pool{choice: chosen, life: life, spec: spec, scratch: scratch, turns: make(chan struct{}, chosen.threads)}
	aim := chunkTime
	if len(cpus) > 0 {
		aim = pinnedChunkTime
	}
	for _, cpu := range slices.Backward(cpus) { // so that the first is borrowed first
		workers.idle = append(workers.idle, &worker{choice: chosen, spec: spec, thread: newThread(cpu)})
	}
	workers.scanPace = pace.New(aim, uint64(chosen.width), maxScan)
	workers.executor = executor{
		parallel: chosen.threads,
		grain:    chosen.width,
		nextScan: workers.scanPace.Next,
		hashPace: pace.New(aim, uint64(chosen.width), maxBatch),
		scan:     workers.scanChunk,
		hash:     workers.hashChunk,
	}
	return workers
}

// startThreads starts the pinned threads now, so that New fails if a CPU is not allowed.
func (p *pool) startThreads() error {
	for _, w := range p.idle {
		if err := w.thread.start(); err != nil {
			return err
		}
	}
	return nil
}

func (p *pool) borrow(ctx context.Context) (w *worker, err error) {
	// This wait need not watch for Close, after which every worker is soon given back.
	// The first try does not call ctx.Done, since that may allocate.
	select {
	case p.turns <- struct{}{}:
	default:
		select {
		case p.turns <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}

	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		w, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	p.mu.Unlock()
	if w == nil {
		w = &worker{choice: p.choice, spec: p.spec}
	}

	w.stopper = stopper{call: ctx, life: p.life}
	err = w.stopper.Err()
	if err == nil && w.kernel == nil {
		err = w.thread.run(w, (*worker).makeKernel)
		p.scratch.noteMapped(int64(len(w.scratch.Bytes)))
	}
	if err != nil {
		p.giveBack(w)
		return nil, err
	}
	return w, nil
}

func (p *pool) giveBack(w *worker) {
	w.stopper, w.batch, w.nonces, w.chunk = stopper{}, Batch{}, Range{}, nil // so that the caller's memory is not kept
	p.mu.Lock()
	p.idle = append(p.idle, w)
	p.mu.Unlock()
	<-p.turns
}

func (p *pool) hashOne(ctx context.Context, work powhash.Work, data epoch.Data) (powhash.Result, error) {
	w, err := p.borrow(ctx)
	if err != nil {
		return powhash.Result{}, err
	}
	defer p.giveBack(w)
	return w.hashOne(work, data)
}

func (p *pool) hashChunk(ctx context.Context, b Batch) error {
	w, err := p.borrow(ctx)
	if err != nil {
		return err
	}
	defer p.giveBack(w)
	start := time.Now()
	if err := w.hash(b); err != nil {
		return err
	}
	// A small batch is split among all the workers, until the pace shows that its hashes are too quick to repay that.
	p.hashPace.ObserveShort(uint64(len(b.Work)), time.Since(start))
	return nil
}

func (p *pool) scanChunk(ctx context.Context, r Range, c *chunk) error {
	w, err := p.borrow(ctx)
	if err != nil {
		return err
	}
	defer p.giveBack(w)
	start := time.Now()
	// A pinned thread would idle for two context switches at each yield.
	if p.threads >= runtime.GOMAXPROCS(0) && w.thread == nil {
		w.stopper.yieldAt = start
	}
	if err := w.scan(r, c); err != nil {
		return err
	}
	// With more threads than cores, most of the wall time is spent yielding, so that is left out.
	p.scanPace.Observe(r.Count, time.Since(start)-w.stopper.yielded)
	return nil
}

// close frees the workers, all of which must be idle.
func (p *pool) close() {
	for _, w := range p.idle {
		w.thread.stop()
		w.scratch.Free()
	}
	p.idle = nil
}
