package gpu_test

import (
	"context"
	"encoding/binary"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/internal/testing/toy"
)

// spoilt returns a Hasher that has passed its self-test. From then on, spoil may corrupt each download from the device.
func spoilt(t *testing.T, d powhash.Device, spoil func([]byte)) powhash.Hasher {
	var ready atomic.Bool
	spy := &drivertest.Spy{Downloaded: func(b []byte) {
		if ready.Load() {
			spoil(b)
		}
	}}
	h, err := toy.New().New(context.Background(), powhash.Config{Device: spy.On(d)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	if err := h.Prepare(context.Background(), 0, 0); err != nil {
		t.Fatal(err)
	}
	ready.Store(true)
	return h
}

func TestDeadCardIsNoticedInABatch(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		h := spoilt(t, d, func(b []byte) { clear(b) })
		err := h.HashBatch(context.Background(), []powhash.Work{toy.Work(1, 0)}, make([]powhash.Result, 1))
		if !errors.Is(err, powhash.ErrUnavailable) || h.Info().Faults != 1 {
			t.Errorf("%v, after %d faults", err, h.Info().Faults)
		}
	})
}

func TestFloodOfHitsIsNotListed(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		var floods atomic.Int64
		floods.Store(1)
		h := spoilt(t, d, func(b []byte) {
			if floods.Add(-1) >= 0 {
				binary.LittleEndian.PutUint32(b, 4000)
			}
		})
		job := powhash.Job{Work: toy.Work(0, 0), Target: conformance.Hardest, Count: 4096}
		conformance.Solve(t, h, job)
		if h.Info().Faults != 1 {
			t.Errorf("%d faults", h.Info().Faults)
		}
	})
}

func TestRareFaultsAreForgiven(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		var lie atomic.Bool
		h := spoilt(t, d, func(b []byte) {
			if lie.Swap(false) {
				binary.LittleEndian.PutUint32(b[4:], 99)
			}
		})
		for i := range 50 {
			lie.Store(i%5 == 0)
			if got := conformance.Solve(t, h, powhash.Job{Work: toy.Work(0, 0), Target: conformance.Easiest, Count: 4}); len(got) != 4 {
				t.Fatalf("%d solutions", len(got))
			}
		}
		if h.Info().Faults != 10 {
			t.Errorf("%d faults", h.Info().Faults)
		}
	})
}

func TestPrepareDoesNotTakeTheDeviceBack(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		var launches atomic.Int64
		spy := &drivertest.Spy{Before: func(step string) error {
			if step == "launch" {
				launches.Add(1)
			}
			return nil
		}}
		h := conformance.Open(t, toy.New(), powhash.Config{Device: spy.On(d)})
		conformance.Solve(t, h, powhash.Job{Work: toy.Work(0, 100), Target: conformance.Hardest, Count: 1})
		var loaded []bool
		for _, lo := range []uint64{98, 200} {
			launches.Store(0)
			if err := h.Prepare(context.Background(), lo, lo+5); err != nil {
				t.Fatal(err)
			}
			loaded = append(loaded, launches.Load() > 0)
		}
		if diff := cmp.Diff([]bool{false, true}, loaded); diff != "" {
			t.Errorf("from height 100, loading for 98 and for 200 (-want +got):\n%s", diff)
		}
	})
}
