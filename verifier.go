package powhash

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
)

// A Verifier judges shares for a pool. It is safe for concurrent use, and is
// meant to be called from one goroutine for each connection.
//
// A verdict is about the share, and an error is about the caller or this machine.
// So never count an error against a miner. The checks run in this order: the
// target, the height, [Algorithm.Screen], the recomputed mix, and the recomputed
// digest.
//
// On a device, each refusal is confirmed on the CPU, so that a faulty card never
// gets a miner banned. Acceptances are only sampled: call [Hasher.Hash] before
// submitting a block.
type Verifier struct {
	hasher     Hasher
	algorithm  Algorithm
	threads    int
	usesHeight bool
	onDevice   bool
	gatherer   *gatherer   // nil if gathering gains nothing
	quick      quickHasher // or nil

	moving chan struct{} // held by SetHeights
	mu     sync.Mutex
	window *window // nil until SetHeights
}

// A quickHasher is one of this module's, which may have a way round Screen and
// Hash for a hash that takes only nanoseconds.
type quickHasher interface {
	QuickHash(ctx context.Context, header []byte) (_ Digest, ok bool)
}

var (
	errNoHasher   = errors.New("powhash: the Verifier has no Hasher")
	errZeroTarget = errors.New("powhash: the share's target is zero")

	unhashed = Result{Digest: DigestFromBE([32]byte(bytes.Repeat([]byte{0xff}, 32)))}
)

// NewVerifier returns a Verifier that hashes with h. It has nothing to close of
// its own: closing h ends its work. It takes over h's prepared range, so do not
// also call h.Prepare, or give h to another Verifier.
//
// If h is nil it returns the zero Verifier, whose every call is an error.
func NewVerifier(h Hasher) *Verifier {
	if h == nil {
		return new(Verifier)
	}
	info := h.Info()
	v := &Verifier{
		hasher:     h,
		algorithm:  info.Algorithm,
		threads:    max(info.Threads, 1),
		usesHeight: info.Algorithm.UsesHeight(),
		onDevice:   info.Device != Device{},
		moving:     make(chan struct{}, 1),
	}
	v.quick, _ = h.(quickHasher)
	if info.Lanes > 1 {
		v.gatherer = &gatherer{hasher: h, threads: min(v.threads, runtime.GOMAXPROCS(0)), full: info.Lanes}
		if !v.onDevice {
			v.gatherer.full *= v.threads
		}
	}
	return v
}

// Verify judges one share. A lone call is hashed at once. Calls that arrive while
// every thread is busy wait their turn, and are hashed together in SIMD lanes.
//
// It is an error if the share's Target is zero, or if the algorithm uses heights
// and the share's is outside the window of [Verifier.SetHeights].
func (v *Verifier) Verify(ctx context.Context, s Share) (o Outcome, err error) {
	if limit := DigestFromBE(s.Target); v.quick != nil && limit != (Digest{}) {
		if digest, ok := v.quick.QuickHash(ctx, s.Header); ok {
			if o.Verdict, o.Digest = AboveTarget, digest; digest.atMost(limit) {
				o.Verdict = Accepted
			}
			return o, nil
		}
	}
	return v.verify(ctx, s)
}

func (v *Verifier) verify(ctx context.Context, s Share) (Outcome, error) {
	var w *window
	if v.usesHeight {
		w = v.enterWindow()
		defer w.leave()
	}
	if err := v.admit(&s, w); err != nil {
		return Outcome{Unverified, unhashed}, err
	}
	if verdict := v.algorithm.Screen(s); verdict != Unverified {
		return Outcome{verdict, unhashed}, nil
	}

	if v.gatherer != nil && (!v.onDevice || w.suitsDevice(s.Height)) {
		result, batched, err := v.gatherer.hash(ctx, s.Work, w)
		if err != nil {
			return Outcome{Unverified, unhashed}, err
		}
		if verdict := v.judge(&s, &result); verdict == Accepted || !batched || !v.onDevice {
			return Outcome{verdict, result}, nil
		}
	}
	result, err := v.hasher.Hash(ctx, s.Work)
	if err != nil {
		return Outcome{Unverified, unhashed}, err
	}
	return Outcome{v.judge(&s, &result), result}, nil
}

// admit returns the caller's fault, if a share cannot be judged.
func (v *Verifier) admit(s *Share, w *window) error {
	switch {
	case v.hasher == nil:
		return errNoHasher
	case s.Target == Target{}:
		return errZeroTarget
	case v.usesHeight:
		return w.check(s.Height)
	}
	return nil
}

func (v *Verifier) judge(s *Share, r *Result) Verdict {
	switch {
	case v.usesHeight && s.Mix != r.Mix:
		return BadMix
	case !s.Target.MetBy(r.Digest):
		return AboveTarget
	}
	return Accepted
}
