package dag

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/mem"
)

type oneEpoch struct{}

func (oneEpoch) SeedEpoch(uint64) (_, _, _ uint64) { return 0, 0, 1<<64 - 1 }
func (oneEpoch) SizeEpoch(uint64) uint64           { return 0 }
func (oneEpoch) ChainEpoch(uint64) uint64          { return 0 }

// newDataset returns an empty dataset of 32 runs, which calls a function before it writes each.
func newDataset(t *testing.T, threads int, writing func()) epoch.Dataset {
	spec := &Spec{Schedule: oneEpoch{}, Sizes: Sizes{CacheSize: 8 << 10, DatasetSize: 512 << 10}, Parents: 512, EntryItems: 2}
	spec.Arrange = func(dataset []byte, items []Row) {
		writing()
		copy(mem.View[Row](dataset), items)
	}
	config := powhash.Config{Backend: "generic", Threads: threads, FullDataset: true, Progress: func(powhash.Progress) {}}
	source := spec.Source(engine.Setup{Config: config})
	cache, err := source.Build(context.Background(), 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cache.Free)
	d, err := source.NewDataset(cache)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Free)
	return d
}

func TestFillResumesFromItsMark(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var runs atomic.Int64
	var pause context.CancelFunc
	d := newDataset(t, 4, func() {
		if runs.Add(1)%7 == 0 {
			pause()
			time.Sleep(time.Millisecond) // so that later runs finish first
		}
	})
	e := Of(d)
	items := make([]Row, 2*e.Entries.N())
	_ = NewReferenceMixer().Items(context.Background(), e, 0, items)
	want := make([]byte, RowSize*len(items))
	copy(mem.View[Row](want), items)

	// A hash may read whatever is below the mark, at any time.
	filled := make(chan struct{})
	var sawWrong atomic.Bool
	go func() {
		defer close(filled)
		for len(e.Filled()) < len(want) {
			if !bytes.HasPrefix(want, e.Filled()) {
				sawWrong.Store(true)
			}
			runtime.Gosched()
		}
	}()
	pauses := 0
	for err := context.Canceled; errors.Is(err, context.Canceled); pauses++ {
		var ctx context.Context
		ctx, pause = context.WithCancel(context.Background())
		err = d.Fill(ctx)
		pause()
	}
	<-filled
	if sawWrong.Load() || !bytes.Equal(e.Filled(), want) || runs.Load() != 32 || pauses < 3 {
		t.Errorf("a wrong entry was published, or it took %d runs in %d calls", runs.Load(), pauses)
	}
}

// With one core, another goroutine runs only if the fill yields, or at the end of a time slice.
func TestFillYields(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var turns, last, yielded atomic.Int64
	d := newDataset(t, 1, func() {
		if now := turns.Load(); last.Swap(now) != now {
			yielded.Add(1)
		}
		for start := time.Now(); time.Since(start) < time.Millisecond; {
			continue // to sleep would be to yield
		}
	})
	var done atomic.Bool
	defer done.Store(true)
	go func() {
		for ; !done.Load(); runtime.Gosched() {
			turns.Add(1)
		}
	}()
	if err := d.Fill(context.Background()); err != nil || yielded.Load() < 20 {
		t.Errorf("others ran between %d of 32 runs: %v", yielded.Load(), err)
	}
}
