package powhash

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/powhash/powhash/internal/link"
	"github.com/powhash/powhash/internal/shed"
)

// A Verifier judges shares for a pool or a node. It is safe for concurrent use, and
// is meant to be called from one goroutine for each connection.
//
// A verdict is about the share, and an error is about the caller or this machine.
// So never count an error against a miner. The checks run in this order: the
// target, the height, [Algorithm.Screen], the recomputed mix, and the recomputed
// digest.
//
// A burst that fits in half of its deadline loses nothing. Under overload the Verifier
// gives verdicts at its capacity, and sheds the excess with [ErrBusy]. A call with no
// deadline waits its turn.
//
// A share is strong if its digest meets 1/1024 of its Target, as a block's nearly always
// does. Shares whose mix claims such a digest go first, for up to half of the capacity.
// Each strong result and each refusal of a device is confirmed on the CPU, so that a faulty
// card neither makes a block of junk nor gets a miner banned.
type Verifier struct {
	hasher     Hasher
	algorithm  Algorithm
	threads    int
	usesHeight bool

	quick   link.QuickHasher[Digest]  // nil unless a hash is too quick to be worth a queue
	batches *shed.Queue[Work, Result] // nil if the Hasher has no lanes
	singles *shed.Queue[Work, Result] // for the CPU beside a device, or for a Hasher without lanes
	device  *device                   // nil on a CPU

	windows *windows
	counts  link.Counters // has a count for each verdict, and busyCount for ErrBusy
	unready atomic.Int64  // shares whose height is not yet ready
}

const (
	busyCount = int(Malformed) + 1

	// mostLanes keeps sums from overflowing, whatever a third-party Hasher says.
	mostLanes = 1 << 24
)

var (
	errNoHasher   = errors.New("powhash: the Verifier has no Hasher")
	errZeroTarget = errors.New("powhash: the share's target is zero")

	unhashed   = Result{Digest: DigestFromBE([32]byte(bytes.Repeat([]byte{0xff}, 32)))}
	unverified = Outcome{Unverified, unhashed}
)

// NewVerifier returns a Verifier that hashes with h. It has nothing to close of
// its own: closing h ends its work. It takes over h's prepared range, so do not
// also call h.Prepare, or give h to another Verifier.
//
// If h is nil, or its Info has no Algorithm, it returns the zero Verifier, whose
// every call is an error.
func NewVerifier(h Hasher) *Verifier {
	v := new(Verifier)
	if h == nil {
		return v
	}
	info := h.Info()
	if info.Algorithm == nil {
		return v
	}
	v.hasher, v.algorithm, v.usesHeight = h, info.Algorithm, info.Algorithm.UsesHeight()
	v.windows = &windows{ready: noHeights}
	v.threads = min(info.Threads, mostLanes)
	if v.threads <= 0 {
		v.threads = runtime.GOMAXPROCS(0)
	}
	width := min(info.Lanes, mostLanes)
	if info.Device != (Device{}) {
		v.device = &device{hasher: h, usesHeight: v.usesHeight}
	} else if width > 1 {
		width *= min(v.threads, mostLanes/width)
	}
	if width > 1 {
		v.batches = newQueue(h, min(v.threads, runtime.GOMAXPROCS(0)), width)
	}
	if link.IsQuick(info.Algorithm) {
		v.quick, _ = h.(link.QuickHasher[Digest])
	} else if info.Threads > 0 && (v.batches == nil || v.device != nil) {
		v.singles = newQueue(h, v.threads, 1)
	}
	return v
}

func newQueue(h Hasher, threads, width int) *shed.Queue[Work, Result] {
	return shed.New(shed.Config[Work, Result]{
		Threads: threads, Width: width, Hash: h.Hash, HashBatch: h.HashBatch,
		Copy: Work.set, ErrBusy: ErrBusy, ErrExited: link.ErrExited,
	})
}

// Verify judges one share. A lone call is hashed at once. Calls that arrive while
// every thread is busy wait their turn, and are hashed together in SIMD lanes. A call
// whose turn would come too late for its deadline gets [ErrBusy].
//
// It is an error if the share's Target is zero, or if the algorithm uses heights and
// the share's is outside the window of [Verifier.Follow] or [Verifier.SetHeights].
func (v *Verifier) Verify(ctx context.Context, s Share) (o Outcome, err error) {
	if limit := DigestFromBE(s.Target); v.quick != nil && limit != (Digest{}) {
		if digest, ok := v.quick.QuickHash(ctx, s.Header); ok {
			o.Verdict, o.Digest = AboveTarget, digest
			if digest.atMost(limit) {
				o.Verdict = Accepted
			}
			v.counts.Add(int(o.Verdict), 1)
			return o, nil
		}
	}
	o, err = v.verify(ctx, &s)
	if err != nil && errors.Is(err, ErrBusy) {
		v.counts.Add(busyCount, 1)
	} else {
		v.counts.Add(int(o.Verdict), 1)
	}
	return o, err
}

