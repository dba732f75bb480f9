//go:build go1.25

package powhash_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/toy"
)

// The tests in this file are of datasets that take long to load, in simulated time.

const fillTime = 20 * buildTime

// withDataset gives a chain full datasets, and memory for one. It returns how much of the dataset
// was filled when the last hash at a height ran.
func withDataset(t *testing.T, caches int64, test func(c *chain, found func(height uint64) int)) {
	bareAndWrapped(t, caches+toy.DatasetSize/toy.EpochSize, func(c *chain) {
		c.family.Filling = func(ctx context.Context, _ uint64) error {
			select {
			case <-time.After(fillTime / toy.FillSteps):
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		var filled sync.Map
		c.family.Hashing = func(_ engine.Stop, b engine.Batch) error {
			filled.Store(b.Work[0].Height, toy.Filled(b.Epoch))
			time.Sleep(kernelTime)
			return nil
		}
		test(c, func(height uint64) int {
			c.verify(height, nil)
			steps, _ := filled.Load(height)
			return steps.(int)
		})
	})
}

func TestNoShareWaitsForADataset(t *testing.T) {
	withDataset(t, 4, func(c *chain, found func(uint64) int) {
		var tip atomic.Uint64
		tip.Store(97)
		c.is(c.Follow(96, 97), nil)
		if took := c.verify(97, nil); took > buildTime+kernelTime {
			c.Errorf("the first verdict took %v", took)
		}
		defer c.steadyShares(&tip, 10*kernelTime)()

		// Height 100 comes while the window still has the old epoch.
		for _, step := range []struct {
			height uint64
			filled int
		}{{98, toy.FillSteps * 6 / 10}, {99, toy.FillSteps}, {100, 0}, {101, toy.FillSteps * 6 / 10}, {102, toy.FillSteps}} {
			c.is(c.Follow(step.height-1, step.height), nil)
			tip.Store(step.height)
			time.Sleep(fillTime * 13 / 20)
			if got := found(step.height); got != step.filled || c.family.Datasets.Load() != 1 {
				c.Errorf("at height %d a hash found %d steps, want %d; %d datasets are held", step.height, got, step.filled, c.family.Datasets.Load())
			}
		}
	})
}

func TestFillMovesOnBeforeTheOldDatasetIsFull(t *testing.T) {
	withDataset(t, 4, func(c *chain, found func(uint64) int) {
		for height := uint64(99); height <= 101; height++ {
			c.is(c.Follow(height-1, height), nil)
			time.Sleep(2 * buildTime)
		}
		time.Sleep(fillTime - buildTime)
		if got := found(101); got != toy.FillSteps {
			c.Errorf("a hash found %d steps", got)
		}
	})
}

func TestSetHeightsWaitsForTheDataset(t *testing.T) {
	withDataset(t, 4, func(c *chain, found func(uint64) int) {
		for _, height := range []uint64{0, 100} {
			c.is(c.SetHeights(c.Context(), height, height), nil)
			if got := found(height); got != toy.FillSteps {
				c.Errorf("at height %d a hash found %d steps", height, got)
			}
		}
	})
}

func TestShareThatIsCrowdedOutWaitsOnlyForItsCache(t *testing.T) {
	withDataset(t, 1, func(c *chain, _ func(uint64) int) {
		c.is(c.SetHeights(c.Context(), 99, 99), nil)
		var calls sync.WaitGroup
		c.crowd(&calls, 99)
		c.is(c.Follow(100, 100), nil)
		if took := c.verify(100, nil); took > 2*buildTime {
			c.Errorf("it took %v", took)
		}
		calls.Wait()
	})
}

// A card is a device that takes fillTime to change epoch, as a real one's HashBatch does.
type card struct {
	powhash.Hasher
	busy   chan struct{}
	loaded []uint64 // guarded by busy
	hashed atomic.Int64
	broken atomic.Bool
}

var errBroken = errors.New("the card has failed")

func newCard(h powhash.Hasher) *card { return &card{Hasher: h, busy: make(chan struct{}, 1)} }

func (d *card) Info() powhash.Info {
	info := d.Hasher.Info()
	info.Device.Name = "card"
	return info
}

func (d *card) HashBatch(_ context.Context, work []powhash.Work, out []powhash.Result) error {
	d.busy <- struct{}{}
	defer func() { <-d.busy }()
	if d.broken.Load() {
		return errBroken
	}
	for i, w := range work {
		if number := w.Height / toy.EpochLength; len(d.loaded) == 0 || d.loaded[len(d.loaded)-1] != number {
			d.loaded = append(d.loaded, number)
			time.Sleep(fillTime)
		}
		out[i] = toy.Hash(w)
	}
	time.Sleep(kernelTime)
	d.hashed.Add(int64(len(work)))
	return nil
}

// withCard's CPU is quick enough to judge the steady shares, but too slow to leave the card idle.
func withCard(t *testing.T, test func(*chain, *card)) {
	withChain(t, bare, 5, func(c *chain) {
		c.family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(kernelTime / 5); return nil }
		d := newCard(c.hasher)
		c.Verifier = powhash.NewVerifier(d)
		c.is(c.SetHeights(c.Context(), 98, 99), nil)
		test(c, d)
	})
}

func TestCPUJudgesWhileADeviceLoads(t *testing.T) {
	withCard(t, func(c *chain, d *card) {
		var tip, late atomic.Uint64
		tip.Store(99)
		late.Store(98)
		stop, stopLate := c.steadyShares(&tip, buildTime), c.steadyShares(&late, buildTime)
		for height := uint64(100); height <= 101; height++ {
			time.Sleep(fillTime + buildTime)
			var calls sync.WaitGroup
			before := d.hashed.Load()
			c.crowd(&calls, height-1)
			late.Store(height - 1)
			c.is(c.Follow(height-1, height), nil)
			tip.Store(height)
			calls.Wait()
			if d.hashed.Load() < before+100 {
				c.Errorf("the card hashed %d shares of a crowd at height %d", d.hashed.Load()-before, height-1)
			}
		}
		stop()
		stopLate()
		synctest.Wait()
		if len(d.loaded) != 2 {
			c.Errorf("the card loaded the epochs %v", d.loaded)
		}
	})
}

// A Prepare loads its first height if the device is idle at another height, as the engine's Prepare does.
type loadingCard struct{ *card }

func (d loadingCard) Prepare(ctx context.Context, lo, hi uint64) error {
	time.Sleep(2 * fillTime)
	d.busy <- struct{}{}
	isElsewhere := len(d.loaded) == 0 || d.loaded[len(d.loaded)-1] < lo/toy.EpochLength || d.loaded[len(d.loaded)-1] > hi/toy.EpochLength
	<-d.busy
	if isElsewhere {
		_ = d.HashBatch(ctx, []powhash.Work{toy.Work(0, lo)}, make([]powhash.Result, 1))
	}
	return d.card.Prepare(ctx, lo, hi)
}

func TestLatePrepareDoesNotPullADeviceBack(t *testing.T) {
	withCard(t, func(c *chain, d *card) {
		c.Verifier = powhash.NewVerifier(loadingCard{d})
		c.is(c.Follow(98, 99), nil)
		c.is(c.Follow(99, 100), nil)
		for range 6 {
			c.verify(100, nil)
			time.Sleep(fillTime + buildTime)
		}
		d.busy <- struct{}{}
		defer func() { <-d.busy }()
		if diff := cmp.Diff([]uint64{0, 1}, d.loaded); diff != "" {
			c.Errorf("the epochs that the card loaded (-want +got):\n%s", diff)
		}
	})
}

func TestBatchDoesNotWaitForADevice(t *testing.T) {
	withCard(t, func(c *chain, d *card) {
		for _, n := range []int{10, 100_000} {
			shares, out := make([]powhash.Share, n), make([]powhash.Outcome, n)
			for i := range shares {
				shares[i] = toy.Share(uint64(i), 99, easiest)
			}
			start := time.Now()
			c.is(c.VerifyBatch(c.Context(), shares, out), nil)
			// The CPU alone would need ten times as long for the larger batch.
			if took := time.Since(start); took > min(time.Duration(n)*kernelTime/5, fillTime+buildTime) {
				c.Errorf("%d shares took %v, and the card hashed %d", n, took, d.hashed.Load())
			}
		}
	})
}

func TestFailedDeviceIsNotHidden(t *testing.T) {
	withCard(t, func(c *chain, d *card) {
		d.broken.Store(true)
		c.verify(99, nil)
		c.is(c.VerifyBatch(c.Context(), []powhash.Share{toy.Share(1, 99, easiest)}, make([]powhash.Outcome, 1)), errBroken)
	})
}
