package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/pace"
)

// A device gains strikes for each chunk with a fault in it, and loses one for
// each chunk whose hits were all right. At the limit it is given up for good.
const (
	strikesForFault = 4
	strikeLimit     = 16
)

// device is a Device at work for a hasher.
type device struct {
	Device
	crew
	running atomic.Int32  // searches and batches
	checks  atomic.Uint64 // times that it was made to check itself

	mu      sync.Mutex
	strikes int
	failure error
}

func (h *hasher) useDevice(ctx context.Context, setup Setup) error {
	opened, err := h.spec.OpenDevice(ctx, setup)
	if err != nil {
		return err
	}
	shape := opened.Shape()
	// A call waits for one launch of each stream, its own included.
	callTime := time.Duration(shape.Streams) * setup.LaunchTime
	d := &device{Device: opened}
	d.crew = crew{
		size:     shape.Streams,
		grain:    int(min(shape.Grain, maxBatch)),
		scanPace: pace.New(callTime, shape.Grain, min(shape.Most, maxScan)),
		hashPace: pace.New(callTime, shape.Grain, min(shape.Most, maxBatch)),
		scan:     d.scanChunk,
		hash:     d.hashChunk,
	}
	if h.sum == nil {
		h.info.Lanes = max(d.grain, 2)
	}
	h.device, h.info.Backend, h.info.Device = d, setup.Device.Backend, setup.Device
	return nil
}

// prepare loads lo's data, unless that could evict what a running call uses.
func (d *device) prepare(ctx context.Context, epochs Epochs, lo, hi uint64, built func()) error {
	if err := d.Admit(lo, hi); err != nil {
		return err
	}
	if err := epochs.Prepare(ctx, lo, hi, built); err != nil {
		return err
	}
	d.Anticipate(lo, hi)
	if d.running.Load() > 0 {
		return nil
	}
	epoch, err := epochs.Acquire(ctx, lo)
	if err != nil {
		return err
	}
	defer epoch.Release()
	return d.Load(ctx, lo, epoch)
}

func (d *device) hashChunk(ctx context.Context, b Batch) error {
	if err := d.strike(0); err != nil {
		return err
	}
	start := time.Now()
	if err := d.Hash(ctx, b); err != nil {
		return err
	}
	d.hashPace.Observe(uint64(len(b.Work)), time.Since(start))
	return nil
}

// scanChunk leaves the device's claims in c.candidates, for confirm.
func (d *device) scanChunk(ctx context.Context, r Range, c *chunk) (err error) {
	if err := d.strike(0); err != nil {
		return err
	}
	start := time.Now()
	c.checks = d.checks.Load()
	if c.candidates, err = d.Scan(ctx, r, c.candidates[:0]); err != nil {
		return err
	}
	d.scanPace.Observe(r.Count, time.Since(start))
	return nil
}

// strike changes the device's record, and returns an error if it is given up.
func (d *device) strike(n int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.strikes = max(d.strikes+n, 0); d.strikes >= strikeLimit && d.failure == nil {
		d.failure = fmt.Errorf("%w: the device keeps reporting wrong hits; check its clocks, power and cooling", powhash.ErrUnavailable)
	}
	return d.failure
}

// confirm turns a device's candidates into hits. A device that reports a wrong
// hit may have missed a right one. So it checks itself, and scans again each
// chunk from before that check that has not been delivered.
func (h *hasher) confirm(ctx context.Context, r Range, c *chunk) error {
	d := h.device
	r.Start, r.Count = c.start, c.count
	for {
		if c.checks != d.checks.Load() {
			if err := d.scanChunk(ctx, r, c); err != nil {
				return err
			}
		}
		if len(c.candidates) == 0 {
			return nil
		}
		faults, err := h.recheck(ctx, r, c)
		if err != nil {
			return err
		}
		if faults == 0 {
			return d.strike(-1)
		}
		h.faults.Add(uint64(faults))
		c.hits = c.hits[:0]
		if err := d.strike(strikesForFault); err != nil {
			return err
		}
		d.Distrust()
		d.checks.Add(1)
	}
}

// recheck hashes the candidates on the CPU, and counts those that no sound
// device could have reported.
func (h *hasher) recheck(ctx context.Context, r Range, c *chunk) (faults int, err error) {
	slices.Sort(c.candidates)
	nonces := slices.DeleteFunc(slices.Compact(c.candidates), func(n uint64) bool { return n-r.Start >= r.Count })
	faults = len(c.candidates) - len(nonces)

	b := Batch{make([]powhash.Work, len(nonces)), make([]powhash.Result, len(nonces)), r.Epoch}
	for i, nonce := range nonces {
		b.Work[i] = h.spec.WithNonce(r.Work, nonce)
	}
	if len(nonces) > 0 {
		if err := h.cpu.hashAll(ctx, b); err != nil {
			return 0, err
		}
	}
	for i, result := range b.Out {
		if r.Target.MetBy(result.Digest) {
			c.hits = append(c.hits, hit{nonces[i], result})
		} else if digest := result.Digest.BE(); bytes.Compare(digest[:4], r.Target[:4]) > 0 {
			faults++
		}
	}
	return faults, nil
}
