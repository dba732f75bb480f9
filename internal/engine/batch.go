package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/powhash/powhash"
)

// A kind is what inputs must have in common to go to a kernel together.
type kind struct {
	stage  uint64 // the epoch on a CPU, the height on a device
	length int    // of the header, on a device
}

func (h *hasher) HashBatch(ctx context.Context, work []powhash.Work, out []powhash.Result) (err error) {
	if err := h.enter(); err != nil {
		return err
	}
	defer h.leave(&err)
	if len(out) < len(work) {
		return fmt.Errorf("powhash: room for %d results, but %d inputs", len(out), len(work))
	}
	uniform, err := h.checkBatch(work)
	if err = cmp.Or(err, ctx.Err()); err != nil || len(work) == 0 {
		return err
	}
	if h.device != nil {
		var cancel context.CancelFunc
		ctx, cancel = h.untilClosed(ctx)
		defer cancel()
		h.device.running.Add(1)
		defer h.device.running.Add(-1)
	}
	if uniform {
		return h.hashUniform(ctx, work, out[:len(work)])
	}
	return h.hashMixed(ctx, work, out)
}

// checkBatch refuses a batch with any bad input, and reports whether all are of one kind.
func (h *hasher) checkBatch(work []powhash.Work) (uniform bool, err error) {
	var first kind
	var highest uint64
	uniform = true
	for i, w := range work {
		if i > 0 && len(w.Header) == len(work[i-1].Header) && (h.epochs == nil || w.Height == work[i-1].Height) {
			continue
		}
		k, err := h.kindOf(w)
		if err == nil && h.device != nil && (i == 0 || w.Height > highest) {
			// Later heights need more, as a rule. Any other is refused in its turn.
			highest, err = w.Height, h.device.Admit(w.Height, w.Height)
		}
		if err != nil {
			return false, fmt.Errorf("%w (input %d)", err, i)
		}
		if i == 0 {
			first = k
		}
		uniform = uniform && k == first
	}
	return uniform, nil
}

func (h *hasher) kindOf(w powhash.Work) (k kind, err error) {
	if err := h.spec.checkHeader(w.Header); err != nil {
		return k, err
	}
	if h.epochs != nil {
		k.stage, err = h.epochs.Number(w.Height)
	}
	if h.device != nil {
		k.length = len(w.Header)
		if h.epochs != nil {
			k.stage = w.Height
		}
	}
	return k, err
}

// hashMixed sorts a checked batch by kind, so that each epoch is built once.
func (h *hasher) hashMixed(ctx context.Context, work []powhash.Work, out []powhash.Result) error {
	kinds := make([]kind, len(work))
	order := make([]int, len(work))
	for i, w := range work {
		kinds[i], _ = h.kindOf(w)
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(kinds[i].stage, kinds[j].stage), cmp.Compare(kinds[i].length, kinds[j].length))
	})

	group, results := make([]powhash.Work, 0, len(work)), make([]powhash.Result, len(work))
	for ; len(order) > 0; order = order[len(group):] {
		group = group[:0]
		for _, i := range order {
			if kinds[i] != kinds[order[0]] {
				break
			}
			group = append(group, work[i])
		}
		if err := h.hashUniform(ctx, group, results[:len(group)]); err != nil {
			return err
		}
		for n, i := range order[:len(group)] {
			out[i] = results[n]
		}
	}
	return nil
}

func (h *hasher) hashUniform(ctx context.Context, work []powhash.Work, out []powhash.Result) error {
	epoch, err := h.acquire(ctx, work[0].Height)
	if err != nil {
		return err
	}
	defer epoch.Release()
	if err := h.crew().hashAll(ctx, Batch{work, out, epoch}); err != nil {
		return err
	}
	h.hashes.add(uint64(len(work)))
	return nil
}

// crew returns who runs Search and HashBatch.
func (h *hasher) crew() *crew {
	if h.device != nil {
		return &h.device.crew
	}
	return &h.cpu.crew
}

// piece returns how many of n inputs one member should take at a time: an even
// share, unless that is too long to keep a worker or too short to wake one for.
func (c *crew) piece(n int) int {
	full := int(c.hashPace.Size())
	share := max((n+c.size-1)/c.size, full/16)
	if share > c.grain {
		share += (c.grain - share%c.grain) % c.grain
	}
	return min(share, full)
}

func (c *crew) hashAll(ctx context.Context, b Batch) error {
	piece := c.piece(len(b.Work))
	if len(b.Work) <= piece {
		return c.hash(ctx, b)
	}
	s := &spread{crew: c, batch: b}
	for range min(c.size, (len(b.Work)+piece-1)/piece) - 1 {
		s.members.Add(1)
		go func(ctx context.Context) {
			defer s.members.Done()
			s.work(ctx)
		}(ctx)
	}
	s.work(ctx)
	s.members.Wait()
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// A spread is a batch that several members of a crew take pieces from.
type spread struct {
	crew    *crew
	batch   Batch
	taken   atomic.Int64
	failure atomic.Pointer[error]
	members sync.WaitGroup
}

func (s *spread) work(ctx context.Context) {
	n := int64(len(s.batch.Work))
	for s.failure.Load() == nil {
		piece := int64(s.crew.piece(int(n)))
		from := s.taken.Add(piece) - piece
		if from >= n {
			return
		}
		to := min(from+piece, n)
		if err := s.crew.hash(ctx, Batch{s.batch.Work[from:to], s.batch.Out[from:to], s.batch.Epoch}); err != nil {
			failure := err // so that err stays off the heap
			s.failure.CompareAndSwap(nil, &failure)
		}
	}
}
