//go:build go1.25

package powhash_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
)

// The tests in this file run in simulated time, in which only a kernel takes any.

const kernelTime = 10 * time.Millisecond

// slowVerifier has two threads, on each of which a kernel's call takes kernelTime for
// each time that it fills its lanes. It returns the shares that it can judge in a second.
func slowVerifier(t *testing.T, backend string) (_ *powhash.Verifier, capacity int) {
	family := toy.New()
	h := conformance.Open(t, family, powhash.Config{Backend: backend, Threads: 2})
	lanes := h.Info().Lanes
	family.Hashing = func(_ engine.Stop, b engine.Batch) error {
		time.Sleep(time.Duration(1+(len(b.Work)-1)/lanes) * kernelTime)
		return nil
	}
	return newVerifier(t, h, 0, 0), 2 * lanes * int(time.Second/kernelTime)
}

// withAndWithoutLanes runs a test on a Verifier that gathers batches, and on one that does not.
func withAndWithoutLanes(t *testing.T, test func(t *testing.T, v *powhash.Verifier, capacity int)) {
	for _, backend := range []string{"wide", "reference"} {
		t.Run(backend, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				v, capacity := slowVerifier(t, backend)
				test(t, v, capacity)
			})
		})
	}
}

func verifyAt(v *powhash.Verifier, height uint64, deadline time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	_, err := v.Verify(ctx, toy.Share(1, height, easiest))
	return err
}

func verifyWithin(v *powhash.Verifier, deadline time.Duration) error { return verifyAt(v, 0, deadline) }

func TestOverloadLosesOnlyTheExcess(t *testing.T) {
	const seconds, deadline = 3, 500 * time.Millisecond
	for _, load := range []float64{0.7, 1.5, 4} {
		t.Run(fmt.Sprint(load), func(t *testing.T) {
			withAndWithoutLanes(t, func(t *testing.T, v *powhash.Verifier, capacity int) {
				var calls sync.WaitGroup
				var refusedAtOnce atomic.Uint64
				n := int(load * float64(seconds*capacity))
				for i := range n {
					time.Sleep(seconds * time.Second / time.Duration(n))
					calls.Go(func() {
						start := time.Now()
						if errors.Is(verifyWithin(v, deadline), powhash.ErrBusy) && time.Since(start) == 0 {
							refusedAtOnce.Add(1)
						}
					})
					if i == n/2 {
						calls.Go(func() {
							start := time.Now()
							if _, err := v.Verify(t.Context(), toy.Share(1, 0, easiest)); err != nil || time.Since(start) > deadline {
								t.Errorf("a call with no deadline took %v: %v", time.Since(start), err)
							}
						})
					}
				}
				calls.Wait()
				s := v.Stats()
				if s.Accepted < uint64(min(n+1, seconds*capacity)) || s.Errors > 0 || refusedAtOnce.Load() < s.Busy*2/3 || s.Accepted+s.Busy != uint64(n+1) {
					t.Errorf("of %d calls, with a capacity of %d: %+v, and %d refused at once", n+1, seconds*capacity, s, refusedAtOnce.Load())
				}
			})
		})
	}
}

func TestBurstsLoseNothing(t *testing.T) {
	withAndWithoutLanes(t, func(t *testing.T, v *powhash.Verifier, capacity int) {
		for range 3 {
			var calls sync.WaitGroup
			for range capacity * 9 / 10 {
				calls.Go(func() { _ = verifyWithin(v, time.Second) })
			}
			calls.Wait()
		}
		if s := v.Stats(); s.Busy+s.Errors > 0 {
			t.Errorf("got %+v", s)
		}
	})
}

func TestBacklogAfterAStallLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		family := toy.New()
		v := newVerifier(t, conformance.Open(t, family, powhash.Config{Backend: "reference", Threads: 8}), 0, 0)
		resume := time.Now().Add(time.Second)
		family.Hashing = func(engine.Stop, engine.Batch) error {
			time.Sleep(max(time.Until(resume), 0) + 2*kernelTime)
			return nil
		}
		var calls sync.WaitGroup
		for _, n := range []int{8, 240} {
			for range n {
				calls.Go(func() { _ = verifyWithin(v, 3*time.Second) })
			}
			time.Sleep(time.Second + 3*kernelTime)
		}
		calls.Wait()
		if s := v.Stats(); s.Accepted != 248 {
			t.Errorf("got %+v", s)
		}
	})
}

