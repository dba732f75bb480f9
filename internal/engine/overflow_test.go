package engine_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/toy"
)

// A shortList is a device that can list only 20 hits. The hits that it lists are right.
type shortList struct {
	engine.Runner
	alwaysOverflows bool
	scans           atomic.Int64
}

func (d *shortList) Plan() engine.Plan       { return engine.Plan{Grain: 1024, LargestBatch: 64} }
func (d *shortList) Admit(_, _ uint64) error { return nil }
func (d *shortList) Invalidate()             {}
func (d *shortList) Close() error            { return nil }

func (d *shortList) Scan(_ context.Context, r engine.Range, candidates []uint64) ([]uint64, time.Duration, error) {
	d.scans.Add(1)
	hits := meeting(r.Target, r.Start, r.Count)
	candidates = append(candidates, hits[:min(len(hits), 20)]...)
	if len(hits) > 20 || d.alwaysOverflows {
		return candidates, 0, engine.ErrTooManyHits
	}
	return candidates, 0, nil
}

func (d *shortList) open(t *testing.T) powhash.Hasher {
	a := toy.New(func(s *engine.Spec) {
		s.OpenDevice = func(context.Context, engine.Setup) (engine.Runner, error) { return d, nil }
	})
	h, err := a.New(context.Background(), powhash.Config{Device: powhash.Device{Backend: "short list"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	return h
}

func TestOverflowOfRightHitsIsScannedInParts(t *testing.T) {
	h := new(shortList).open(t)
	job := powhash.Job{Work: toy.Work(0, 0), Target: powhash.Target{0x40}, Start: 7, Count: 5001}
	checkFinds(t, h, job, meeting(job.Target, job.Start, job.Count))
	if info := h.Info(); info.Faults != 0 || info.Hashes != job.Count {
		t.Errorf("%d faults and %d hashes, want 0 and %d", info.Faults, info.Hashes, job.Count)
	}
}

func TestDeviceThatAlwaysOverflowsIsGivenUp(t *testing.T) {
	d := &shortList{alwaysOverflows: true}
	job := powhash.Job{Work: toy.Work(0, 0), Target: powhash.Target{0x40}, Count: 1024}
	done, err := d.open(t).Search(context.Background(), job, func(powhash.Solution) bool { return true })
	if scans := d.scans.Load(); !errors.Is(err, powhash.ErrUnavailable) || done != 0 || scans > 15 {
		t.Errorf("after %d nonces and %d scans: %v", done, scans, err)
	}
}
