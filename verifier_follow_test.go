//go:build go1.25

package powhash_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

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
			time.Sleep(2 * kernelTime) // so that an epoch outlasts a build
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
	withChain(t, asThirdParty, 2, test)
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
	withChain(t, asThirdParty, 3, test)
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

func TestMemoryForOneEpoch(t *testing.T) {
	bareAndWrapped(t, 1, func(c *chain) {
		var calls sync.WaitGroup
		c.is(c.SetHeights(c.Context(), 99, 99), nil)
		c.crowd(&calls, 99)
		c.is(c.SetHeights(c.Context(), 100, 100), nil)

		// The height crosses the epoch boundary back and forth, before any of the builds can start.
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
	bareAndWrapped(t, 1, func(c *chain) {
		var calls sync.WaitGroup
		c.is(c.SetHeights(c.Context(), 99, 99), nil)
		c.family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(buildTime); return nil }
		c.crowd(&calls, 99)
		c.is(c.Follow(100, 100), nil)
		time.Sleep(2 * buildTime)
		c.crowd(&calls, 100)
		calls.Wait()
		c.built(0, 1)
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
	withChain(t, asThirdParty, 5, test)
}

func TestSharesWithDeadlinesDoNotRestartTheFirstBuild(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		start := time.Now()
		c.is(c.Follow(7, 7), nil)
		if took := time.Since(start); took > 0 {
			c.Errorf("Follow took %v", took)
		}
		for range 16 {
			if verifyAt(c.Verifier, 7, buildTime/8) == nil {
				break
			}
		}
		if took := time.Since(start); took > buildTime+2*kernelTime {
			c.Errorf("the first verdict took %v", took)
		}
		c.built(0, 1)
	})
}

func TestFirstFollowIsBounded(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		c.is(c.Follow(0, 1000), powhash.ErrMemory)
		c.verify(0, powhash.ErrHeight)
		c.built()
	})
}

func TestStepBackOverAnEdgeBuildsNothing(t *testing.T) {
	bareAndWrapped(t, 5, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 99, 99), nil)
		for _, height := range []uint64{100, 101, 99, 100} {
			time.Sleep(2 * buildTime)
			c.is(c.Follow(height, height), nil)
			if took := c.verify(height, nil); took > kernelTime {
				c.Errorf("height %d took %v", height, took)
			}
		}
		c.built(0, 1, 2)
	})
}

func TestEpochAfterTheWindowsEndIsBuiltAhead(t *testing.T) {
	bareAndWrapped(t, 5, func(c *chain) {
		c.is(c.Follow(50, 150), nil)
		time.Sleep(4 * buildTime)
		c.built(0, 1, 2)
	})
}

func TestReadyEpochIsServedWhileTheWindowWaitsForMemory(t *testing.T) {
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

func TestNextEpochIsBuiltOnceThereIsMemory(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 99, 100), nil)
		var calls sync.WaitGroup
		c.crowd(&calls, 99)
		c.is(c.Follow(100, 100), nil)
		calls.Wait()
		c.is(c.SetHeights(c.Context(), 101, 101), nil)
		c.is(c.SetHeights(c.Context(), 102, 102), nil)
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
		if diff := cmp.Diff(powhash.Stats{Accepted: 2, Errors: 2}, c.Stats()); diff != "" {
			c.Errorf("Stats (-want +got):\n%s", diff)
		}
		if out[3].Verdict != powhash.Accepted {
			c.Errorf("the last share is %v", out[3].Verdict)
		}
	})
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
		c.verify(100, powhash.ErrHeight)
		time.Sleep(buildTime)
		c.is(c.SetHeights(c.Context(), 100, 100), nil)
		c.built(0, 1)
	})
}

// With memory for one epoch, the window has moved before the caller gives up.
func TestWindowThatHasMovedIsPreparedAnyway(t *testing.T) {
	bareAndWrapped(t, 1, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 0, 0), nil)
		var calls sync.WaitGroup
		c.crowd(&calls, 0)
		ctx, cancel := context.WithTimeout(c.Context(), kernelTime)
		defer cancel()
		c.is(c.SetHeights(ctx, 100, 100), context.DeadlineExceeded)

		out := make([]powhash.Outcome, 1)
		c.is(c.VerifyBatch(c.Context(), []powhash.Share{toy.Share(1, 100, easiest)}, out), nil)
		calls.Wait()
		if out[0].Verdict != powhash.Accepted {
			c.Errorf("got %v", out[0].Verdict)
		}
	})
}

func TestCancelledSetHeightsDoesNotStrandAFollow(t *testing.T) {
	bareAndWrapped(t, 1, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 0, 0), nil)
		var calls sync.WaitGroup
		c.crowd(&calls, 0)
		c.is(c.Follow(100, 100), nil)
		ctx, cancel := context.WithTimeout(c.Context(), kernelTime)
		defer cancel()
		c.is(c.SetHeights(ctx, 101, 101), context.DeadlineExceeded)
		calls.Wait()
		time.Sleep(2 * buildTime)
		c.verify(100, nil)
	})
}

func TestWindowIsPreparedAfterAFailedBuild(t *testing.T) {
	bareAndWrapped(t, 2, func(c *chain) {
		c.is(c.SetHeights(c.Context(), 0, 100), nil)
		_ = c.failNextBuild()
		c.is(c.Follow(500, 600), nil)
		time.Sleep(4 * buildTime)
		for _, height := range []uint64{500, 600, 500} {
			if took := c.verify(height, nil); took > kernelTime {
				c.Errorf("height %d took %v", height, took)
			}
		}
	})
}

// Windows move at random, with too little memory. No admitted share may be lost.
func TestRandomMoves(t *testing.T) {
	for spare := range int64(3) {
		bareAndWrapped(t, 2+spare, func(c *chain) {
			random := rand.New(rand.NewPCG(14, uint64(spare)))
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
