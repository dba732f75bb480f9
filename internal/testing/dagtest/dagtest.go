// Package dagtest checks a family's kernels on a dataset that is still filling.
package dagtest

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// PartFilled checks every fast backend with a dataset that is empty, part-filled and full.
// The algorithm must be the test's own, since its dag.Spec is changed.
func PartFilled(t *testing.T, a powhash.Algorithm, spec *dag.Spec) {
	spec.DatasetSize, spec.Parents = 256<<10, 256 // eight runs of a fill
	var work []powhash.Work
	for nonce := range uint64(dag.MaxItems/spec.EntryItems + 3) {
		work = append(work, dag.NewWork([32]byte{1}, nonce, 0))
	}
	want := make([]powhash.Result, len(work))
	if err := conformance.Open(t, a, powhash.Config{Backend: engine.Reference}).HashBatch(context.Background(), work, want); err != nil {
		t.Fatal(err)
	}
	for _, backend := range slices.DeleteFunc(a.Backends(), func(name string) bool { return name == engine.Reference }) {
		t.Run(backend, func(t *testing.T) {
			h := conformance.Open(t, a, powhash.Config{Backend: backend, Threads: 1, FullDataset: true})
			f := holdFill(t, spec)
			f.check(t, h, work, want)
			for _, runs := range []int{1, 3, 3} {
				f.allow(t, runs)
				f.check(t, h, work, want)
			}
			f.gate <- struct{}{}
			if err := h.Prepare(context.Background(), 0, 0); err != nil {
				t.Fatal(err)
			}
			f.check(t, h, work, want)
		})
	}
}

// A heldFill lets a dataset's fill write only the runs that a test allows.
type heldFill struct {
	gate    chan struct{}
	arrived atomic.Int64 // runs that have reached the gate
	allowed int64
	written atomic.Pointer[[]byte] // the last run
}

func holdFill(t *testing.T, spec *dag.Spec) *heldFill {
	f, arrange := &heldFill{gate: make(chan struct{})}, spec.Arrange
	spec.Arrange = func(dataset []byte, items []dag.Row) {
		f.arrived.Add(1)
		<-f.gate
		arrange(dataset, items)
		run := dataset[:len(items)*dag.RowSize]
		f.written.Store(&run)
	}
	t.Cleanup(func() {
		close(f.gate)
		spec.Arrange = arrange
	})
	return f
}

func (f *heldFill) allow(t *testing.T, runs int) {
	for range runs {
		f.gate <- struct{}{}
	}
	f.allowed += int64(runs)
	conformance.Eventually(t, "the fill is at its next run", func() bool { return f.arrived.Load() > f.allowed })
}

// check also damages the last run that was written. Hashes that do not notice have not read it.
func (f *heldFill) check(t *testing.T, h powhash.Hasher, work []powhash.Work, want []powhash.Result) {
	t.Helper()
	areRight := func() (alone, together bool) {
		lone, err := h.Hash(context.Background(), work[0])
		batch := make([]powhash.Result, len(work))
		if err := errors.Join(err, h.HashBatch(context.Background(), work, batch)); err != nil {
			t.Fatal(err)
		}
		return lone == want[0], slices.Equal(batch, want)
	}
	if alone, together := areRight(); !alone || !together {
		t.Errorf("after %d runs, a hash is wrong", f.allowed)
	}
	run := f.written.Load()
	if run == nil {
		return
	}
	flip := func() {
		for i := range *run {
			(*run)[i] ^= 0xff
		}
	}
	flip()
	defer flip()
	if alone, together := areRight(); alone || together {
		t.Errorf("after %d runs, the dataset was not read", f.allowed)
	}
}
