//go:build go1.25

package powhash_test

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
)

func TestFollowStallsOnlyAtTheFirstEpoch(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		for height := range uint64(5 * toy.EpochLength) {
			start := time.Now()
			c.is(c.Follow(height, height), nil)
			c.verify(height, nil)
			if took := time.Since(start); took > kernelTime && height > 0 {
				c.Fatalf("height %d took %v", height, took)
			}
			time.Sleep(kernelTime) // so that an epoch outlasts a build
		}
		c.built(0, 1, 2, 3, 4, 5)
	})
}

func TestWaitingSharesHoldUpNoOthers(t *testing.T) {
	test := func(c *chain) {
		c.is(c.SetHeights(c.Context(), 90, 99), nil)
		c.is(c.Follow(95, 104), nil)
		var calls sync.WaitGroup
		c.crowd(&calls, 100)
		if took := c.verify(99, nil); took > kernelTime || c.Stats().Queued != 200 {
			c.Errorf("a share whose epoch is ready took %v, with %d queued", took, c.Stats().Queued)
		}
		c.verify(94, powhash.ErrHeight)

		ctx, cancel := context.WithTimeout(c.Context(), buildTime/2)
		defer cancel()
		if _, err := c.Verify(ctx, toy.Share(1, 100, easiest)); err != context.DeadlineExceeded { //nolint:errorlint // ErrBusy would match too
			c.Errorf("a deadline during the build gave %v", err)
		}
		calls.Wait()
	}
	bareAndWrapped(t, 2, test)
	withChain(t, func(h powhash.Hasher) powhash.Hasher { return dropping{h} }, 2, test)
}

func TestFailedBuildIsTriedAgain(t *testing.T) {
	test := func(c *chain) {
		c.is(c.Follow(0, 0), nil)
		c.verify(0, nil)
		time.Sleep(2 * buildTime)
		failure := c.failNextBuild()
		c.is(c.Follow(500, 500), nil)
		c.verify(500, failure)
		c.verify(500, nil)
	}
	bareAndWrapped(t, 3, test)
	withChain(t, func(h powhash.Hasher) powhash.Hasher { return dropping{h} }, 3, test)
}

func TestRangeThatNeverFitsKeepsTheWindow(t *testing.T) {
	bareAndWrapped(t, 1, func(c *chain) {
		c.is(c.Follow(0, 9), nil)
		c.is(c.Follow(99, 100), powhash.ErrMemory)
		c.is(c.SetHeights(c.Context(), 99, 100), powhash.ErrMemory)
		c.is(c.Follow(0, math.MaxUint64), powhash.ErrHeight)
		c.is(c.Follow(2, 1), powhash.ErrHeight)
		c.verify(0, nil)
		c.built(0)
		c.hasher.Close()
		c.is(c.Follow(0, 9), powhash.ErrClosed)
		c.verify(0, powhash.ErrClosed)
	})
}

func TestRoomForOneEpoch(t *testing.T) {
	bareAndWrapped(t, 1, func(c *chain) {
		var calls sync.WaitGroup
		c.is(c.SetHeights(c.Context(), 99, 99), nil)
		c.crowd(&calls, 99)
		c.is(c.SetHeights(c.Context(), 100, 100), nil)

		// The chain turns back twice, before any of the builds can start.
		for _, height := range []uint64{100, 99, 100} {
			c.is(c.Follow(height, height), nil)
			c.crowd(&calls, height)
		}
		c.verify(99, powhash.ErrHeight)
		calls.Wait()
		c.built(0, 1, 0, 1)
	})
}

func TestAdmittedSharesKeepTheirEpoch(t *testing.T) {
	bareAndWrapped(t, 5, func(c *chain) {
		var calls sync.WaitGroup
		c.is(c.SetHeights(c.Context(), 99, 99), nil)
		c.family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(buildTime); return nil }
		c.crowd(&calls, 99)
		calls.Go(func() { c.is(c.SetHeights(c.Context(), 100, 100), nil) })
		time.Sleep(2 * buildTime)
		c.crowd(&calls, 100)
		calls.Wait()
		c.built(0, 1)
		if held := c.family.Held.Load(); held != 1 {
			c.Errorf("%d epochs are held", held)
		}
	})
}

func TestLastToBeginWins(t *testing.T) {
	test := func(c *chain) {
		var calls sync.WaitGroup
		calls.Go(func() { c.is(c.SetHeights(c.Context(), 100, 100), nil) })
		synctest.Wait()
		c.is(c.Follow(300, 300), nil)
		calls.Wait()
		c.verify(100, powhash.ErrHeight)
		c.verify(300, nil)

		c.is(c.Follow(700, 700), nil)
		c.is(c.SetHeights(c.Context(), 300, 301), nil)
		time.Sleep(5 * buildTime)
		c.verify(700, powhash.ErrHeight)
		c.verify(301, nil)
	}
	bareAndWrapped(t, 5, test)
	withChain(t, func(h powhash.Hasher) powhash.Hasher { return dropping{h} }, 5, test)
}

// A sluggish Hasher takes a while over the Prepare of one range, and allows one call at a time.
type sluggish struct {
	powhash.Hasher
	slowAt uint64
	turn   chan struct{}
}

func (h sluggish) Prepare(ctx context.Context, lo, hi uint64) error {
	h.turn <- struct{}{}
	defer func() { <-h.turn }()
	if lo == h.slowAt {
		time.Sleep(buildTime / 4)
	}
	return cmp.Or(ctx.Err(), h.Hasher.Prepare(ctx, lo, hi))
}

