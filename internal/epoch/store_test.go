//go:build go1.25

package epoch

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/powhash/powhash"
)

func TestKeepsThreeSparesBesideThePrepared(t *testing.T) {
	withStore(t, 10, func(f *fake) {
		f.is(f.prepare(100, 200), nil)
		f.built(1, 2, 3)
		for _, height := range []uint64{500, 600, 700, 500, 800, 700, 200} {
			f.hash(height)
		}
		f.holds(1, 2, 3, 5, 7, 8)
		f.built(1, 2, 3, 5, 6, 7, 8)
		for _, height := range []uint64{100, 500} {
			if n := testing.AllocsPerRun(10, func() { l, _ := f.ForHash(f.Context(), height); l.Release() }); n > 0 {
				f.Errorf("a lease at %d allocates %v times", height, n)
			}
		}
	})
}

// Pools that add Zilliqa go to a low epoch and back all day, and a chain may step back over an edge.
func TestReturnToAnEpochBuildsNothing(t *testing.T) {
	for low, want := range map[uint64][]uint64{0: {9, 10, 0, 1}, 899: {9, 10, 8}} {
		withStore(t, 10, func(f *fake) {
			for range 3 {
				for _, height := range []uint64{900, low} {
					f.is(f.prepare(height, height), nil)
					f.hash(height)
					time.Sleep(2 * buildTime)
				}
			}
			f.built(want...)
		})
	}
}

func TestNextCacheFollowsTheEndOfTheRange(t *testing.T) {
	withStore(t, 10, func(f *fake) {
		f.is(f.prepare(199, 200), nil)
		time.Sleep(buildTime)
		f.takes(0, func() { f.hash(300) })
		f.built(1, 2, 3)
	})
}

func TestHashesAloneStallOnlyAtTheFirstEpoch(t *testing.T) {
	for _, caches := range []int64{2, 10} {
		withStore(t, caches, func(f *fake) {
			f.hash(74)
			f.built(0)
			for height := uint64(75); height < 550; height++ {
				f.takes(0, func() { f.hash(height) })
				time.Sleep(buildTime / 10)
			}
			f.built(0, 1, 2, 3, 4, 5)
		})
	}
}

func TestTwoCallersEachGetTheirNextCache(t *testing.T) {
	withStore(t, 10, func(f *fake) {
		f.hash(0)
		f.hash(1000)
		for height := range uint64(250) {
			f.takes(0, func() { f.hash(height) })
			f.takes(0, func() { f.hash(1000 + height) })
			time.Sleep(buildTime / 10)
		}
	})
}

func TestOnlyTwoCachesStayAhead(t *testing.T) {
	withStore(t, 10, func(f *fake) {
		for _, height := range []uint64{199, 499, 799} {
			f.hash(height)
		}
		f.holds(1, 4, 5, 7, 8)
	})
}

// Each caller is in its epoch's last quarter, and there is no memory for a next cache.
func TestBuildingAheadDoesNotChurn(t *testing.T) {
	withStore(t, 3, func(f *fake) {
		visit := func() {
			for _, height := range []uint64{199, 499, 799} {
				f.hash(height)
				time.Sleep(2 * buildTime)
			}
		}
		visit()
		visit()
		f.takes(6*buildTime, visit)
		f.holds(1, 4, 7)
	})
}

func TestNextCacheGivesUpItsMemory(t *testing.T) {
	withStore(t, 2, func(f *fake) {
		f.is(f.prepare(100, 100), nil)
		f.holds(1, 2)
		f.hash(700)
		f.holds(1, 7)
		f.is(f.prepare(400, 500), nil)
		f.holds(4, 5)
	})
}

// The range that Prepare has just left may still have shares to hash.
func TestNextCacheWaitsForTheNextPrepare(t *testing.T) {
	withStore(t, 2, func(f *fake) {
		f.is(f.prepare(199, 199), nil)
		f.is(f.prepare(200, 200), nil)
		f.holds(1, 2)
		f.is(f.prepare(201, 201), nil)
		f.holds(2, 3)
	})
}

func TestLastRangeIsServedDuringABuild(t *testing.T) {
	withStore(t, 2, func(f *fake) {
		f.is(f.prepare(100, 100), nil)
		var moving sync.WaitGroup
		moving.Go(func() { f.is(f.prepare(500, 500), nil) })
		f.holds(1, 5)
		f.takes(0, func() { f.hash(100) })
		moving.Wait()
	})
}

