package customtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/engine"
)

// The inputs end at whichever of these limits comes first.
const (
	mostInputs = 1 << 16
	mostBytes  = 64 << 20
	mostTime   = 2 * time.Second
)

// longRuns returns New's runs, and then rounds of longer ones. Each round has twice the
// inputs of the last, so that a slow Sum still gets some of every kind.
func longRuns(ctx context.Context, code *usercode.Code) ([]usercode.Run, error) {
	start := time.Now()
	runs, err := code.ShortRuns(ctx)
	if err != nil {
		return nil, err
	}
	runs = slices.Clone(runs)
	random := rand.New(rand.NewPCG(2, 2))
	most := min(mostInputs, mostBytes/len(code.Known.Header))
	for length, inputs := 8, 0; inputs < most; length *= 2 {
		var round []usercode.Run
		for range length / 8 {
			round = append(round, code.RandomRun(random, 1+random.IntN(16)))
		}
		for _, first := range code.EdgeNonces(length) {
			round = append(round, code.NewRun(code.RandomRun(random, 1)[0].Header, first, length))
		}
		round = append(round, code.RandomRun(random, 3*length+1))

		for _, run := range round {
			if err := code.Solve(ctx, run); err != nil {
				return nil, err
			}
			runs, inputs = append(runs, run), inputs+len(run)
			if length > 8 && time.Since(start) > mostTime {
				return runs, nil
			}
		}
	}
	return runs, nil
}

// A checker compares a Scan or a Kernel with runs.
type checker struct {
	algorithm *custom.Algorithm
	code      *usercode.Code
	runs      []usercode.Run
}

func (c checker) checkScan(ctx context.Context) (err error) {
	if err := c.code.CheckScan(ctx, c.runs); err != nil {
		return err
	}
	// Several threads, even on one core, show the race detector any state that calls share.
	hasher, err := c.algorithm.New(ctx, powhash.Config{Backend: "scan", Threads: 4})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, hasher.Close()) }()
	return c.checkSearches(ctx, hasher, c.missedByScan)
}

func (c checker) missedByScan(missed engine.Answer) error {
	return fmt.Errorf("customtest: a search on several threads missed nonce %#x in the header %.1024x; are Sum, Precompute and Scan safe for concurrent use?",
		c.code.Layout.Nonce(missed.Header), missed.Header)
}

func (c checker) checkDevice(ctx context.Context, d powhash.Device) (err error) {
	hasher, err := c.algorithm.New(ctx, powhash.Config{Device: d})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, hasher.Close()) }()
	hashBatch := func(work []powhash.Work, out []powhash.Result) error { return hasher.HashBatch(ctx, work, out) }
	if err := c.code.CheckKernel(d, slices.Concat(c.runs...), hashBatch); err != nil {
		return err
	}
	return c.checkSearches(ctx, hasher, func(missed engine.Answer) error { return c.code.WrongSearch(d, missed) })
}

// checkSearches searches each long run for its best solutions. A Hasher re-checks what
// it delivers, so the only mistake left to look for is a missed solution.
func (c checker) checkSearches(ctx context.Context, hasher powhash.Hasher, explain func(missed engine.Answer) error) error {
	const shortest, solutions = 32, 16
	for _, run := range c.runs {
		if len(run) < shortest {
			continue
		}
		best := slices.SortedFunc(slices.Values(run), func(a, b engine.Answer) int {
			x, y := a.Digest.BE(), b.Digest.BE()
			return slices.Compare(x[:], y[:])
		})[:solutions]
		job := powhash.Job{Work: run[0].Work, Target: best[solutions-1].Digest.BE(), Start: c.code.Layout.Nonce(run[0].Header), Count: uint64(len(run))}
		job.Target[31] |= 1 // a zero target is refused

		found := map[uint64]bool{}
		_, err := hasher.Search(ctx, job, func(s powhash.Solution) bool {
			found[s.Nonce] = true
			return true
		})
		if err != nil && !errors.Is(err, powhash.ErrExhausted) {
			return err
		}
		for _, want := range best {
			if !found[c.code.Layout.Nonce(want.Header)] {
				return explain(want)
			}
		}
	}
	return nil
}
