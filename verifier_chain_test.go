//go:build go1.25

package powhash_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
)

// The chain on which verifier_follow_test.go runs its tests, in simulated time.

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

// A deriving Hasher passes on a context derived from Prepare's, and a dropping one does not.
// To a Verifier, the second is a Hasher from elsewhere.
type (
	deriving struct{ powhash.Hasher }
	dropping struct{ powhash.Hasher }
)

func (h deriving) Prepare(ctx context.Context, lo, hi uint64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return h.Hasher.Prepare(ctx, lo, hi)
}

func (h dropping) Prepare(ctx context.Context, lo, hi uint64) error {
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return h.Hasher.Prepare(bare, lo, hi)
}

func withChain(t *testing.T, wrap wrapping, room int64, test func(*chain)) {
	synctest.Test(t, func(t *testing.T) {
		c := &chain{T: t, family: toy.New()}
		c.hasher = conformance.Open(t, c.family, powhash.Config{Threads: 1, MaxMemory: 8*toy.LaneScratch + room*toy.EpochSize})
		c.family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(kernelTime); return nil }
		c.family.Building = c.build
		c.Verifier = powhash.NewVerifier(wrap(c.hasher))
		test(c)
		c.hasher.Close()
		if held := c.family.Held.Load(); held != 0 {
			t.Errorf("%d epochs are held after Close", held)
		}
	})
}

// bareAndWrapped runs a test with room for so many epochs.
func bareAndWrapped(t *testing.T, room int64, test func(*chain)) {
	t.Run("bare", func(t *testing.T) { withChain(t, func(h powhash.Hasher) powhash.Hasher { return h }, room, test) })
	t.Run("wrapped", func(t *testing.T) {
		withChain(t, func(h powhash.Hasher) powhash.Hasher { return deriving{h} }, room, test)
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
	if !slices.Equal(c.started, want) {
		c.Errorf("it built %v, want %v", c.started, want)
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

// crowd starts 200 shares, which must all be accepted, and lets them be admitted.
func (c *chain) crowd(calls *sync.WaitGroup, height uint64) {
	for range 200 {
		calls.Go(func() { c.verify(height, nil) })
	}
	synctest.Wait()
}
