package dag

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/mem"
	"github.com/powhash/powhash/internal/waitgroup"
)

// A run is the entries that a thread fills at a time. It reads runParents rows of the light cache,
// which takes a millisecond or two. A run is always finished, so pausing a fill throws nothing away.
const runParents = 1 << 17

// A dataset is a CPU's full dataset. It is filled in order, and a mark counts the entries that are
// ready. Hashes read the entries below the mark, and compute the others from the light cache.
type dataset struct {
	Epoch
	source   *source
	region   mem.Region
	progress epoch.Progress // its Done is the mark
}

// NewDataset implements [epoch.Source].
func (s *source) NewDataset(cache epoch.Data) (epoch.Dataset, error) {
	light := Of(cache)
	region, err := mem.MapWithinLimit(int64(light.Entries.n) * s.entrySize())
	if err != nil {
		return nil, err
	}
	d := &dataset{source: s, region: region}
	d.Epoch = Epoch{Number: light.Number, Entries: light.Entries, Head: light.Head, spec: light.spec, cache: light.cache, dataset: d}
	d.progress.Total.Store(uint64(light.Entries.n))
	return d, nil
}

// Filled returns the first entries of the full dataset, as many as are ready, in the layout
// that Spec.Arrange wrote. It returns none if the Hasher holds only the light cache.
func (e *Epoch) Filled() []byte {
	if e.dataset == nil {
		return nil
	}
	return e.dataset.region.Bytes[:int64(e.dataset.progress.Done.Load())*e.spec.entrySize()]
}

// Free implements [epoch.Data].
func (d *dataset) Free() { d.region.Free() }

// Fill implements [epoch.Dataset].
func (d *dataset) Fill(ctx context.Context) error {
	f := fill{dataset: d, next: d.progress.Done.Load()}
	f.runs = slices.Repeat([]uint64{noRun}, min(d.source.setup.Threads, runtime.GOMAXPROCS(0)))
	var threads waitgroup.Group
	for thread := range f.runs {
		threads.Go(func() { f.work(ctx, thread) })
	}
	finished := make(chan struct{})
	go func() {
		threads.Wait()
		close(finished)
	}()
	err := d.progress.Watch(ctx, finished, d.source.reporter("dataset", d.Number))
	<-finished
	if err != nil || d.progress.Done.Load() < d.progress.Total.Load() {
		return ctx.Err()
	}
	return nil
}

// A fill hands out runs to threads, and keeps the mark at the first run that is not finished.
type fill struct {
	*dataset

	mu   sync.Mutex
	next uint64   // the first entry that no thread has taken
	runs []uint64 // the first entry of each thread's run
}

const noRun = math.MaxUint64

func (f *fill) work(ctx context.Context, thread int) {
	entryItems := uint64(f.spec.EntryItems)
	length := uint64(max(runParents/f.spec.Parents, MaxItems)) / entryItems
	b, buffer := newBuilder(f.source.setup.Backend), make([]Row, length*entryItems)
	neverStop := yielding(context.Background())
	for {
		if ctx.Err() != nil {
			length = 0
		}
		from, to := f.nextRun(thread, length)
		if from == to {
			return
		}
		items := buffer[:(to-from)*entryItems]
		_ = b.Items(neverStop, &f.Epoch, uint32(from*entryItems), items)
		f.spec.Arrange(f.region.Bytes[int64(from)*f.spec.entrySize():], items)
	}
}

// nextRun records that a thread has finished its run, advances the mark, and returns the
// thread's next run, of at most length entries.
func (f *fill) nextRun(thread int, length uint64) (from, to uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	from, to = f.next, min(f.next+length, f.progress.Total.Load())
	f.next, f.runs[thread] = to, from
	if from == to {
		f.runs[thread] = noRun
	}
	f.progress.Done.Store(min(f.next, slices.Min(f.runs)))
	return from, to
}
