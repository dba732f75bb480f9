//go:build go1.25

package epoch

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/powhash/powhash/internal/link"
)

const (
	epochLength = 100
	datasetSize = 100 // A cache's size is 1.
	buildTime   = time.Second
	fillSteps   = 60 // Each step takes a second.
)

// A fake is a Store and its Source, in simulated time. Freeing a cache or a dataset takes a little while.
type fake struct {
	*testing.T
	*Store
	end         context.CancelFunc
	datasetSize int64

	mu               sync.Mutex
	caches, datasets map[uint64]int // These hold the epochs that are allocated.
	bytes, peak      int64
	processLimit     int64
	started          []uint64
	steps            map[uint64]int // steps counts the steps of dataset fills, by epoch.
	failure, mapErr  error
	background       []error
}

type fakeSource struct{ *fake }

type fakeData struct {
	*fake
	number uint64
	size   int64
	live   map[uint64]int
	filled int // guarded by the fake's lock
}

// withStore runs a test with light caches only.
func withStore(t *testing.T, caches int64, test func(*fake)) {
	withLimit(t, Limit{Bytes: caches}, 0, test)
}

// withDatasets runs a test with memory for ten caches and so many datasets.
func withDatasets(t *testing.T, datasets int64, test func(*fake)) {
	withLimit(t, Limit{Bytes: 10 + (datasets-1)*datasetSize, PlusDataset: true}, datasetSize, test)
}

func withLimit(t *testing.T, limit Limit, datasetSize int64, test func(*fake)) {
	synctest.Test(t, func(t *testing.T) {
		life, end := context.WithCancel(t.Context())
		f := &fake{T: t, end: end, datasetSize: datasetSize, caches: map[uint64]int{}, datasets: map[uint64]int{}, steps: map[uint64]int{}}
		f.processLimit = math.MaxInt64
		limit.Available = func() (left int64) {
			f.locked(func() { left = max(f.processLimit-f.bytes, 0) })
			return left
		}
		f.Store = NewStore(life, "fake", limit, fakeSource{f}, func(err error) {
			f.locked(func() { f.background = append(f.background, err) })
		})
		test(f)
		end()
		f.Close()
		if f.bytes != 0 || f.Allocated() != 0 || f.peak > limit.Bytes+limit.exempt(cost{largestDataset: datasetSize}) {
			t.Errorf("Close left %d bytes, it counts %d, and %d were held at once", f.bytes, f.Allocated(), f.peak)
		}
	})
}

func (f *fake) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (fakeSource) EpochAt(height uint64) (_, _ uint64, _ error) {
	return height / epochLength, height + min(epochLength-1-height%epochLength, math.MaxUint64-height), nil
}

func (s fakeSource) Sizes(uint64) (_, _ int64) { return 1, s.datasetSize }

func (fakeSource) IsShared(uint64) bool { return false }

func (f *fake) allocate(live map[uint64]int, number uint64, size int64) *fakeData {
	f.locked(func() {
		live[number]++
		f.bytes += size
		f.peak = max(f.peak, f.bytes)
	})
	return &fakeData{fake: f, number: number, size: size, live: live}
}

func (s fakeSource) Build(ctx context.Context, number uint64) (_ Data, err error) {
	s.locked(func() { s.started, err = append(s.started, number), s.failure })
	d := s.allocate(s.caches, number, 1)
	select {
	case <-time.After(buildTime):
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		d.Free()
		return nil, err
	}
	return d, nil
}

func (s fakeSource) NewDataset(cache Data) (_ Dataset, err error) {
	if s.locked(func() { err = s.mapErr }); err != nil {
		return nil, err
	}
	return s.allocate(s.datasets, cache.(*fakeData).number, s.datasetSize), nil
}

func (d *fakeData) progress() (steps int) {
	d.locked(func() { steps = d.filled })
	return steps
}

func (d *fakeData) Fill(ctx context.Context) error {
	for d.progress() < fillSteps {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return ctx.Err()
		}
		d.locked(func() {
			d.filled++
			d.steps[d.number]++
			if d.caches[d.number] == 0 {
				d.Errorf("the dataset of epoch %d fills without its cache", d.number)
			}
		})
	}
	return nil
}

func (d *fakeData) Free() {
	time.Sleep(time.Millisecond)
	d.locked(func() {
		d.bytes -= d.size
		if d.live[d.number]--; d.live[d.number] == 0 {
			delete(d.live, d.number)
		}
	})
}

func dataOf(l Lease) *fakeData { return l.Data().(*fakeData) }

func (f *fake) lease(height uint64) Lease {
	f.Helper()
	l, err := f.ForHash(f.Context(), height)
	if err != nil || dataOf(l).number != height/epochLength {
		f.Fatalf("at height %d: %v", height, err)
	}
	return l
}

// hash returns how much of the dataset was filled when the hash ran.
func (f *fake) hash(height uint64) (filled int) {
	f.Helper()
	l := f.lease(height)
	defer l.Release()
	return dataOf(l).progress()
}

func (f *fake) within(d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(f.Context(), d)
	f.Cleanup(cancel)
	return ctx
}

func span(lo, hi uint64) link.Span { return link.Span{Lo: lo, Hi: hi} }

func (f *fake) prepare(lo, hi uint64) error { return f.Prepare(f.Context(), span(lo, hi)) }

func (f *fake) is(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Errorf("got %v, want %v", err, want)
	}
}

func (f *fake) has(what string, live map[uint64]int, want []uint64) {
	f.Helper()
	time.Sleep(10 * time.Millisecond)
	f.mu.Lock()
	defer f.mu.Unlock()
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(live)), cmpopts.EquateEmpty()); diff != "" {
		f.Errorf("the %s held (-want +got):\n%s", what, diff)
	}
}

func (f *fake) holds(want ...uint64) {
	f.Helper()
	f.has("caches", f.caches, want)
}

func (f *fake) holdsDatasets(want ...uint64) {
	f.Helper()
	f.has("datasets", f.datasets, want)
}

func (f *fake) built(want ...uint64) {
	f.Helper()
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	if diff := cmp.Diff(want, f.started, cmpopts.EquateEmpty()); diff != "" {
		f.Errorf("the epochs built (-want +got):\n%s", diff)
	}
}

func (f *fake) filled(number uint64, want int) {
	f.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.steps[number] != want {
		f.Errorf("it did %d steps of epoch %d's dataset, want %d", f.steps[number], number, want)
	}
}

func (f *fake) takes(want time.Duration, do func()) {
	f.Helper()
	start := time.Now()
	do()
	if took := time.Since(start); took < want || took > want+10*time.Millisecond {
		f.Errorf("it took %v, want %v", took, want)
	}
}
