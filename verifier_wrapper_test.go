//go:build go1.25

package powhash_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
)

// The tests in this file are of wrappers that watch, delay or redirect Prepare.

// A stuckWrapper passes on no Prepare until its gate is closed, and records the ranges.
type stuckWrapper struct {
	powhash.Hasher
	gate chan struct{}
	seen *[]uint64
}

func (h stuckWrapper) Prepare(ctx context.Context, lo, hi uint64) error {
	*h.seen = append(*h.seen, lo)
	<-h.gate
	return h.Hasher.Prepare(ctx, lo, hi)
}

func TestFollowsBehindASlowPrepareLeaveNoGoroutines(t *testing.T) {
	var seen []uint64
	withChain(t, bare, 5, func(c *chain) {
		gate := make(chan struct{})
		c.Verifier = powhash.NewVerifier(stuckWrapper{c.hasher, gate, &seen})
		before := runtime.NumGoroutine()
		for height := range uint64(3 * toy.EpochLength) {
			c.is(c.Follow(height, height), nil)
			c.verify(height, nil)
		}
		synctest.Wait()
		if more := runtime.NumGoroutine() - before; more > 10 {
			c.Errorf("300 calls left %d goroutines", more)
		}
		close(gate)
		time.Sleep(3 * buildTime)
	})
	if diff := cmp.Diff([]uint64{0, 299}, seen); diff != "" {
		t.Errorf("the heights prepared (-want +got):\n%s", diff)
	}
}

// A timingWrapper records how each Prepare went.
type timingWrapper struct {
	powhash.Hasher
	calls chan timedCall
}

type timedCall struct {
	took time.Duration
	err  error
}

func (h timingWrapper) Prepare(ctx context.Context, lo, hi uint64) error {
	start := time.Now()
	err := h.Hasher.Prepare(ctx, lo, hi)
	h.calls <- timedCall{time.Since(start), err}
	return err
}

func TestWrapperSeesTheRealBuildsAndErrors(t *testing.T) {
	withChain(t, bare, 1, func(c *chain) {
		h := timingWrapper{c.hasher, make(chan timedCall, 10)}
		v := powhash.NewVerifier(h)
		c.is(v.SetHeights(c.Context(), 0, 0), nil)
		if took := (<-h.calls).took; took != buildTime {
			c.Errorf("the wrapper timed a build at %v", took)
		}
		c.is(v.Follow(0, 100), powhash.ErrMemory)
		c.is((<-h.calls).err, powhash.ErrMemory)

		failure := c.failNextBuild()
		c.is(v.SetHeights(c.Context(), 100, 100), failure)
		c.is((<-h.calls).err, failure)
	})
}

// A fallback Hasher changes to a second Hasher when the first lacks memory.
type fallback struct {
	powhash.Hasher
	second  powhash.Hasher
	changed atomic.Bool
}

func (h *fallback) inUse() powhash.Hasher {
	if h.changed.Load() {
		return h.second
	}
	return h.Hasher
}

func (h *fallback) Prepare(ctx context.Context, lo, hi uint64) error {
	err := h.inUse().Prepare(ctx, lo, hi)
	if errors.Is(err, powhash.ErrMemory) && !h.changed.Swap(true) {
		return h.second.Prepare(ctx, lo, hi)
	}
	return err
}

func (h *fallback) Hash(ctx context.Context, w powhash.Work) (powhash.Result, error) {
	return h.inUse().Hash(ctx, w)
}

func TestWrapperMayFallBackOnErrMemory(t *testing.T) {
	withChain(t, bare, 1, func(c *chain) {
		second := conformance.Open(c.T, c.family, powhash.Config{})
		defer second.Close()
		c.Verifier = powhash.NewVerifier(&fallback{Hasher: c.hasher, second: second})
		c.is(c.SetHeights(c.Context(), 99, 100), nil)
		c.verify(99, nil)
		c.verify(100, nil)
	})
}

// The first Follow is held up until a later SetHeights is under way, with memory for only one epoch.
func TestOvertakenWindowStrandsNoShare(t *testing.T) {
	withChain(t, func(h powhash.Hasher) powhash.Hasher { return lingering{h} }, 1, func(c *chain) {
		var calls sync.WaitGroup
		calls.Go(func() {
			c.is(c.Follow(0, 0), nil)
			_, _ = c.Verify(c.Context(), toy.Share(1, 0, easiest)) // the bubble panics if it waits for ever
		})
		synctest.Wait()
		c.is(c.SetHeights(c.Context(), 100, 100), nil)
		calls.Wait()
		c.verify(100, nil)
	})
}

// A lingering Hasher is slow to return from preparing height 0.
type lingering struct{ powhash.Hasher }

func (h lingering) Prepare(ctx context.Context, lo, hi uint64) error {
	err := h.Hasher.Prepare(ctx, lo, hi)
	if lo == 0 {
		time.Sleep(kernelTime)
	}
	return err
}

// SetHeights is still in the Prepare that falls back after ErrMemory when Follow begins.
func TestLastToBeginWinsOverAFallback(t *testing.T) {
	withChain(t, bare, 1, func(c *chain) {
		second := conformance.Open(c.T, c.family, powhash.Config{})
		defer second.Close()
		c.Verifier = powhash.NewVerifier(&fallback{Hasher: c.hasher, second: second})
		var calls sync.WaitGroup
		calls.Go(func() { c.is(c.SetHeights(c.Context(), 99, 100), nil) })
		synctest.Wait()
		c.is(c.Follow(500, 500), nil)
		calls.Wait()
		c.verify(500, nil)
		c.verify(99, powhash.ErrHeight)
	})
}
