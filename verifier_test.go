package powhash_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
	"github.com/powhash/powhash/internal/waitgroup"
	"github.com/powhash/powhash/sha256d"
)

var (
	easiest   = conformance.Easiest
	notHashed = powhash.Result{Digest: powhash.DigestFromBE(easiest)}
)

func newVerifier(t testing.TB, h powhash.Hasher, lo, hi uint64) *powhash.Verifier {
	t.Helper()
	v := powhash.NewVerifier(h)
	if err := v.SetHeights(context.Background(), lo, hi); err != nil {
		t.Fatal(err)
	}
	return v
}

// forged returns a share whose invented mix meets the target.
func forged(nonce, height uint64) powhash.Share {
	s := toy.Share(nonce, height, powhash.Target{0x10})
	for s.Mix[0]++; !s.Target.MetBy(toy.Seal(s.Header, s.Mix)); {
		s.Mix[1]++
	}
	return s
}

type judged struct {
	share powhash.Share
	want  powhash.Outcome
	err   string
}

func verdictCases() []judged {
	honest := toy.Hash(toy.Work(1, 15))
	below := powhash.Target(honest.Digest.BE())
	below[31]--
	refused := func(v powhash.Verdict) powhash.Outcome { return powhash.Outcome{Verdict: v, Result: notHashed} }
	noMix := func(target powhash.Target) powhash.Share {
		return powhash.Share{Work: toy.Work(1, 15), Mix: [32]byte{1}, Target: target, NoMix: true}
	}
	short := powhash.Work{Header: make([]byte, 39), Height: 15}
	return []judged{
		{toy.Share(1, 15, honest.Digest.BE()), powhash.Outcome{Verdict: powhash.Accepted, Result: honest}, ""},
		{toy.Share(1, 9, easiest), refused(powhash.Unverified), "9 is outside the window from 10 to 20"},
		{toy.Share(1, 10, easiest), powhash.Outcome{Verdict: powhash.Accepted, Result: honest}, ""},
		{toy.Share(1, 20, easiest), powhash.Outcome{Verdict: powhash.Accepted, Result: honest}, ""},
		{toy.Share(1, 21, easiest), refused(powhash.Unverified), "outside"},
		{toy.Share(1, math.MaxUint64, easiest), refused(powhash.Unverified), "outside"},
		{toy.Share(1, 15, below), refused(powhash.AboveTarget), ""},
		{forged(1, 15), powhash.Outcome{Verdict: powhash.BadMix, Result: honest}, ""},
		{noMix(easiest), powhash.Outcome{Verdict: powhash.Accepted, Result: honest}, ""},
		{noMix(below), powhash.Outcome{Verdict: powhash.AboveTarget, Result: honest}, ""},
		{powhash.Share{Work: short, Target: easiest, NoMix: true}, refused(powhash.Malformed), ""},
		{powhash.Share{Work: short, Target: easiest}, refused(powhash.Malformed), ""},
		{powhash.Share{Work: short}, refused(powhash.Unverified), "target is zero"},
		{powhash.Share{Target: easiest}, refused(powhash.Unverified), "outside"},
	}
}

func checkVerdicts(t *testing.T, h powhash.Hasher) {
	t.Helper()
	v, cases := newVerifier(t, h, 10, 20), verdictCases()
	var shares []powhash.Share
	for i, c := range cases {
		shares = append(shares, c.share)
		got, err := v.Verify(context.Background(), c.share)
		if (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("share %d: the error is %v, want %q", i, err, c.err)
		}
		if diff := cmp.Diff(c.want, got, conformance.CmpHashes); diff != "" {
			t.Errorf("share %d (-want +got):\n%s", i, diff)
		}
	}
	out := make([]powhash.Outcome, len(shares))
	if err := v.VerifyBatch(context.Background(), shares, out); !errors.Is(err, powhash.ErrHeight) || !strings.Contains(err.Error(), "(share 1)") {
		t.Errorf("VerifyBatch: %v", err)
	}
	for i, c := range cases {
		if diff := cmp.Diff(c.want, out[i], conformance.CmpHashes); diff != "" {
			t.Errorf("share %d of the batch (-want +got):\n%s", i, diff)
		}
	}
	// Each share was judged twice.
	want := powhash.Stats{Accepted: 8, AboveTarget: 4, BadMix: 2, Malformed: 4, Errors: 10}
	if diff := cmp.Diff(want, v.Stats()); diff != "" {
		t.Errorf("Stats (-want +got):\n%s", diff)
	}
	if v.VerifyBatch(context.Background(), shares, out[1:]) == nil || v.VerifyBatch(context.Background(), nil, nil) != nil {
		t.Error("VerifyBatch misjudges the length of out")
	}
}