func TestSlowWrapperIsStillThisModules(t *testing.T) {
	wrap := func(h powhash.Hasher) powhash.Hasher { return sluggish{h, 7, make(chan struct{}, 1)} }
	withChain(t, wrap, 2, func(c *chain) {
		c.is(c.Follow(7, 7), nil)
		c.verify(7, nil)
		start := time.Now()
		c.is(c.Follow(7, 8), nil)
		c.is(c.Follow(0, 1000), powhash.ErrMemory)
		if took := time.Since(start); took > 0 {
			c.Errorf("Follow took %v", took)
		}
		time.Sleep(buildTime)
		c.built(0, 1)
	})
}

// A forgetful Hasher passes on no Prepare but the first.
type forgetful struct {
	powhash.Hasher
	called *atomic.Bool
}

func (h forgetful) Prepare(ctx context.Context, lo, hi uint64) error {
	if h.called.Swap(true) {
		return nil
	}
	return h.Hasher.Prepare(ctx, lo, hi)
}

func TestSetHeightsBuildsThroughAnyWrapper(t *testing.T) {
	withChain(t, func(h powhash.Hasher) powhash.Hasher { return forgetful{h, new(atomic.Bool)} }, 1, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 0, 0), nil)
		c.built(0)
	})
}

func TestReadyEpochIsServedWhileTheWindowWaitsForRoom(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 99, 100), nil)
		var calls sync.WaitGroup
		calls.Go(func() {
			shares := slices.Repeat([]powhash.Share{toy.Share(1, 99, easiest)}, 8000)
			c.is(c.VerifyBatch(c.Context(), shares, make([]powhash.Outcome, len(shares))), nil)
		})
		synctest.Wait()
		c.is(c.Follow(100, 200), nil)
		c.is(c.Follow(101, 201), nil)
		if took := c.verify(101, nil); took > 5*kernelTime {
			c.Errorf("it took %v", took)
		}
		calls.Wait()
		c.verify(201, nil)
		c.built(0, 1, 2)
	})
}

func TestNextEpochIsBuiltOnceThereIsRoom(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 99, 100), nil)
		var calls sync.WaitGroup
		c.crowd(&calls, 99)
		c.is(c.Follow(100, 100), nil)
		calls.Wait()
		time.Sleep(kernelTime)
		c.built(0, 1, 2)
	})
}

func TestMoveWaitsForAHashButNotForASearch(t *testing.T) {
	bareAndWrapped(t, 1, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 0, 0), nil)
		var calls sync.WaitGroup
		ctx, cancel := context.WithCancel(c.Context())
		calls.Go(func() {
			job := powhash.Job{Work: toy.Work(0, 0), Target: conformance.Hardest, Count: powhash.AllNonces}
			_, _ = c.hasher.Search(ctx, job, func(powhash.Solution) bool { return true })
		})
		synctest.Wait()
		c.is(c.SetHeights(c.Context(), 100, 100), powhash.ErrMemory)
		c.verify(0, nil)
		cancel()
		calls.Wait()

		calls.Go(func() {
			_, err := c.hasher.Hash(c.Context(), toy.Work(0, 0))
			c.is(err, nil)
		})
		synctest.Wait()
		c.is(c.Follow(100, 100), nil)
		c.verify(100, nil)
		calls.Wait()
	})
}

func TestBatchJudgesReadyEpochsFirst(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 99, 99), nil)
		c.is(c.Follow(99, 100), nil)
		ctx, cancel := context.WithTimeout(c.Context(), buildTime/2)
		defer cancel()
		time.AfterFunc(buildTime/4, func() {
			if queued := c.Stats().Queued; queued != 2 {
				c.Errorf("%d shares are queued", queued)
			}
		})
		late, ready, out := toy.Share(1, 100, easiest), toy.Share(1, 99, easiest), make([]powhash.Outcome, 4)
		c.is(c.VerifyBatch(ctx, []powhash.Share{late, late, ready, ready}, out), context.DeadlineExceeded)
		if got := c.Stats(); got != (powhash.Stats{Accepted: 2, Errors: 2}) || out[3].Verdict != powhash.Accepted {
			c.Errorf("got %+v", got)
		}
	})
}

// The first Follow is held up until a later SetHeights is under way, with room for only one.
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

func TestFrequentMovesDoNotRestartABuild(t *testing.T) {
	bareAndWrapped(t, 1, func(c *chain) {
		for height := range uint64(50) {
			c.is(c.Follow(height, height), nil)
			time.Sleep(buildTime / 20)
		}
		c.built(0)
	})
}

func TestCancelledSetHeightsKeepsTheWindow(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 0, 0), nil)
		ctx, cancel := context.WithTimeout(c.Context(), buildTime/2)
		defer cancel()
		c.is(c.SetHeights(ctx, 100, 100), context.DeadlineExceeded)
		c.verify(0, nil)
		time.Sleep(buildTime)
		if held := c.family.Held.Load(); held != 1 {
			c.Errorf("%d epochs are held", held)
		}
	})
}

// Windows move at random, with too little memory. No admitted share may be lost.
func TestRandomMoves(t *testing.T) {
	for room := range int64(3) {
		bareAndWrapped(t, 2+room, func(c *chain) {
			random := rand.New(rand.NewPCG(14, uint64(room)))
			var calls sync.WaitGroup
			for range 200 {
				lo, pause := random.Uint64N(5*toy.EpochLength), time.Duration(random.Int64N(int64(buildTime)))
				if random.IntN(3) == 0 {
					calls.Go(func() { c.is(c.SetHeights(c.Context(), lo, lo+50), nil) })
				} else {
					c.is(c.Follow(lo, lo+50), nil)
					for offset := range uint64(6) {
						calls.Go(func() { c.verify(lo+10*offset, nil) })
					}
				}
				time.Sleep(pause + 1)
			}
			calls.Wait()
		})
	}
}
