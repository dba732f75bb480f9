package engine

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
	"github.com/powhash/powhash/internal/pace"
)

const (
	// chunkTime is how long a call keeps a worker before others get their turn.
	chunkTime = 2 * time.Millisecond

	maxScan  = 1 << 31 // nonces in one call of a kernel
	maxBatch = 1 << 16 // inputs in one call of a kernel
)

// A crew does work in chunks, several at once: the CPU's threads, or a device's streams.
type crew struct {
	size     int
	grain    int
	hashPace *pace.Pace
	nextScan func(left uint64) uint64 // how many of the nonces left to scan next
	scan     func(context.Context, Range, *chunk) error
	hash     func(context.Context, Batch) error
}

// A pool lends the CPU's workers for one chunk at a time. Callers are served in
// turn, and get the worker that was used last, so memory is mapped only for as
// many as ever run at once.
type pool struct {
	crew
	plan
	life     context.Context
	spec     *Spec
	turns    chan struct{}
	scanPace *pace.Pace

	mu   sync.Mutex
	idle []*worker
}

func newPool(life context.Context, spec *Spec, p plan) *pool {
	cpu := &pool{plan: p, life: life, spec: spec, turns: make(chan struct{}, p.threads)}
	cpu.scanPace = pace.New(chunkTime, uint64(p.width), maxScan)
	cpu.crew = crew{
		size:     p.threads,
		grain:    p.width,
		nextScan: cpu.scanPace.Next,
		hashPace: pace.New(chunkTime, uint64(p.width), maxBatch),
		scan:     cpu.scanChunk,
		hash:     cpu.hashChunk,
	}
	return cpu
}

func (p *pool) borrow(ctx context.Context) (w *worker, err error) {
	// After Close each holder soon gives up its turn, so life needs no case.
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
		if w, err = p.newWorker(); err != nil {
			<-p.turns
			return nil, err
		}
	}

	w.guard.call = ctx
	if err := w.guard.Err(); err != nil {
		p.giveBack(w)
		return nil, err
	}
	return w, nil
}

func (p *pool) newWorker() (*worker, error) {
	scratch, err := mem.Map(p.scratch())
	if err != nil {
		return nil, err
	}
	return &worker{
		kernel:  p.backend.New(p.width, scratch.Bytes),
		scratch: scratch,
		spec:    p.spec,
		guard:   guard{life: p.life},
		lanes:   make([]powhash.Work, p.width),
		out:     make([]powhash.Result, p.width),
	}, nil
}

func (p *pool) giveBack(w *worker) {
	w.guard = guard{life: p.life}
	p.mu.Lock()
	p.idle = append(p.idle, w)
	p.mu.Unlock()
	<-p.turns
}

func (p *pool) hashOne(ctx context.Context, work powhash.Work, epoch Epoch) (powhash.Result, error) {
	w, err := p.borrow(ctx)
	if err != nil {
		return powhash.Result{}, err
	}
	defer p.giveBack(w)
	return w.hashOne(work, epoch)
}

func (p *pool) hashChunk(ctx context.Context, b Batch) error {
	w, err := p.borrow(ctx)
	if err != nil {
		return err
	}
	defer p.giveBack(w)
	start := time.Now()
	if err := w.kernel.Hash(&w.guard, b); err != nil {
		return err
	}
	p.hashPace.Observe(uint64(len(b.Work)), time.Since(start))
	return nil
}

func (p *pool) scanChunk(ctx context.Context, r Range, c *chunk) error {
	w, err := p.borrow(ctx)
	if err != nil {
		return err
	}
	defer p.giveBack(w)
	start := time.Now()
	if p.threads >= runtime.GOMAXPROCS(0) {
		w.guard.yieldAt = start
	}
	if err := w.scan(r, c); err != nil {
		return err
	}
	p.scanPace.Observe(r.Count, time.Since(start))
	return nil
}

// close frees the workers, all of which must be idle.
func (p *pool) close() {
	for _, w := range p.idle {
		w.scratch.Free()
	}
	p.idle = nil
}