func TestVerdicts(t *testing.T) {
	checkVerdicts(t, conformance.Open(t, toy.New(), powhash.Config{}))
	checkVerdicts(t, struct{ powhash.Hasher }{conformance.Open(t, toy.New(), powhash.Config{Backend: "reference"})})
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		checkVerdicts(t, conformance.Open(t, toy.New(), powhash.Config{Device: d}))
	})
}

// Verify has a separate fast path for sha256d shares.
func TestQuickVerdicts(t *testing.T) {
	h := conformance.Open(t, sha256d.Bitcoin, powhash.Config{})
	v, genesis := powhash.NewVerifier(h), powhash.Work{Header: header}
	exact, _ := powhash.ParseTarget("000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f")
	below, hashed := exact, powhash.Result{Digest: powhash.DigestFromBE(exact)}
	below[31]--
	check := func(ctx context.Context, s powhash.Share, verdict powhash.Verdict, result powhash.Result) {
		t.Helper()
		got, err := v.Verify(ctx, s)
		if (err != nil) != (verdict == powhash.Unverified) {
			t.Errorf("the error is %v, for a share that should be %v", err, verdict)
		}
		if diff := cmp.Diff(powhash.Outcome{Verdict: verdict, Result: result}, got, conformance.CmpHashes); diff != "" {
			t.Errorf("Verify (-want +got):\n%s", diff)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	check(ctx, powhash.Share{Work: genesis, Target: exact}, powhash.Accepted, hashed)
	check(ctx, powhash.Share{Work: genesis, Target: below}, powhash.AboveTarget, hashed)
	check(ctx, powhash.Share{Work: genesis}, powhash.Unverified, notHashed)
	check(ctx, powhash.Share{Target: exact}, powhash.Malformed, notHashed)
	cancel()
	check(ctx, powhash.Share{Work: genesis, Target: exact}, powhash.Unverified, notHashed)
	h.Close()
	check(context.Background(), powhash.Share{Work: genesis, Target: exact}, powhash.Unverified, notHashed)
	want := powhash.Stats{Accepted: 1, AboveTarget: 1, Malformed: 1, Errors: 3}
	if diff := cmp.Diff(want, v.Stats()); diff != "" {
		t.Errorf("Stats (-want +got):\n%s", diff)
	}
}

type blank struct{ powhash.Hasher }

func (blank) Info() powhash.Info { return powhash.Info{} }

func TestZeroVerifier(t *testing.T) {
	for _, v := range []*powhash.Verifier{powhash.NewVerifier(nil), powhash.NewVerifier(blank{}), {}} {
		checkZeroVerifier(t, v)
	}
}

func checkZeroVerifier(t *testing.T, v *powhash.Verifier) {
	share, out := toy.Share(1, 0, easiest), make([]powhash.Outcome, 1)
	want := powhash.Outcome{Verdict: powhash.Unverified, Result: notHashed}
	got, err := v.Verify(context.Background(), share)
	if err == nil {
		t.Error("Verify succeeded")
	}
	if diff := cmp.Diff(want, got, conformance.CmpHashes); diff != "" {
		t.Errorf("Verify (-want +got):\n%s", diff)
	}
	if v.VerifyBatch(context.Background(), []powhash.Share{share}, out) == nil {
		t.Error("VerifyBatch succeeded")
	}
	if diff := cmp.Diff(want, out[0], conformance.CmpHashes); diff != "" {
		t.Errorf("VerifyBatch (-want +got):\n%s", diff)
	}
	if v.SetHeights(context.Background(), 0, 0) == nil || v.Follow(0, 0) == nil {
		t.Error("SetHeights or Follow succeeded")
	}
	if diff := cmp.Diff(powhash.Stats{Errors: 2}, v.Stats()); diff != "" {
		t.Errorf("Stats (-want +got):\n%s", diff)
	}
}

// A screenCounter is an Algorithm that calls a function for each share that it screens.
type screenCounter struct {
	powhash.Algorithm
	screened func()
}

func (a screenCounter) Screen(s powhash.Share) powhash.Verdict {
	a.screened()
	return a.Algorithm.Screen(s)
}

type withAlgorithm struct {
	powhash.Hasher
	algorithm powhash.Algorithm
}

func (h withAlgorithm) Info() powhash.Info {
	info := h.Hasher.Info()
	info.Algorithm = h.algorithm
	return info
}

func TestCancelledBatchStopsScreening(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	screened := 0
	a := screenCounter{sha256d.Bitcoin, func() {
		screened++
		if screened == 1000 {
			cancel()
		}
	}}
	v := powhash.NewVerifier(withAlgorithm{conformance.Open(t, sha256d.Bitcoin, powhash.Config{}), a})
	malformed := slices.Repeat([]powhash.Share{{Target: easiest}}, 10_000)
	out := make([]powhash.Outcome, len(malformed))
	if err := v.VerifyBatch(ctx, malformed, out); !errors.Is(err, context.Canceled) || screened > 2000 {
		t.Errorf("%v, after screening %d shares", err, screened)
	}
	want := powhash.Stats{Malformed: uint64(screened), Errors: uint64(len(out) - screened)}
	if diff := cmp.Diff(want, v.Stats()); diff != "" {
		t.Errorf("Stats (-want +got):\n%s", diff)
	}
	unverified := powhash.Outcome{Verdict: powhash.Unverified, Result: notHashed}
	if diff := cmp.Diff(unverified, out[len(out)-1], conformance.CmpHashes); diff != "" {
		t.Errorf("the last outcome (-want +got):\n%s", diff)
	}
}

func TestLongBatch(t *testing.T) {
	h := conformance.Open(t, toy.New(), powhash.Config{})
	v := newVerifier(t, h, 0, 0)
	shares, out := make([]powhash.Share, 70_000), make([]powhash.Outcome, 70_000)
	for i := range shares {
		shares[i] = toy.Share(uint64(i), 0, easiest)
	}
	err := v.VerifyBatch(context.Background(), shares, out)
	if i := slices.IndexFunc(out, func(o powhash.Outcome) bool { return o.Verdict != powhash.Accepted }); i >= 0 || err != nil {
		t.Errorf("share %d is not accepted: %v", i, err)
	}

	shares[0].Height = 1
	h.Close()
	if err := v.VerifyBatch(context.Background(), shares[:2], out); !errors.Is(err, powhash.ErrHeight) || !errors.Is(err, powhash.ErrClosed) {
		t.Errorf("a stale share and a closed Hasher give %v", err)
	}
}

func TestRefusalsCostNoWork(t *testing.T) {
	family := toy.New()
	h := conformance.Open(t, family, powhash.Config{})
	v, built := powhash.NewVerifier(h), family.Built.Load()
	if _, err := v.Verify(context.Background(), toy.Share(1, 0, easiest)); !errors.Is(err, powhash.ErrHeight) || family.Built.Load() != built {
		t.Errorf("before SetHeights: %v", err)
	}
	if err := v.SetHeights(context.Background(), 10, 20); err != nil || !errors.Is(v.SetHeights(context.Background(), 0, math.MaxUint64), powhash.ErrHeight) {
		t.Fatalf("SetHeights: %v", err)
	}
	for _, c := range verdictCases() {
		if c.want.Result == notHashed {
			got, _ := v.Verify(context.Background(), c.share)
			if diff := cmp.Diff(c.want, got, conformance.CmpHashes); diff != "" {
				t.Errorf("Verify (-want +got):\n%s", diff)
			}
			if hashes := h.Info().Hashes; hashes > 0 {
				t.Errorf("%v after %d hashes, want none", got.Verdict, hashes)
			}
		}
	}
}

// A turnstile holds each call of a kernel until the test lets it through.
type turnstile struct {
	arrived chan int // the length of the call's batch
	pass    chan struct{}
}

func holdKernels(family *toy.Family) turnstile {
	s := turnstile{make(chan int, 1000), make(chan struct{})}
	family.Hashing = func(_ engine.Stop, b engine.Batch) error {
		s.arrived <- len(b.Work)
		<-s.pass
		return nil
	}
	return s
}

func TestWaitingCallsShareLanesAndMayLeave(t *testing.T) {
	family := toy.New()
	h := conformance.Open(t, family, powhash.Config{Threads: 1})
	v, gate := newVerifier(t, h, 0, 0), holdKernels(family)
	var calls waitgroup.Group
	verify := func(ctx context.Context, nonce uint64, want error) {
		s := toy.Share(nonce, 0, easiest)
		got, err := v.Verify(ctx, s)
		if !errors.Is(err, want) {
			t.Errorf("nonce %d: the error is %v, want %v", nonce, err, want)
		}
		if err == nil {
			accepted := powhash.Outcome{Verdict: powhash.Accepted, Result: toy.Hash(s.Work)}
			if diff := cmp.Diff(accepted, got, conformance.CmpHashes); diff != "" {
				t.Errorf("nonce %d (-want +got):\n%s", nonce, diff)
			}
		}
		clear(s.Header) // the race detector objects if it is still in use
	}

	calls.Go(func() { verify(context.Background(), 0, nil) })
	if n := <-gate.arrived; n != 1 {
		t.Fatalf("a lone call was hashed among %d", n)
	}
	for nonce := range uint64(5) {
		calls.Go(func() { verify(context.Background(), 1+nonce, nil) })
	}
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	verify(ctx, 6, context.DeadlineExceeded) // leaves the queue

	ctx, cancel = context.WithCancel(context.Background())
	left := make(chan struct{})
	go func() { verify(ctx, 7, context.Canceled); close(left) }()
	conformance.Eventually(t, "six calls wait", func() bool { return v.Stats().Queued == 6 })
	gate.pass <- struct{}{}
	if n := <-gate.arrived; n != 6 {
		t.Errorf("six waiting calls were hashed %d at a time", n)
	}
	cancel() // leaves a batch
	<-left
	close(gate.pass)
	calls.Wait()
}

func TestWindowMovesUnderLoad(t *testing.T) {
	const epochs = 20
	goroutines, family := runtime.NumGoroutine(), toy.New()
	h := conformance.Open(t, family, powhash.Config{Threads: 2})
	built, v := family.Built.Load(), newVerifier(t, h, 0, 9)
	conformance.Eventually(t, "the next epoch is built", func() bool { return family.Built.Load() == built+2 })

	var tip, accepted atomic.Uint64
	var miners waitgroup.Group
	for miner := range uint64(50) {
		miners.Go(func() {
			for nonce := miner << 32; ; nonce++ {
				s, want := toy.Share(nonce, tip.Load(), easiest), powhash.Accepted
				if nonce%4 == 0 {
					s, want = forged(nonce, s.Height), powhash.BadMix
				}
				switch got, err := v.Verify(context.Background(), s); {
				case err == nil && got.Verdict == want:
					accepted.Add(1)
				case err == nil || got.Verdict != powhash.Unverified:
					t.Errorf("%v, %v; want %v", got.Verdict, err, want)
				case errors.Is(err, powhash.ErrClosed):
					return
				case !errors.Is(err, powhash.ErrHeight):
					t.Error(err)
				}
				runtime.Gosched()
			}
		})
	}
	// A build ends only after shares of the previous window have been judged while it runs.
	family.Building = func(ctx context.Context, _ uint64) error {
		for before := accepted.Load(); accepted.Load() < before+100 && ctx.Err() == nil; {
			time.Sleep(100 * time.Microsecond)
		}
		return ctx.Err()
	}
	for epoch := range uint64(epochs) {
		lo := (epoch + 1) * toy.EpochLength
		if err := v.SetHeights(context.Background(), lo, lo+9); err != nil {
			t.Fatal(err)
		}
		tip.Store(lo)
		conformance.Eventually(t, "only three spares and the next epoch are held", func() bool { return family.Held.Load() <= 5 })
	}
	h.Close()
	miners.Wait()
	built = family.Built.Load() - built
	if built > epochs+2 || family.Held.Load() != 0 {
		t.Errorf("%d epochs were built and %d are held; want at most %d and 0", built, family.Held.Load(), epochs+2)
	}
	conformance.WaitForGoroutines(t, goroutines)
}
