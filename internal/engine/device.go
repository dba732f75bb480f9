package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash/internal/pace"
)

// Long launches cost less CPU, and short ones lose less to a cancellation. So
// they are shortened until this time has passed without one.
const hurryTime = 2 * time.Second

// device is a Device at work for a hasher. What keeps it honest is in recheck.go.
type device struct {
	Device
	crew
	steady, hurried *pace.Pace    // of scans
	running         atomic.Int32  // searches and batches
	checks          atomic.Uint64 // times that it was made to check itself

	mu         sync.Mutex
	height     uint64 // of its last work, if it has worked
	worked     bool
	strikes    int
	failure    error
	cancelled  time.Time // when a search last was
	nextSample time.Time // of a batch
}

func (h *hasher) useDevice(ctx context.Context, setup Setup) error {
	opened, err := h.spec.OpenDevice(ctx, setup)
	if err != nil {
		return err
	}
	shape := opened.Shape()
	d := &device{
		Device:  opened,
		steady:  pace.New(setup.LaunchTime, shape.Grain, maxScan),
		hurried: pace.New(setup.LaunchTime/4, shape.Grain, maxScan),
	}
	d.crew = crew{
		size:     shape.Streams,
		grain:    int(min(shape.Grain, maxBatch)),
		nextScan: d.nextScanSize,
		hashPace: pace.New(setup.LaunchTime, shape.Grain, min(shape.LargestBatch, maxBatch)),
		scan:     d.scanChunk,
		hash:     h.hashAndSample,
	}
	if h.sum == nil {
		h.info.Lanes = max(d.grain, 2)
	}
	h.device, h.info.Backend, h.info.Device = d, setup.Device.Backend, setup.Device
	return nil
}

func (d *device) nextScanSize(left uint64) uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.cancelled) < hurryTime {
		return d.hurried.Next(left)
	}
	return d.steady.Next(left)
}

func (d *device) endSearch(ctx context.Context) {
	d.running.Add(-1)
	if ctx.Err() != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.cancelled = time.Now()
	}
}

// prepare loads lo's data, unless that could evict what a running call uses, or
// take the device back from a later height of the range.
func (d *device) prepare(ctx context.Context, epochs Epochs, lo, hi uint64, built func()) error {
	if err := d.Admit(lo, hi); err != nil {
		return err
	}
	if err := epochs.Prepare(ctx, lo, hi, built); err != nil {
		return err
	}
	d.Anticipate(lo, hi)
	if d.running.Load() > 0 || d.isWithin(lo, hi) {
		return nil
	}
	epoch, err := epochs.Acquire(ctx, lo)
	if err != nil {
		return err
	}
	defer epoch.Release()
	return d.workAt(lo, func() error { return d.Load(ctx, lo, epoch) })
}

func (d *device) isWithin(lo, hi uint64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.worked && lo <= d.height && d.height <= hi
}

// workAt calls the device, unless it has been given up.
func (d *device) workAt(height uint64, call func() error) error {
	if err := d.strike(0); err != nil {
		return err
	}
	err := call()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.height, d.worked = height, err == nil
	return err
}

func (d *device) hashChunk(ctx context.Context, b Batch) error {
	return d.workAt(b.Work[0].Height, func() error {
		busy, err := d.Hash(ctx, b)
		if err == nil {
			d.hashPace.Observe(uint64(len(b.Work)), busy)
		}
		return err
	})
}

// scanChunk leaves the device's claims in c, for confirm.
func (d *device) scanChunk(ctx context.Context, r Range, c *chunk) error {
	var busy time.Duration
	c.checks = d.checks.Load()
	err := d.workAt(r.Height, func() (err error) {
		c.candidates, busy, err = d.Scan(ctx, r, c.candidates[:0])
		return err
	})
	if c.absurd = errors.Is(err, ErrAbsurd); err != nil && !c.absurd {
		return err
	}
	d.steady.Observe(r.Count, busy)
	d.hurried.Observe(r.Count, busy)
	return nil
}
