package powhash_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
	"github.com/powhash/powhash/internal/waitgroup"
)

// A liar is a device whose batches are all wrong.
type liar struct {
	powhash.Hasher
	says powhash.Result
	lies atomic.Int64
}

func (l *liar) Info() powhash.Info {
	info := l.Hasher.Info()
	info.Device.Name = "liar"
	return info
}

func (l *liar) HashBatch(_ context.Context, work []powhash.Work, out []powhash.Result) error {
	for i := range work {
		out[i] = l.says
	}
	l.lies.Add(int64(len(work)))
	return nil
}

func TestFaultyDeviceGetsNobodyBanned(t *testing.T) {
	family := toy.New()
	h := &liar{Hasher: conformance.Open(t, family, powhash.Config{Threads: 1}), says: notHashed}
	checkVerdicts(t, h)
	h.judges(t, family, func(nonce uint64) powhash.Share { return toy.Share(nonce, 0, easiest) }, powhash.Accepted)
}

// A glitch that zeroes a digest would pass any test for a block.
func TestFaultyDeviceMakesNoBlockOfJunk(t *testing.T) {
	family := toy.New()
	h := &liar{Hasher: conformance.Open(t, family, powhash.Config{Threads: 1})}
	junk := func(nonce uint64) powhash.Share {
		return powhash.Share{Work: toy.Work(nonce, 0), Target: powhash.Target{8: 1}, NoMix: true}
	}
	h.judges(t, family, junk, powhash.AboveTarget)
}

// judges checks the verdicts of Verify and VerifyBatch, until each has had lies from the device.
func (l *liar) judges(t *testing.T, family *toy.Family, share func(nonce uint64) powhash.Share, want powhash.Verdict) {
	v := newVerifier(t, l, 0, 0)
	family.Hashing = func(engine.Stop, engine.Batch) error { time.Sleep(time.Millisecond); return nil }
	shares, out := make([]powhash.Share, 30), make([]powhash.Outcome, 30)
	for i := range shares {
		shares[i] = share(uint64(i))
	}
	oneByOne := func() {
		var calls waitgroup.Group
		for i := range shares {
			calls.Go(func() { out[i], _ = v.Verify(context.Background(), shares[i]) })
		}
		calls.Wait()
	}
	together := func() { _ = v.VerifyBatch(context.Background(), shares, out) }
	for _, verify := range []func(){oneByOne, together} {
		before := l.lies.Load()
		conformance.Eventually(t, "shares reach the device", func() bool {
			verify()
			for i, got := range out {
				outcome := powhash.Outcome{Verdict: want, Result: toy.Hash(shares[i].Work)}
				if got != outcome {
					t.Fatalf("share %d (-want +got):\n%s", i, cmp.Diff(outcome, got, conformance.CmpHashes))
				}
			}
			return l.lies.Load() > before+10
		})
	}
}

func TestSharesReachADeviceAtEachHeight(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		h := &batchCounter{Hasher: conformance.Open(t, toy.New(), powhash.Config{Device: d})}
		v := powhash.NewVerifier(h)
		for _, height := range []uint64{99, 100, 99} {
			if err := v.Follow(height-1, height); err != nil {
				t.Fatal(err)
			}
			shares, out := make([]powhash.Share, 50), make([]powhash.Outcome, 50)
			for i := range shares {
				shares[i] = toy.Share(uint64(i), height-uint64(i%2), easiest)
			}
			conformance.Eventually(t, "the device hashes the newer half", func() bool {
				before := h.batched.Load()
				err := v.VerifyBatch(context.Background(), shares, out)
				for i, got := range out {
					want := powhash.Outcome{Verdict: powhash.Accepted, Result: toy.Hash(shares[i].Work)}
					if got != want {
						t.Fatalf("share %d at %d, with the error %v (-want +got):\n%s", i, shares[i].Height, err, cmp.Diff(want, got, conformance.CmpHashes))
					}
				}
				return h.batched.Load()-before == 25
			})
		}
	})
}
