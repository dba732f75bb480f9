package powhash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/powhash/powhash/internal/link"
)

const (
	// batchPiece bounds the memory of VerifyBatch, however many shares it is given.
	batchPiece = 1 << 16

	// screenRun is how many shares are screened between looks at the context.
	screenRun = 256

	// singlesRun is how many shares each thread hashes between looks at a device that is moving.
	singlesRun = 8
)

// VerifyBatch sets out[i] to the outcome of shares[i]. out must be at least as
// long as shares. It takes its turns on the threads beside the calls of Verify, and
// never gets [ErrBusy].
//
// A share for which Verify would return an error is left Unverified. The others
// are still judged, and the first such error is returned. A failure of the Hasher
// leaves Unverified the shares that it was hashing, and a cancellation all that were
// not yet judged. Either is joined to that error, so that a stale share cannot hide it.
func (v *Verifier) VerifyBatch(ctx context.Context, shares []Share, out []Outcome) error {
	if len(out) < len(shares) {
		v.counts.Add(int(Unverified), uint64(len(shares)))
		return fmt.Errorf("powhash: room for %d outcomes, but %d shares", len(out), len(shares))
	}
	out = out[:len(shares)]
	for i := range out {
		out[i] = unverified
	}
	defer v.countAll(out)
	a := v.enter()
	defer v.leave(a)

	b := batch{v, shares, out}
	var first, failure error
	pending := make([]int, 0, min(len(shares), batchPiece))
	for i := range shares {
		if i%screenRun == 0 && ctx.Err() != nil {
			failure = cmp.Or(failure, ctx.Err())
			break
		}
		verdict, err := v.screen(&shares[i], a)
		out[i].Verdict = verdict
		if err != nil && first == nil {
			first = fmt.Errorf("%w (share %d)", err, i)
		}
		if err == nil && verdict == Unverified {
			pending = append(pending, i)
		}
		if len(pending) == cap(pending) || i == len(shares)-1 {
			failure = cmp.Or(failure, b.judgeReadyFirst(ctx, a, pending))
			pending = pending[:0]
		}
	}
	if first == nil {
		return failure
	}
	return errors.Join(first, failure)
}

func (v *Verifier) countAll(outcomes []Outcome) {
	var shares [Malformed + 1]uint64
	for i := range outcomes {
		shares[outcomes[i].Verdict]++
	}
	for verdict, n := range shares {
		v.counts.Add(verdict, n)
	}
}

// A batch is a call of VerifyBatch. Its methods judge the shares with the given indices.
type batch struct {
	*Verifier
	shares []Share
	out    []Outcome
}

// judgeReadyFirst keeps a build from holding up the shares that do not need it.
func (b batch) judgeReadyFirst(ctx context.Context, a admission, indices []int) error {
	if a.window == nil {
		return b.recompute(ctx, indices)
	}
	ready, unready := partition(indices, func(i int) bool { return a.ready.Contains(b.shares[i].Height) })
	failure := b.recompute(ctx, ready)
	b.unready.Add(int64(len(unready)))
	failure = cmp.Or(failure, b.recompute(ctx, unready))
	b.unready.Add(-int64(len(unready)))
	return b.retryForMemory(ctx, a, failure, len(unready), func() error {
		indices, _ = partition(indices, func(i int) bool { return b.out[i].Verdict == Unverified })
		return b.recompute(ctx, indices)
	})
}

func partition(indices []int, passes func(int) bool) (passed, failed []int) {
	for _, i := range indices {
		if passes(i) {
			passed = append(passed, i)
		} else {
			failed = append(failed, i)
		}
	}
	return passed, failed
}

// recompute gives a device only the newest height, and has the CPU judge until it is there.
func (b batch) recompute(ctx context.Context, indices []int) error {
	if b.device == nil || len(indices) == 0 {
		return b.recomputeTogether(ctx, indices)
	}
	byHeight := func(i, j int) int { return cmp.Compare(b.shares[i].Height, b.shares[j].Height) }
	newest := b.shares[slices.MaxFunc(indices, byHeight)].Work
	indices, older := partition(indices, func(i int) bool { return !b.usesHeight || b.shares[i].Height == newest.Height })
	for len(indices) > 0 {
		if b.device.enter(newest) {
			defer b.device.leave()
			break
		}
		n := min(len(indices), singlesRun*b.threads)
		if err := b.recomputeSingly(ctx, indices[:n]); err != nil {
			return err
		}
		indices = indices[n:]
	}
	return cmp.Or(b.recomputeTogether(ctx, indices), b.recomputeSingly(ctx, older))
}

func (b batch) recomputeTogether(ctx context.Context, indices []int) error {
	if len(indices) == 0 {
		return nil
	}
	work, results := make([]Work, len(indices)), make([]Result, len(indices))
	for n, i := range indices {
		work[n] = b.shares[i].Work
	}
	err := b.hasher.HashBatch(ctx, work, results)
	if errors.Is(err, link.ErrPanicked) { // one miner's header must not cost the others their shares
		return cmp.Or(err, b.recomputeSingly(ctx, indices))
	}
	if err != nil {
		return err
	}
	var doubted []int
	for n, i := range indices {
		if b.device == nil || b.trusts(&b.shares[i], &results[n]) {
			b.out[i] = Outcome{b.judge(&b.shares[i], &results[n]), results[n]}
		} else {
			doubted = append(doubted, i)
		}
	}
	return b.recomputeSingly(ctx, doubted)
}

// recomputeSingly calls Hash, which always runs on the CPU.
func (b batch) recomputeSingly(ctx context.Context, indices []int) error {
	var taken atomic.Int64
	judgeSome := func() (panicked error) {
		for n := taken.Add(1); n <= int64(len(indices)); n = taken.Add(1) {
			i := indices[n-1]
			result, err := b.hasher.Hash(ctx, b.shares[i].Work)
			switch {
			case err == nil:
				b.out[i] = Outcome{b.judge(&b.shares[i], &result), result}
			case errors.Is(err, link.ErrPanicked):
				panicked = cmp.Or(panicked, err)
			default:
				return err
			}
		}
		return panicked
	}
	var threads sync.WaitGroup
	failures := slices.Repeat([]error{link.ErrExited}, min(b.threads, len(indices)))
	for thread := range failures {
		threads.Add(1)
		go func() {
			defer threads.Done()
			failures[thread] = judgeSome()
		}()
	}
	threads.Wait()
	return cmp.Or(failures...)
}
