package engine_test

import (
	"context"
	"errors"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
)

func TestInfoCountsTheMemoryThatIsHeld(t *testing.T) {
	family := toy.New()
	family.Filling = func(context.Context, uint64) error { return nil }
	h := conformance.Open(t, family, powhash.Config{Threads: 1})
	holds := func(when string, want int64) {
		t.Helper()
		conformance.Eventually(t, "Info has the memory "+when, func() bool { return h.Info().Memory == want })
	}
	holds("at first", 0)
	if err := h.Prepare(context.Background(), 0, 0); err != nil {
		t.Fatal(err)
	}
	const epochs = 2*toy.EpochSize + toy.DatasetSize // the next cache too
	holds("after Prepare", epochs)
	if _, err := h.Hash(context.Background(), toy.Work(0, 0)); err != nil {
		t.Fatal(err)
	}
	holds("after a hash", epochs+8*toy.LaneScratch)
	if first, second := h.Info(), h.Info(); first != second {
		t.Errorf("%+v differs from %+v", first, second)
	}
	h.Close()
	if got := h.Info().Memory; got != 0 {
		t.Errorf("after Close it holds %d bytes", got)
	}
}

func TestFailedBuildAheadIsInInfo(t *testing.T) {
	family, noLuck := toy.New(), errors.New("no luck")
	family.Building = func(_ context.Context, number uint64) error {
		if number == 1 {
			return noLuck
		}
		return nil
	}
	h := conformance.Open(t, family, powhash.Config{})
	if _, err := h.Hash(context.Background(), toy.Work(0, toy.EpochLength)); !errors.Is(err, noLuck) || h.Info().BackgroundErr != nil {
		t.Errorf("a call got %v, and Info has %v", err, h.Info().BackgroundErr)
	}
	if err := h.Prepare(context.Background(), 0, 0); err != nil {
		t.Fatal(err)
	}
	conformance.Eventually(t, "Info has the failure", func() bool { return h.Info().BackgroundErr != nil })
	h.Close()
	if err := h.Info().BackgroundErr; !errors.Is(err, noLuck) {
		t.Errorf("after Close it is %v", err)
	}
}

// An algorithm such as FishHash has one dataset for all heights.
func TestDatasetWithoutHeights(t *testing.T) {
	family := toy.New(func(s *engine.Spec) { s.UsesHeight = false })
	h := conformance.Open(t, family, powhash.Config{})
	if got, err := powhash.NewVerifier(h).Verify(context.Background(), toy.Share(1, 0, conformance.Easiest)); got.Verdict != powhash.Accepted {
		t.Errorf("with no window: %v, %v", got.Verdict, err)
	}
	if err := h.Prepare(context.Background(), 2, 1); err != nil || family.UsesHeight() {
		t.Errorf("it minds the range: %v", err)
	}
}
