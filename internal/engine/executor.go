package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/powhash/powhash/internal/link"
	"github.com/powhash/powhash/internal/pace"
)

// An executor runs scans and batches in chunks, several at once: on the CPU's
// workers, or on a device's streams.
type executor struct {
	parallel int // chunks at once
	grain    int // a chunk is most efficient with a multiple of this many hashes
	hashPace *pace.Pace
	nextScan func(left uint64) uint64 // how many of the nonces left to scan next
	scan     func(context.Context, Range, *chunk) error
	hash     func(context.Context, Batch) error
}

// chunkSize returns how many of n inputs a goroutine should take at a time: an even
// share, but not so many that it holds a worker too long, nor too few to be worth waking a worker.
func (e *executor) chunkSize(n int) int {
	full := int(e.hashPace.Size())
	share := max((n+e.parallel-1)/e.parallel, full/16)
	if share > e.grain {
		share += (e.grain - share%e.grain) % e.grain
	}
	return min(share, full)
}

func (e *executor) hashAll(ctx context.Context, b Batch) error {
	size := e.chunkSize(len(b.Work))
	if len(b.Work) <= size {
		return e.hash(ctx, b)
	}
	p := &parallelBatch{executor: e, batch: b}
	for range min(e.parallel, (len(b.Work)+size-1)/size) - 1 {
		p.goroutines.Add(1)
		go func(ctx context.Context) {
			defer p.goroutines.Done()
			p.work(ctx)
		}(ctx)
	}
	func() {
		defer p.goroutines.Wait() // even if a user's hash ends this goroutine, since the others write to b.Out
		p.work(ctx)
	}()
	if err := p.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// A parallelBatch is a batch that several goroutines take chunks from.
type parallelBatch struct {
	executor   *executor
	batch      Batch
	taken      atomic.Int64
	failure    atomic.Pointer[error]
	goroutines sync.WaitGroup
}

// work hashes chunks until none is left, or some goroutine has failed.
func (p *parallelBatch) work(ctx context.Context) {
	err := link.ErrExited // unless hashChunks returns
	defer func() {
		if err != nil {
			failure := err // so that err stays off the heap
			p.failure.CompareAndSwap(nil, &failure)
		}
	}()
	err = p.hashChunks(ctx)
}

func (p *parallelBatch) hashChunks(ctx context.Context) error {
	n := int64(len(p.batch.Work))
	for p.failure.Load() == nil {
		size := int64(p.executor.chunkSize(int(n)))
		from := p.taken.Add(size) - size
		if from >= n {
			break
		}
		to := min(from+size, n)
		if err := p.executor.hash(ctx, Batch{p.batch.Work[from:to], p.batch.Out[from:to], p.batch.Epoch}); err != nil {
			return err
		}
	}
	return nil
}
