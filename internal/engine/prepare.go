package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/link"
)

// Prepare builds the epochs on the CPU, and then readies the device.
func (h *hasher) Prepare(ctx context.Context, lo, hi uint64) (err error) {
	if err := h.enter(); err != nil {
		return err
	}
	defer h.leave(&err)
	if err := ctx.Err(); err != nil || h.epochs == nil {
		return err
	}
	var span link.Span
	if h.spec.UsesHeight {
		span = link.Span{Lo: lo, Hi: hi}
	}
	if span.IsEmpty() {
		return fmt.Errorf("%w: the range from %d to %d is empty", powhash.ErrHeight, lo, hi)
	}
	if err := h.admitOnDevice(span.Lo, span.Hi); err != nil {
		return err
	}

	ctx, cancel := h.untilClosed(ctx)
	defer cancel()
	if err := h.epochs.Prepare(ctx, span); err != nil || h.device == nil {
		return err
	}
	return h.device.prepare(ctx, h.epochs, span)
}

// A fitter is the [link.Fitter] of a hasher with epochs. It is a separate type so that
// the Hasher has no exported method beyond its interface.
type fitter struct{ hasher *hasher }

func (f fitter) Fits(spans ...link.Span) bool {
	h := f.hasher
	err := h.enter()
	if err != nil {
		return false
	}
	defer h.leave(&err)
	spans = slices.DeleteFunc(spans, link.Span.IsEmpty)
	// A device holds one epoch at a time, so there each span is judged alone.
	isRefused := func(s link.Span) bool { return h.admitOnDevice(s.Lo, s.Hi) != nil }
	return !slices.ContainsFunc(spans, isRefused) && h.epochs.Fits(spans...)
}
