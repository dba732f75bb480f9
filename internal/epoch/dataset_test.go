//go:build go1.25

package epoch

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/powhash/powhash"
)

const (
	fillTime = fillSteps * time.Second
	moment   = time.Second / 2 // keeps a test's steps apart from the fill's
)

func (f *fake) finds(height uint64, want int) {
	f.Helper()
	if got := f.hash(height); got != want {
		f.Errorf("a hash at %d found %d steps of a dataset, want %d", height, got, want)
	}
}

func (f *fake) search(ctx context.Context, height uint64) error {
	l, err := f.ForSearch(ctx, height)
	l.Release()
	return err
}

func TestHashesTakeTheDatasetAsItFills(t *testing.T) {
	withDatasets(t, 1, func(f *fake) {
		f.takes(buildTime, func() { f.finds(0, 0) })
		time.Sleep(20*time.Second + moment)
		f.takes(0, func() { f.finds(0, 20) })
		f.takes(40*time.Second-moment, func() { f.is(f.search(f.Context(), 0), nil) })
		f.finds(0, fillSteps)
	})
}

func TestFillPausesAndResumesFromItsMark(t *testing.T) {
	withDatasets(t, 1, func(f *fake) {
		f.is(f.Prepare(f.within(buildTime+10*time.Second+moment), span(500, 500)), context.DeadlineExceeded)
		time.Sleep(fillTime)
		f.filled(5, 10)

		f.is(f.search(f.within(10*time.Second+moment), 500), context.DeadlineExceeded)
		time.Sleep(fillTime)
		f.filled(5, 20)

		// It goes on while its epoch is the latest that was hashed.
		f.finds(500, 20)
		time.Sleep(9*time.Second + moment)
		f.finds(0, 0)
		time.Sleep(fillTime)
		f.filled(5, 30)

		f.takes(30*time.Second, func() { f.is(f.prepare(500, 500), nil) })
		f.filled(5, fillSteps)
	})
}

func TestPreparedEpochFillsWithoutCalls(t *testing.T) {
	withDatasets(t, 2, func(f *fake) {
		search, _ := f.ForSearch(f.Context(), 500)
		f.is(f.prepare(99, 100), nil)
		f.holdsDatasets(0, 5)
		search.Release()
		f.finds(100, 0)
		f.finds(99, fillSteps)
		time.Sleep(fillTime + moment)
		f.filled(1, fillSteps)
	})
}

func TestEdgeWithMemoryForOneDataset(t *testing.T) {
	withDatasets(t, 1, func(f *fake) {
		var moving sync.WaitGroup
		moving.Go(func() { f.is(f.prepare(98, 99), nil) })
		time.Sleep(2*buildTime + moment)
		f.takes(0, func() { f.finds(100, 0) }) // the next cache did not wait for the fill
		moving.Wait()

		f.takes(0, func() { f.is(f.prepare(99, 100), nil) })
		f.finds(100, 0)
		f.finds(99, fillSteps)
		if !f.Fits(span(99, 100), span(98, 99)) || f.Fits(span(100, 101), span(99, 100)) {
			f.Error("Fits misjudges the datasets")
		}

		moving.Go(func() { f.is(f.prepare(100, 101), nil) })
		time.Sleep(5*time.Second + moment)
		f.takes(0, func() { f.finds(99, 0) })
		f.takes(0, func() { f.finds(100, 5) })
		moving.Wait()
		f.holdsDatasets(1)
		f.filled(0, fillSteps)
		f.filled(1, fillSteps)
	})
}

func TestPrepareAddsLaterDatasetsAsTheyFit(t *testing.T) {
	withDatasets(t, 2, func(f *fake) {
		f.takes(3*buildTime+2*fillTime, func() { f.is(f.prepare(0, 200), nil) })
		f.holdsDatasets(0, 1)
		f.finds(200, 0)
		f.holdsDatasets(0, 1)
		if got := f.Allocated(); got != 4+2*datasetSize {
			f.Errorf("four caches and two datasets count as %d bytes", got)
		}
	})
}

// A miner prepares the heights to come while it searches, and then searches those.
func TestEveryPreparedEpochCanBeSearched(t *testing.T) {
	withDatasets(t, 1, func(f *fake) {
		search, err := f.ForSearch(f.Context(), 97)
		f.is(err, nil)
		f.is(f.prepare(97, 102), nil)
		f.is(f.search(f.Context(), 100), powhash.ErrMemory)
		search.Release()
		f.is(f.search(f.Context(), 100), nil)
		f.is(f.search(f.Context(), 200), powhash.ErrMemory)
		f.holdsDatasets(1)
	})
}

func TestDatasetFollowsHashes(t *testing.T) {
	withDatasets(t, 2, func(f *fake) {
		f.hash(100)
		f.hash(900)
		f.holdsDatasets(9)
		for range staleAfter / 2 {
			f.hash(100)
		}
		f.holdsDatasets(9)
		for range staleAfter / 2 {
			f.hash(100)
		}
		f.holdsDatasets(1)
	})
}

// The first cache is evicted while its caller still waits for the build.
func TestEvictedCacheStartsNoDataset(t *testing.T) {
	withLimit(t, Limit{Bytes: 1, PlusDataset: true}, datasetSize, func(f *fake) {
		var calls sync.WaitGroup
		calls.Go(func() { f.hash(100) })
		time.Sleep(moment)
		f.takes(2*buildTime-moment, func() { f.hash(0) })
		calls.Wait()
		f.holdsDatasets(0)
	})
}

func TestDatasetThatCannotBeMapped(t *testing.T) {
	withDatasets(t, 1, func(f *fake) {
		f.mapErr = errors.New("no luck")
		f.is(f.prepare(0, 0), f.mapErr)
		for range 3 {
			f.finds(0, 0)
			time.Sleep(moment)
		}
		f.locked(func() {
			if len(f.background) != 1 || !errors.Is(f.background[0], f.mapErr) {
				f.Errorf("it reported %v", f.background)
			}
			f.mapErr = nil
		})
		f.is(f.search(f.Context(), 0), nil)
	})
}

func TestDatasetThatCanNeverFitIsRefused(t *testing.T) {
	withLimit(t, Limit{Bytes: datasetSize}, datasetSize, func(f *fake) {
		_, err := f.ForHash(f.Context(), 0)
		f.is(err, powhash.ErrMemory)
		f.is(f.prepare(0, 0), powhash.ErrMemory)
		f.built()
	})
}
