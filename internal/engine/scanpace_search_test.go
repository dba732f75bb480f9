//go:build go1.25

package engine_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
)

// A steadyDevice scans a nonce in a microsecond of simulated time, and finds nothing.
type steadyDevice struct {
	engine.Runner // nil, for the methods that a search does not call

	mu          sync.Mutex
	longestScan time.Duration
}

func (d *steadyDevice) Plan() engine.Plan       { return engine.Plan{Grain: 10, LargestBatch: 10} }
func (d *steadyDevice) Admit(_, _ uint64) error { return nil }
func (d *steadyDevice) Close() error            { return nil }

func (d *steadyDevice) Scan(ctx context.Context, r engine.Range, candidates []uint64) ([]uint64, time.Duration, error) {
	if err := ctx.Err(); err != nil {
		return candidates, 0, err
	}
	took := time.Duration(r.Count) * time.Microsecond
	d.mu.Lock()
	d.longestScan = max(d.longestScan, took)
	d.mu.Unlock()
	time.Sleep(took)
	return candidates, took, nil
}

func TestOnlyCancelledSearchesShortenScans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		device := new(steadyDevice)
		a := toy.New(func(s *engine.Spec) {
			s.OpenDevice = func(context.Context, engine.Setup) (engine.Runner, error) { return device, nil }
		})
		h := conformance.Open(t, a, powhash.Config{Device: powhash.Device{Backend: "steady"}, LaunchTime: 32 * ms})

		for i, c := range []struct {
			nonces                uint64
			deadline, longestScan time.Duration
		}{
			{640_000, time.Hour, 32 * ms},
			{64_000, time.Hour, 32 * ms},
			{1 << 30, 100 * ms, 32 * ms}, // the last search was short, but was not cancelled
			{1 << 30, 100 * ms, 2 * ms},
			{1 << 30, time.Second, 8 * ms},
			{1 << 30, 100 * ms, 8 * ms},
			{1 << 30, 3 * time.Second, 32 * ms},
		} {
			device.longestScan = 0
			ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
			job := powhash.Job{Work: toy.Work(0, 0), Target: powhash.Target{31: 1}, Count: c.nonces}
			_, err := h.Search(ctx, job, func(powhash.Solution) bool { return true })
			cancel()
			if err != nil && !errors.Is(err, context.DeadlineExceeded) {
				t.Fatal(err)
			}
			if got := device.longestScan; got < c.longestScan*6/10 || got > c.longestScan*11/10 {
				t.Errorf("search %d: the longest scan took %v, want %v", i, got, c.longestScan)
			}
		}
	})
}
