package engine

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/link"
)

// hasher implements powhash.Hasher. Search, HashBatch and Prepare have files of their own.
type hasher struct {
	spec   *Spec
	info   powhash.Info // Info adds the fields that change
	sum    func(header []byte) powhash.Digest
	cpu    *pool
	epochs *epoch.Store // nil if the algorithm has none
	device *supervisor  // nil on a CPU backend

	// life ends when Close begins. Each running call holds a read lock on calls.
	life   context.Context
	end    context.CancelFunc
	calls  sync.RWMutex
	once   sync.Once
	closed atomic.Bool // says the same as life.Err, and is quicker to read

	spare   atomic.Int64 // bytes of MaxMemory not taken by scratch or by searches' backlogs
	scratch scratchAccount
	counts  link.Counters

	backgroundErr atomic.Pointer[error]
}

var _ link.QuickHasher[powhash.Digest] = (*hasher)(nil)

// The indices of a hasher's counts.
const (
	hashCount = iota
	faultCount
)

// enter begins a call, which must then defer leave. It never blocks, so a
// search's callback may call the Hasher while Close waits for that search.
func (h *hasher) enter() error {
	if !h.calls.TryRLock() {
		return powhash.ErrClosed
	}
	if h.life.Err() != nil {
		h.calls.RUnlock()
		return powhash.ErrClosed
	}
	return nil
}

// leave ends a call. If Close has begun, any error of the call becomes ErrClosed.
func (h *hasher) leave(err *error) {
	if *err != nil && h.life.Err() != nil {
		*err = powhash.ErrClosed
	}
	h.calls.RUnlock()
}

// untilClosed returns a context that Close also cancels. It allocates, so the
// CPU's paths use a worker's stopper instead.
func (h *hasher) untilClosed(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(h.life, cancel)
	return ctx, func() { forget(); cancel() }
}

// admitOnDevice refuses heights that the device, if any, cannot serve, so that no light
// cache is built for them.
func (h *hasher) admitOnDevice(lo, hi uint64) error {
	if h.device == nil || h.epochs == nil {
		return nil
	}
	return h.device.Admit(lo, hi)
}

// epochForHash returns the data for hashes at a height, or none if the algorithm has no epochs.
func (h *hasher) epochForHash(ctx context.Context, height uint64) (epoch.Lease, error) {
	if h.epochs == nil {
		return epoch.Lease{}, nil
	}
	return h.epochs.ForHash(ctx, height)
}

// QuickHash is Hash for a backend with a Sum. If it fails, Hash says why. A Verifier
// calls it directly, since copying a Result costs a tenth of such a hash.
func (h *hasher) QuickHash(ctx context.Context, header []byte) (_ powhash.Digest, ok bool) {
	// A Sum holds nothing that Close frees, so it needs no lock.
	if h.sum == nil || h.closed.Load() || ctx.Err() != nil || h.spec.NonceAt(header) < 0 {
		return powhash.Digest{}, false
	}
	h.counts.Add(hashCount, 1)
	return h.sum(header), true
}

func (h *hasher) Hash(ctx context.Context, w powhash.Work) (powhash.Result, error) {
	if digest, ok := h.QuickHash(ctx, w.Header); ok {
		return powhash.Result{Digest: digest}, nil
	}
	r, err := h.hashOnCPU(ctx, w)
	if err == nil {
		h.counts.Add(hashCount, 1)
	}
	return r, err
}

func (h *hasher) hashOnCPU(ctx context.Context, w powhash.Work) (r powhash.Result, err error) {
	if err := h.enter(); err != nil {
		return r, err
	}
	defer h.leave(&err)
	if err := cmp.Or(h.spec.checkHeader(w.Header), ctx.Err()); err != nil {
		return r, err
	}
	lease, err := h.epochForHash(ctx, w.Height)
	if err != nil {
		return r, err
	}
	defer lease.Release()
	return h.cpu.hashOne(ctx, w, lease.Data())
}

func (h *hasher) Info() powhash.Info {
	info := h.info
	info.Hashes, info.Faults = h.counts.Sum(hashCount), h.counts.Sum(faultCount)
	info.Memory = h.scratch.mapped.Load()
	if h.epochs != nil {
		info.Memory += h.epochs.Allocated()
	}
	if err := h.backgroundErr.Load(); err != nil {
		info.BackgroundErr = *err
	}
	return info
}

func (h *hasher) failedInBackground(err error) { h.backgroundErr.Store(&err) }

func (h *hasher) Close() (err error) {
	h.once.Do(func() {
		h.closed.Store(true)
		h.end()
		h.calls.Lock()
		defer h.calls.Unlock()
		if h.device != nil {
			err = h.device.Close()
		}
		h.cpu.close()
		h.scratch.mapped.Store(0)
		h.scratch.promise.Cancel()
		if h.epochs != nil {
			h.epochs.Close()
		}
	})
	return err
}
