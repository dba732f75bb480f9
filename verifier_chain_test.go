//go:build go1.25

package powhash_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
)

// This file has the chain on which verifier_follow_test.go runs its tests, in simulated time.

const buildTime = time.Second

// A chain is a Verifier whose builds take buildTime, and whose kernels take kernelTime.
type chain struct {
	*testing.T
	*powhash.Verifier
	family *toy.Family
	hasher powhash.Hasher

	mu      sync.Mutex
	started []uint64
	failure error
}

type wrapping func(powhash.Hasher) powhash.Hasher

// A thirdParty Hasher has an Info of its own, which does not tell the Verifier how many epochs fit in memory.
type thirdParty struct{ powhash.Hasher }

func (h thirdParty) Info() powhash.Info {
	inner := h.Hasher.Info()
	return powhash.Info{Algorithm: inner.Algorithm, Threads: inner.Threads, Lanes: inner.Lanes}
}

// A slowWrapper takes a while before it passes on a Prepare.
type slowWrapper struct{ powhash.Hasher }

const wrapperTime = buildTime / 10

func (h slowWrapper) Prepare(ctx context.Context, lo, hi uint64) error {
	time.Sleep(wrapperTime)
	return h.Hasher.Prepare(ctx, lo, hi)
}

func bare(h powhash.Hasher) powhash.Hasher         { return h }
func asThirdParty(h powhash.Hasher) powhash.Hasher { return thirdParty{h} }

// withChain runs a test with memory for so many light caches.
func withChain(t *testing.T, wrap wrapping, caches int64, test func(*chain)) {
	synctest.Test(t, func(t *testing.T) {
		c := &chain{T: t, family: toy.New()}
		c.hasher = conformance.Open(t, c.family, powhash.Config{Threads: 1, MaxMemory: 8*toy.LaneScratch + caches*toy.EpochSize})
		c.family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(kernelTime); return nil }
		c.family.Building = c.build
		c.Verifier = powhash.NewVerifier(wrap(c.hasher))
		test(c)
		c.hasher.Close()
		time.Sleep(time.Minute) // for a slow wrapper's last Prepare
		if held := c.family.Held.Load() + c.family.Datasets.Load(); held != 0 {
			t.Errorf("%d caches and datasets are held after Close", held)
		}
	})
}

// bareAndWrapped also runs a test behind a slow wrapper, which must change nothing.
func bareAndWrapped(t *testing.T, caches int64, test func(*chain)) {
	t.Run("bare", func(t *testing.T) { withChain(t, bare, caches, test) })
	t.Run("wrapped", func(t *testing.T) {
		withChain(t, func(h powhash.Hasher) powhash.Hasher { return slowWrapper{h} }, caches, test)
	})
}

func (c *chain) build(ctx context.Context, number uint64) error {
	c.mu.Lock()
	c.started = append(c.started, number)
	err := c.failure
	c.failure = nil
	c.mu.Unlock()
	select {
	case <-time.After(buildTime):
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *chain) failNextBuild() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failure = errors.New("no luck")
	return c.failure
}

func (c *chain) is(err, want error) {
	c.Helper()
	if !errors.Is(err, want) {
		c.Errorf("got %v, want %v", err, want)
	}
}

func (c *chain) built(want ...uint64) {
	c.Helper()
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	if diff := cmp.Diff(want, c.started, cmpopts.EquateEmpty()); diff != "" {
		c.Errorf("the epochs built (-want +got):\n%s", diff)
	}
}

// verify checks the error of an honest share, and returns how long it took.
func (c *chain) verify(height uint64, want error) time.Duration {
	c.Helper()
	start := time.Now()
	got, err := c.Verify(c.Context(), toy.Share(1, height, easiest))
	if !errors.Is(err, want) || (got.Verdict == powhash.Accepted) != (want == nil) {
		c.Errorf("at height %d: %v, %v; want %v", height, got.Verdict, err, want)
	}
	return time.Since(start)
}

// steadyShares sends shares at the tip's height, each with a deadline, until stop is called.
// All must be accepted.
func (c *chain) steadyShares(tip *atomic.Uint64, deadline time.Duration) (stop func()) {
	var stopped atomic.Bool
	var calls sync.WaitGroup
	calls.Go(func() {
		for ; !stopped.Load(); time.Sleep(kernelTime / 2) {
			calls.Go(func() {
				ctx, cancel := context.WithTimeout(c.Context(), deadline)
				defer cancel()
				height := tip.Load()
				if got, err := c.Verify(ctx, toy.Share(1, height, easiest)); got.Verdict != powhash.Accepted {
					c.Errorf("at height %d: %v, %v", height, got.Verdict, err)
				}
			})
		}
	})
	return func() {
		stopped.Store(true)
		calls.Wait()
	}
}

// crowd starts 200 shares, which must all be accepted, and lets them be admitted.
func (c *chain) crowd(calls *sync.WaitGroup, height uint64) {
	for range 200 {
		calls.Go(func() { c.verify(height, nil) })
	}
	synctest.Wait()
}
