package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
)

// A batchKey is what inputs must have in common to go to a kernel together.
type batchKey struct {
	epochOrHeight uint64 // the epoch on a CPU, the height on a device
	length        int    // the header's length on a device, and zero on a CPU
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
	err = cmp.Or(err, ctx.Err())
	if err != nil || len(work) == 0 {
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

// checkBatch refuses a batch with any bad input, and reports whether all have one key.
func (h *hasher) checkBatch(work []powhash.Work) (uniform bool, err error) {
	var first batchKey
	var highest uint64
	uniform = true
	for i, w := range work {
		if i > 0 && len(w.Header) == len(work[i-1].Header) && (!h.spec.UsesHeight || w.Height == work[i-1].Height) {
			continue
		}
		k, err := h.keyOf(w)
		if err == nil && h.device != nil && (i == 0 || w.Height > highest) {
			// Only the highest height so far is checked, since later epochs are nearly always
			// larger. A lower height that does not fit is refused when it is hashed.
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

func (h *hasher) keyOf(w powhash.Work) (k batchKey, err error) {
	if err := h.spec.checkHeader(w.Header); err != nil {
		return k, err
	}
	if h.epochs != nil {
		k.epochOrHeight, err = h.epochs.Number(w.Height)
	}
	if h.device != nil {
		k.length = len(w.Header)
		if h.spec.UsesHeight {
			k.epochOrHeight = w.Height
		}
	}
	return k, err
}

// hashMixed sorts a checked batch by key, so that each epoch is built once.
func (h *hasher) hashMixed(ctx context.Context, work []powhash.Work, out []powhash.Result) error {
	keys := make([]batchKey, len(work))
	order := make([]int, len(work))
	for i, w := range work {
		keys[i], _ = h.keyOf(w)
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(keys[i].epochOrHeight, keys[j].epochOrHeight), cmp.Compare(keys[i].length, keys[j].length))
	})

	group, results := make([]powhash.Work, 0, len(work)), make([]powhash.Result, len(work))
	for ; len(order) > 0; order = order[len(group):] {
		group = group[:0]
		for _, i := range order {
			if keys[i] != keys[order[0]] {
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
	height := work[0].Height
	if err := h.admitOnDevice(height, height); err != nil {
		return err
	}
	lease, err := h.epochForHash(ctx, height)
	if err != nil {
		return err
	}
	defer lease.Release()
	if err := h.executor().hashAll(ctx, Batch{work, out, lease.Data()}); err != nil {
		return err
	}
	h.counts.Add(hashCount, uint64(len(work)))
	return nil
}

// executor returns the executor of Search and HashBatch: the device's, or else the CPU's.
func (h *hasher) executor() *executor {
	if h.device != nil {
		return &h.device.executor
	}
	return &h.cpu.executor
}
