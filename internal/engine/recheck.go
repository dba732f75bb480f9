package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/powhash/powhash"
)

// A device gains strikes for each chunk with a fault in it, and loses one for
// each that was checked and right. At the limit it is given up for good.
const (
	strikesForFault = 4
	strikeLimit     = 16
)

// Checking samples of a sound device's batches takes 1/sampleShare of the time.
const sampleShare = 50

// excessSample is how many hits are checked when a device has too many to list. If a
// fault caused the excess, most hits are wrong, so a few are enough to show it.
const excessSample = 16

// strike adds n, which is zero or negative, to the device's strikes. It returns an
// error if the device has been given up.
func (d *supervisor) strike(n int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.strikes = max(d.strikes+n, 0)
	return d.failure
}

// fault counts wrong results, and invalidates the device. example is the header of
// one of them, or nil.
func (h *hasher) fault(wrong int, example []byte) error {
	d := h.device
	h.counts.Add(faultCount, uint64(wrong))
	d.Invalidate()
	d.generation.Add(1)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.strikes += strikesForFault
	if d.strikes >= strikeLimit && d.failure == nil {
		d.failure = h.spec.givenUp(example)
	}
	return d.failure
}

func (s *Spec) givenUp(example []byte) error {
	which, advice := "", "check its clocks, power and cooling"
	if example != nil {
		which = fmt.Sprintf(", as for nonce %#x in the header %.1024x", s.Nonce(example), example)
	}
	if s.UserKernel {
		advice = "either the Kernel has a rare mistake, which HashBatch would repeat for that header, or the card is faulty: " + advice
	}
	return fmt.Errorf("%w: the device keeps giving wrong results%s; %s", powhash.ErrUnavailable, which, advice)
}

// confirm turns a device's candidates into hits. A device that reports a wrong
// hit may have missed a right one. So it is invalidated, and every undelivered
// chunk of an earlier generation is scanned again.
//
// Too many hits are no fault in themselves, since a custom hash may have uneven
// digests. If a sample of them is right, confirm shortens c until they fit.
func (h *hasher) confirm(ctx context.Context, r Range, c *chunk) error {
	d := h.device
	for {
		r.Start, r.Count = c.start, c.count
		if c.resized || c.generation != d.generation.Load() {
			c.resized = false
			if err := d.scanChunk(ctx, r, c); err != nil {
				return err
			}
		}
		if c.tooManyHits {
			c.candidates = c.candidates[:min(len(c.candidates), excessSample)]
		} else if len(c.candidates) == 0 {
			return nil
		}
		wrong, example, err := h.recheck(ctx, r, c)
		switch {
		case err != nil:
			return err
		case c.tooManyHits && wrong == 0 && c.count > excessSample: // fewer nonces cannot overflow a list
			c.resize(c.count / 2)
			continue
		case c.tooManyHits:
			wrong = 1
		case wrong == 0:
			return d.strike(-1)
		}
		c.hits = c.hits[:0]
		if err := h.fault(wrong, example); err != nil {
			return err
		}
	}
}

// recheck hashes the candidates on the CPU, and counts those that no sound
// device could have reported. example is the header of one that is in the range, or nil.
func (h *hasher) recheck(ctx context.Context, r Range, c *chunk) (wrong int, example []byte, err error) {
	slices.Sort(c.candidates)
	nonces := slices.DeleteFunc(slices.Compact(c.candidates), func(n uint64) bool { return n-r.Start >= r.Count })
	wrong = len(c.candidates) - len(nonces)

	b := Batch{make([]powhash.Work, len(nonces)), make([]powhash.Result, len(nonces)), r.Epoch}
	for i, nonce := range nonces {
		b.Work[i] = h.spec.WithNonce(r.Work, nonce)
	}
	if len(nonces) > 0 {
		if err := h.cpu.hashAll(ctx, b); err != nil {
			return 0, nil, err
		}
	}
	for i, result := range b.Out {
		if r.Target.MetBy(result.Digest) {
			c.hits = append(c.hits, hit{nonces[i], result})
		} else if Top32(result.Digest.BE()) > Top32(r.Target) {
			wrong++
			example = b.Work[i].Header
		}
	}
	return wrong, example, nil
}

// hashAndSample has the device hash a chunk, and now and then checks one result,
// so that a faulty card is noticed.
func (h *hasher) hashAndSample(ctx context.Context, b Batch) error {
	d := h.device
	for {
		if err := d.hashChunk(ctx, b); err != nil || !d.sampleIsDue() {
			return err
		}
		start, i := time.Now(), rand.N(len(b.Work))
		want, err := h.cpu.hashOne(ctx, b.Work[i], b.Epoch)
		if err != nil {
			return err
		}
		if b.Out[i] == want {
			d.mu.Lock()
			d.nextSample = start.Add(sampleShare * time.Since(start))
			d.mu.Unlock()
			return d.strike(-1)
		}
		if err := h.fault(1, b.Work[i].Header); err != nil {
			return err
		}
	}
}

func (d *supervisor) sampleIsDue() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.strikes > 0 || !time.Now().Before(d.nextSample)
}
