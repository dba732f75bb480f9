package dag

import (
	"context"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cachefile"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/waitgroup"
)

// An Epoch is what one Hasher holds of an epoch's dataset.
type Epoch struct {
	Number  uint64   // of its seed
	Entries Divisor  // the number of entries: a word modulo this chooses an entry
	Head    []uint32 // the words of the first Spec.HeadItems items

	spec         *Spec
	cache        *lightCache
	releaseCache func()
	saving       waitgroup.Group
	dataset      *dataset // nil unless the Hasher uses the full dataset on a CPU
}

// Of returns the Epoch that the engine passes on from [Spec.Source].
func Of(data epoch.Data) *Epoch {
	if d, ok := data.(*dataset); ok {
		return &d.Epoch
	}
	return data.(*Epoch)
}

// Light returns a copy of e without the full dataset. The copy may outlive e, and must
// be freed too.
func (e *Epoch) Light() *Epoch {
	return &Epoch{Number: e.Number, Entries: e.Entries, Head: e.Head, spec: e.spec, cache: e.cache, releaseCache: caches.Retain(e.cache.key)}
}

// Answer returns the CPU's hash of a fixed input at a height of the epoch, for a device
// to check itself against. The CPU's backend has passed its own self-test.
func (e *Epoch) Answer(stop engine.Stop, setup engine.Setup, height uint64) (engine.Answer, error) {
	work := NewWork(Seed(1), 0x0807060504030201, height) // any input whose words all differ
	out := make([]powhash.Result, 1)
	err := setup.Kernel().Hash(stop, engine.Batch{Work: []powhash.Work{work}, Out: out, Epoch: e})
	return engine.Answer{Work: work, Result: out[0]}, err
}

// Free implements [epoch.Data].
func (e *Epoch) Free() {
	e.saving.Wait()
	e.releaseCache()
}

// A source builds epochs for one Hasher, with its backend.
type source struct {
	*Spec
	setup engine.Setup
	full  bool
}

// Source is an [engine.Spec.Epochs]. Its data is for [Of].
func (s *Spec) Source(setup engine.Setup) epoch.Source {
	full := setup.FullDataset && setup.Backend != engine.Reference && setup.Device == powhash.Device{}
	return &source{s, setup, full}
}

// Sizes implements [epoch.Source].
func (s *source) Sizes(number uint64) (cache, dataset int64) {
	cache, dataset = s.bounds(number)
	if !s.full {
		return cache, 0
	}
	return cache, dataset
}

// IsShared implements [epoch.Source].
func (s *source) IsShared(number uint64) bool {
	size, _ := s.bounds(number)
	return caches.Has(cacheKey{number, primeUpTo(uint32(size / RowSize))})
}

func (s *source) reporter(task string, number uint64) epoch.Report {
	return func(done, total uint64) {
		s.setup.Progress(powhash.Progress{Task: task, Epoch: s.Schedule.ChainEpoch(number), Done: done, Total: total})
	}
}

// Build implements [epoch.Source].
func (s *source) Build(ctx context.Context, number uint64) (epoch.Data, error) {
	rows, entries := s.Counts(number)
	e := &Epoch{Number: number, Entries: newDivisor(entries), spec: s.Spec}
	if err := s.acquireCache(ctx, e, cacheKey{number, rows}); err != nil {
		return nil, err
	}
	if err := s.fillHead(ctx, e); err != nil {
		e.Free()
		return nil, err
	}
	return e, nil
}

func (s *source) acquireCache(ctx context.Context, e *Epoch, key cacheKey) error {
	dir := cachefile.Dir(s.setup.CacheDir)
	create := func(ctx context.Context, progress *epoch.Progress) (*lightCache, error) {
		return newCache(ctx, key, dir, newBuilder(s.setup.Backend), progress)
	}
	cache, release, err := caches.Acquire(ctx, key, create, s.reporter("cache", e.Number))
	if err != nil {
		return err
	}
	e.cache, e.releaseCache = cache, release
	e.saving.Go(func() {
		if err := cache.save(dir); err != nil {
			s.setup.Failed(err)
		}
	})
	return nil
}

func (s *source) fillHead(ctx context.Context, e *Epoch) error {
	items := make([]Row, s.HeadItems)
	err := newBuilder(s.setup.Backend).Items(ctx, e, 0, items)
	e.Head = make([]uint32, RowWords*len(items))
	for i := range items {
		copy(e.Head[RowWords*i:], items[i][:])
	}
	return err
}