// strongShare returns an honest share whose digest meets 1/1024 of its target.
func strongShare() powhash.Share {
	for nonce := uint64(0); ; nonce++ {
		if s := toy.Share(nonce, 0, easiest); (powhash.Target{1: 0x3f}).MetBy(toy.Hash(s.Work).Digest) {
			return s
		}
	}
}

func TestBlockGetsPastAnOverload(t *testing.T) {
	block := strongShare()
	noMix := block
	noMix.NoMix = true
	for name, flood := range map[string]powhash.Share{"weak": toy.Share(1, 0, easiest), "no mix": noMix} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutLanes(t, func(t *testing.T, v *powhash.Verifier, capacity int) {
				verify := func(s powhash.Share) error {
					ctx, cancel := context.WithTimeout(t.Context(), time.Second)
					defer cancel()
					_, err := v.Verify(ctx, s)
					return err
				}
				var calls sync.WaitGroup
				for range 40 {
					for range capacity / 4 {
						calls.Go(func() { _ = verify(flood) })
					}
					synctest.Wait()
					start := time.Now()
					if err := verify(block); err != nil || time.Since(start) > 5*kernelTime {
						t.Errorf("the block took %v: %v", time.Since(start), err)
					}
					time.Sleep(5*kernelTime - time.Since(start))
				}
				calls.Wait()
				if s := v.Stats(); s.Busy < s.Accepted {
					t.Errorf("there was no overload: %+v", s)
				}
			})
		})
	}
}

// An unscreening Algorithm never looks at a claim, so none of its shares may count as strong.
type unscreening struct{ powhash.Algorithm }

func (unscreening) Screen(powhash.Share) powhash.Verdict { return powhash.Unverified }

// The CPU beside a device is flooded with weak shares, and a block must still be confirmed.
func TestStrongResultOfADeviceGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		family := toy.New()
		h := conformance.Open(t, family, powhash.Config{Threads: 1})
		defer time.Sleep(time.Minute) // for the card's last batch
		family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(kernelTime); return nil }
		d := newCard(h)
		v := newVerifier(t, withAlgorithm{d, unscreening{family}}, 0, 1)
		_ = verifyAt(v, 1, time.Second)
		time.Sleep(2 * fillTime)

		var calls sync.WaitGroup
		for range 80 {
			calls.Go(func() { _ = verifyAt(v, 0, time.Second) })
		}
		calls.Go(func() { _ = verifyAt(v, 1, time.Second) }) // so that the block is not hashed alone
		synctest.Wait()
		block := strongShare()
		block.Height, block.NoMix = 1, true
		start := time.Now()
		if got, err := v.Verify(t.Context(), block); got.Verdict != powhash.Accepted || time.Since(start) > 10*kernelTime {
			t.Errorf("%v, %v after %v", got.Verdict, err, time.Since(start))
		}
		calls.Wait()

		before := d.hashed.Load()
		for range 20 {
			calls.Go(func() { _ = verifyAt(v, 1, time.Second) })
		}
		calls.Wait()
		if d.hashed.Load() == before {
			t.Error("weak shares were taken for strong, and kept from the card")
		}
	})
}

func TestQueuedCountsSharesThatWaitInABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, _ := slowVerifier(t, "wide")
		var calls sync.WaitGroup
		for range 128 {
			calls.Go(func() {
				for range 20 {
					_, _ = v.Verify(t.Context(), toy.Share(1, 0, easiest))
				}
			})
		}
		time.Sleep(10*kernelTime + kernelTime/2)
		if queued := v.Stats().Queued; queued != 128-16 {
			t.Errorf("of 128 callers on 16 lanes, %d are queued", queued)
		}
		calls.Wait()
	})
}

// A remote Hasher answers any number of calls at once, and says nothing of threads.
type remote struct{ powhash.Hasher }

func (h remote) Info() powhash.Info { return powhash.Info{Algorithm: h.Hasher.Info().Algorithm} }

func (remote) Hash(_ context.Context, w powhash.Work) (powhash.Result, error) {
	time.Sleep(2 * kernelTime)
	return toy.Hash(w), nil
}

func TestHasherWithNoThreadsIsNotBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newVerifier(t, remote{conformance.Open(t, toy.New(), powhash.Config{})}, 0, 0)
		var calls sync.WaitGroup
		for range 5000 {
			calls.Go(func() { _ = verifyWithin(v, 3*kernelTime) })
		}
		calls.Wait()
		if s := v.Stats(); s.Accepted != 5000 {
			t.Errorf("got %+v", s)
		}
	})
}

// A whole burst is admitted. The excess must still hear early.
func TestFirstBurstIsRefusedBeforeItsDeadline(t *testing.T) {
	withAndWithoutLanes(t, func(t *testing.T, v *powhash.Verifier, capacity int) {
		var calls sync.WaitGroup
		for range 3 * capacity {
			calls.Go(func() { _ = verifyWithin(v, time.Second) })
		}
		calls.Wait()
		if s := v.Stats(); s.Accepted < uint64(capacity*8/10) || s.Errors > 0 || s.Queued > 0 {
			t.Errorf("with a capacity of %d: %+v", capacity, s)
		}
	})
}

func TestFreeThreadIsNeverBusy(t *testing.T) {
	withAndWithoutLanes(t, func(t *testing.T, v *powhash.Verifier, _ int) {
		for range 3 {
			if err := verifyWithin(v, time.Second); err != nil {
				t.Fatal(err)
			}
			if err := verifyWithin(v, kernelTime/2); err != context.DeadlineExceeded { //nolint:errorlint // ErrBusy would match too
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestOneStallIsSoonForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		family := toy.New()
		v := newVerifier(t, conformance.Open(t, family, powhash.Config{Backend: "reference", Threads: 1}), 0, 0)
		delay := 10 * time.Second
		family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(delay); return nil }
		for range 2 {
			_ = verifyWithin(v, time.Minute)
			delay = kernelTime
		}
		var calls sync.WaitGroup
		for range 10 {
			calls.Go(func() { _ = verifyWithin(v, time.Second) })
		}
		calls.Wait()
		if s := v.Stats(); s.Accepted != 12 {
			t.Errorf("got %+v", s)
		}
	})
}

func TestLeaversFreeTheirPlaces(t *testing.T) {
	withAndWithoutLanes(t, func(t *testing.T, v *powhash.Verifier, _ int) {
		ctx, cancel := context.WithCancel(t.Context())
		var calls sync.WaitGroup
		for range 1000 {
			calls.Go(func() { _, _ = v.Verify(ctx, toy.Share(1, 0, easiest)) })
		}
		synctest.Wait()
		if queued := v.Stats().Queued; queued < 800 {
			t.Errorf("%d are queued", queued)
		}
		// Some leave just as their turn comes.
		time.Sleep(kernelTime)
		cancel()
		calls.Wait()
		if err := verifyWithin(v, 20*kernelTime); err != nil || v.Stats().Queued > 0 {
			t.Errorf("afterwards: %v, %+v", err, v.Stats())
		}
		time.Sleep(time.Second) // for the batches that nobody waits for
	})
}

func TestErrBusyIsADeadline(t *testing.T) {
	if !errors.Is(powhash.ErrBusy, context.DeadlineExceeded) || errors.Is(context.DeadlineExceeded, powhash.ErrBusy) {
		t.Error("errors.Is must hold one way only")
	}
}

// An exiting Hasher ends the goroutine of its first batch, as t.Fatal would.
type exiting struct {
	powhash.Hasher
	exited *atomic.Bool
}

func (h exiting) HashBatch(ctx context.Context, work []powhash.Work, out []powhash.Result) error {
	if !h.exited.Swap(true) {
		runtime.Goexit()
	}
	return h.Hasher.HashBatch(ctx, work, out)
}

func TestWrapperMayEndItsGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		family := toy.New()
		v := newVerifier(t, exiting{conformance.Open(t, family, powhash.Config{Threads: 1}), new(atomic.Bool)}, 0, 0)
		family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(kernelTime); return nil }
		var calls sync.WaitGroup
		for range 100 {
			calls.Go(func() { _, _ = v.Verify(t.Context(), toy.Share(1, 0, easiest)) })
		}
		calls.Wait()
		if s := v.Stats(); s.Errors == 0 || s.Accepted < 50 {
			t.Errorf("got %+v", s)
		}
	})
}