func (v *Verifier) verify(ctx context.Context, s *Share) (Outcome, error) {
	a := v.enter()
	defer v.leave(a)
	if verdict, err := v.screen(s, a); verdict != Unverified || err != nil {
		return Outcome{verdict, unhashed}, err
	}
	result, hashed, err := v.awaitHeight(ctx, a, s.Work)
	if !hashed && err == nil {
		result, err = v.hashInLine(ctx, s)
	}
	err = v.retryForMemory(ctx, a, err, 1, func() (err error) {
		result, err = v.hasher.Hash(ctx, s.Work)
		return err
	})
	if err != nil {
		return unverified, err
	}
	return Outcome{v.judge(s, &result), result}, nil
}

// screen makes the checks that need no hash. Its error is the caller's fault.
func (v *Verifier) screen(s *Share, a admission) (Verdict, error) {
	switch {
	case v.hasher == nil:
		return Unverified, errNoHasher
	case s.Target == Target{}:
		return Unverified, errZeroTarget
	case v.usesHeight && !a.heights.Contains(s.Height):
		return Unverified, a.refusal(s.Height)
	}
	// A third-party Algorithm may not know of NoMix, or may give a verdict that has no name.
	verdict := v.algorithm.Screen(*s)
	if s.NoMix && verdict != Malformed || verdict > Malformed {
		return Unverified, nil
	}
	return verdict, nil
}

// hashInLine hashes a share whose height is ready, in its turn.
func (v *Verifier) hashInLine(ctx context.Context, s *Share) (Result, error) {
	if v.batches != nil && v.device == nil {
		// Checking for a strong claim costs a tenth of a hash from a full dataset, so it is
		// skipped while nothing is queued.
		result, _, err := v.batches.Hash(ctx, s.Work, v.batches.Len() > 0 && v.claimsStrong(s))
		return result, err
	}
	strong := v.claimsStrong(s)
	if v.batches != nil && !strong && v.device.enter(s.Work) {
		result, onDevice, err := v.hashForDevice(ctx, s.Work)
		if err != nil || !onDevice || v.trusts(s, &result) {
			return result, err
		}
		strong = s.Target.strong().MetBy(result.Digest)
	}
	if v.singles == nil {
		return v.hasher.Hash(ctx, s.Work)
	}
	result, _, err := v.singles.Hash(ctx, s.Work, strong)
	return result, err
}

func (v *Verifier) hashForDevice(ctx context.Context, w Work) (_ Result, onDevice bool, _ error) {
	defer v.device.leave()
	return v.batches.Hash(ctx, w, false)
}

// claimsStrong reports whether a screened share's mix claims a strong digest.
func (v *Verifier) claimsStrong(s *Share) bool {
	meets := func(t Target) bool {
		return v.algorithm.Screen(Share{Work: s.Work, Mix: s.Mix, Target: t}) == Unverified
	}
	// A Screen that passes even the hardest target ignores the mix.
	return v.usesHeight && !s.NoMix && meets(s.Target.strong()) && !meets(Target{31: 1})
}

// trusts reports whether a device's result may stand without the CPU's confirmation.
func (v *Verifier) trusts(s *Share, r *Result) bool {
	return v.judge(s, r) == Accepted && !s.Target.strong().MetBy(r.Digest)
}

func (v *Verifier) judge(s *Share, r *Result) Verdict {
	switch {
	case v.usesHeight && !s.NoMix && s.Mix != r.Mix:
		return BadMix
	case !s.Target.MetBy(r.Digest):
		return AboveTarget
	}
	return Accepted
}

// Stats is a snapshot of a [Verifier], for metrics. All but Queued count shares, of
// Verify and VerifyBatch alike, from NewVerifier on. Each share is in one field.
type Stats struct {
	// Queued is the shares now waiting for a lane, or whose height is not yet ready. The
	// shares of VerifyBatch join no line, so they count only while their height is not ready.
	Queued int

	Accepted, AboveTarget, BadMix, Malformed uint64

	Busy   uint64 // refused with ErrBusy
	Errors uint64 // left Unverified by any other error
}

// Stats returns what the Verifier has done so far. It is cheap, and works after the
// Hasher is closed.
func (v *Verifier) Stats() Stats {
	stats := Stats{
		Queued:      int(v.unready.Load()),
		Accepted:    v.counts.Sum(int(Accepted)),
		AboveTarget: v.counts.Sum(int(AboveTarget)),
		BadMix:      v.counts.Sum(int(BadMix)),
		Malformed:   v.counts.Sum(int(Malformed)),
		Busy:        v.counts.Sum(busyCount),
		Errors:      v.counts.Sum(int(Unverified)),
	}
	for _, q := range []*shed.Queue[Work, Result]{v.batches, v.singles} {
		if q != nil {
			stats.Queued += q.Len()
		}
	}
	return stats
}
