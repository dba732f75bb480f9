package engine_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
)

// meeting returns the nonces of a range that meet its target, by the toy's definition.
func meeting(target powhash.Target, start, count uint64) (nonces []uint64) {
	for nonce := start; nonce < start+count; nonce++ {
		if target.MetBy(toy.Hash(toy.Work(nonce, 0)).Digest) {
			nonces = append(nonces, nonce)
		}
	}
	return nonces
}

func checkFinds(t *testing.T, h powhash.Hasher, job powhash.Job, want []uint64) {
	t.Helper()
	var got []uint64
	for _, s := range conformance.Solve(t, h, job) {
		got = append(got, s.Nonce)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the solutions among %d nonces from %d (-want +got), cut if long:\n%.2000s", job.Count, job.Start, cmp.Diff(want, got))
	}
}

func TestLongSearchesAreExact(t *testing.T) {
	h := conformance.Open(t, toy.New(), powhash.Config{Threads: 1})

	// An easy target keeps chunks short, so the pipeline reuses them. A hard target makes chunks long.
	for _, target := range []powhash.Target{conformance.Easiest, {0, 0x40}} {
		want := meeting(target, 0, 40_000)
		first, last := want[0], want[len(want)-1]
		checkFinds(t, h, powhash.Job{Work: toy.Work(0, 0), Target: target, Start: first, Count: last - first + 1}, want)
	}
}

// A damaged device misses every hit until it is invalidated. Its fault shows
// in the first chunk, which it returns only after it has scanned another chunk.
type damaged struct {
	engine.Runner // nil, for the methods that a search does not call

	mended atomic.Bool
	once   sync.Once
	missed chan struct{}
}

func (d *damaged) Plan() engine.Plan       { return engine.Plan{Grain: 64, LargestBatch: 64} }
func (d *damaged) Admit(_, _ uint64) error { return nil }
func (d *damaged) Invalidate()             { d.mended.Store(true) }
func (d *damaged) Close() error            { return nil }

func (d *damaged) Scan(_ context.Context, r engine.Range, candidates []uint64) ([]uint64, time.Duration, error) {
	switch {
	case d.mended.Load():
		return append(candidates, meeting(r.Target, r.Start, r.Count)...), 0, nil
	case r.Start == 0:
		<-d.missed
		return append(candidates, r.Count), 0, nil
	}
	d.once.Do(func() { close(d.missed) })
	return candidates, 0, nil
}

func TestChunksScannedBeforeAFaultAreScannedAgain(t *testing.T) {
	a := toy.New(func(s *engine.Spec) {
		s.OpenDevice = func(context.Context, engine.Setup) (engine.Runner, error) {
			return &damaged{missed: make(chan struct{})}, nil
		}
	})
	h, err := a.New(context.Background(), powhash.Config{Device: powhash.Device{Backend: "damaged"}})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()

	job := powhash.Job{Work: toy.Work(0, 0), Target: powhash.Target{0x40}, Count: 512}
	checkFinds(t, h, job, meeting(job.Target, job.Start, job.Count))
	if faults := h.Info().Faults; faults != 1 {
		t.Errorf("%d faults, want 1", faults)
	}
}