func TestEvictionWaitsForHashesButNotForSearches(t *testing.T) {
	withStore(t, 1, func(f *fake) {
		for _, evict := range []func(){func() { f.hash(100) }, func() { f.is(f.prepare(100, 100), nil) }} {
			hash := f.lease(0)
			time.AfterFunc(time.Minute, hash.Release)
			f.takes(time.Minute+buildTime, evict)
		}
		_, err := f.ForHash(f.Context(), 0)
		f.is(err, powhash.ErrMemory)

		search, err := f.ForSearch(f.Context(), 100)
		f.is(err, nil)
		f.is(f.prepare(0, 0), powhash.ErrMemory)
		if f.Fits(span(0, 0)) || !f.Fits(span(100, 100), span(150, 199)) {
			f.Error("Fits misjudges a running search")
		}
		search.Release()
		if !f.Fits(span(0, 0)) || f.Fits(span(0, 0), span(100, 100)) || f.Fits(span(0, math.MaxUint64)) {
			f.Error("Fits misjudges the memory")
		}
		f.built(0, 1, 0, 1)
	})
}

func TestProcessLimitIsReadAtEachBuild(t *testing.T) {
	withStore(t, 10, func(f *fake) {
		limit := func(caches int64) { f.locked(func() { f.processLimit = caches }) }
		limit(0)
		_, err := f.ForHash(f.Context(), 100)
		f.is(err, powhash.ErrMemory)

		limit(10)
		f.hash(100)
		f.hash(200)
		limit(0)
		f.takes(0, func() { f.hash(100) })

		limit(2)
		f.hash(300)
		f.holds(1, 3)
	})
}

func TestBuildOutlastsItsCallers(t *testing.T) {
	withStore(t, 5, func(f *fake) {
		tryBriefly := func(height uint64) error {
			l, err := f.ForHash(f.within(buildTime*3/10), height)
			l.Release()
			return err
		}
		f.is(tryBriefly(100), context.DeadlineExceeded)
		f.is(tryBriefly(200), context.DeadlineExceeded)
		f.holds(1) // only the older build goes on
		f.is(tryBriefly(100), context.DeadlineExceeded)
		f.is(tryBriefly(100), nil)

		f.is(f.Prepare(f.within(buildTime/2), span(300, 300)), context.DeadlineExceeded)
		f.takes(buildTime/2, func() { f.hash(300) })

		time.AfterFunc(buildTime/2, f.end)
		_, err := f.ForHash(f.Context(), 400)
		f.is(err, context.Canceled)
		f.built(1, 2, 3, 4)
	})
}

func TestFailures(t *testing.T) {
	withStore(t, 3, func(f *fake) {
		noLuck := errors.New("no luck")
		f.is(f.prepare(100, 100), nil)
		time.Sleep(2 * buildTime)
		f.locked(func() { f.failure = noLuck })
		f.is(f.prepare(500, 500), noLuck)
		f.holds(1, 2)
		if len(f.background) > 0 {
			f.Errorf("a failure that a call got was reported again: %v", f.background)
		}

		f.hash(299)
		time.Sleep(2 * buildTime)
		f.locked(func() {
			f.failure = nil
			f.is(errors.Join(f.background...), noLuck)
		})
		f.hash(300)
	})
}

// The fake checks that the limit always held, and that nothing is left.
func TestRandomCalls(t *testing.T) {
	for seed := range uint64(6) {
		withLimit(t, Limit{Bytes: 3 + int64(seed/2)*datasetSize}, datasetSize*int64(min(seed/2, 1)), func(f *fake) {
			random := rand.New(rand.NewPCG(seed, 23))
			var calls sync.WaitGroup
			for range 300 {
				height, kind := random.Uint64N(6*epochLength), random.IntN(8)
				ctx := f.within(time.Duration(random.Int64N(int64(100 * time.Second))))
				calls.Go(func() { f.callAtRandom(ctx, kind, height) })
				time.Sleep(time.Duration(random.Int64N(int64(10 * time.Second))))
			}
			calls.Wait()
			synctest.Wait()
		})
	}
}

func (f *fake) callAtRandom(ctx context.Context, kind int, height uint64) {
	var l Lease
	var err error
	switch kind {
	case 0:
		err = f.Prepare(ctx, span(height, height+20))
	case 1:
		if l, err = f.ForSearch(ctx, height); err == nil && f.datasetSize > 0 && dataOf(l).progress() < fillSteps {
			f.Error("a search got a dataset that is not full")
		}
	default:
		l, err = f.ForHash(ctx, height)
	}
	if err != nil && !errors.Is(err, powhash.ErrMemory) && !errors.Is(err, context.DeadlineExceeded) {
		f.Error(err)
	}
	if l.Data() != nil {
		time.Sleep(time.Second)
		f.locked(func() {
			if d := dataOf(l); d.number != height/epochLength || d.live[d.number] == 0 {
				f.Errorf("at height %d the data is of epoch %d, or was freed under the call", height, d.number)
			}
		})
	}
	l.Release()
}
