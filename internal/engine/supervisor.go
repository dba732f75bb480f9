package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/link"
	"github.com/powhash/powhash/internal/pace"
)

// A supervisor sizes the calls of a hasher's Runner, and keeps the device's record
// of faults. The checks that find faults are in recheck.go.
type supervisor struct {
	Runner
	executor
	scanPace   *scanPace
	running    atomic.Int32  // searches and batches under way
	generation atomic.Uint64 // goes up each time that a fault invalidates the device

	mu         sync.Mutex
	height     uint64 // the height of the device's last call
	worked     bool   // that call succeeded
	strikes    int
	failure    error     // set once the device is given up
	nextSample time.Time // when to check a result of a batch again
}

func (h *hasher) useDevice(runner Runner, setup Setup) {
	plan := runner.Plan()
	d := &supervisor{Runner: runner, scanPace: newScanPace(setup.LaunchTime, plan.Grain)}
	d.executor = executor{
		parallel: Streams,
		grain:    int(min(plan.Grain, plan.LargestBatch, maxBatch)),
		nextScan: d.nextScanSize,
		hashPace: pace.New(setup.LaunchTime, plan.Grain, min(plan.LargestBatch, maxBatch)),
		scan:     d.scanChunk,
		hash:     h.hashAndSample,
	}
	if plan.HostMemory > 0 {
		h.info.WantMemory += plan.HostMemory + plan.HostMemory/15 + 1 // a device uses only fifteen sixteenths of what it is offered
		h.scratch.mapped.Add(plan.HostMemory)
	}
	if h.sum == nil {
		h.info.Lanes = max(d.grain, 2)
	}
	h.device, h.info.Backend, h.info.Device = d, setup.Device.Backend, setup.Device
}

func (d *supervisor) nextScanSize(left uint64) uint64 { return d.scanPace.next(time.Now(), left) }

func (d *supervisor) endSearch(ctx context.Context, began time.Time) {
	d.running.Add(-1)
	if ctx.Err() != nil {
		d.scanPace.noteCancellation(began, time.Now())
	}
}

// prepare loads the first height of a span whose epochs are built. It leaves the device
// alone if a call is running there, or if it last worked at a height in the span.
func (d *supervisor) prepare(ctx context.Context, epochs *epoch.Store, span link.Span) error {
	d.Precompile(span.Lo, span.Hi)
	if d.running.Load() > 0 || d.isWithin(span) {
		return nil
	}
	lease, err := epochs.ForHash(ctx, span.Lo)
	if err != nil {
		return err
	}
	defer lease.Release()
	return d.workAt(span.Lo, func() error { return d.Load(ctx, span.Lo, lease.Data()) })
}

func (d *supervisor) isWithin(span link.Span) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.worked && span.Contains(d.height)
}

// workAt calls the device, unless it has been given up.
func (d *supervisor) workAt(height uint64, call func() error) error {
	if err := d.strike(0); err != nil {
		return err
	}
	err := call()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.height, d.worked = height, err == nil
	return err
}

func (d *supervisor) hashChunk(ctx context.Context, b Batch) error {
	return d.workAt(b.Work[0].Height, func() error {
		busy, err := d.Hash(ctx, b)
		if err == nil {
			d.hashPace.Observe(uint64(len(b.Work)), busy)
		}
		return err
	})
}

// scanChunk leaves the device's candidates in c, for confirm to check.
func (d *supervisor) scanChunk(ctx context.Context, r Range, c *chunk) error {
	var busy time.Duration
	c.generation = d.generation.Load()
	err := d.workAt(r.Height, func() (err error) {
		c.candidates, busy, err = d.Scan(ctx, r, c.candidates[:0])
		return err
	})
	c.tooManyHits = errors.Is(err, ErrTooManyHits)
	if err != nil && !c.tooManyHits {
		return err
	}
	d.scanPace.observe(r.Count, busy)
	return nil
}
