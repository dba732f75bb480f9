package conformance

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// Every digest meets Easiest, and in practice no digest meets Hardest.
var (
	Easiest = powhash.Target(bytes.Repeat([]byte{0xff}, 32))
	Hardest = powhash.Target{31: 1}
)

// An oracle is seeded inputs and the reference backend's results for them, each
// computed on first use.
type oracle struct {
	spec    *engine.Spec
	batch   func() ([]powhash.Work, []powhash.Result)
	windows func() []window
}

// A window is a run of nonces of one header, all hashed.
type window struct {
	powhash.Work
	all []powhash.Solution
}

func newOracle(t *testing.T, c Case) *oracle {
	o := &oracle{spec: engine.SpecOf(c.Algorithm)}
	reference := Open(t, c.Algorithm, powhash.Config{Backend: "reference"})
	hash := func(w powhash.Work) powhash.Result {
		r, err := reference.Hash(context.Background(), w)
		if err != nil {
			t.Errorf("the reference: %v", err)
		}
		return r
	}
	o.batch = sync.OnceValues(func() (work []powhash.Work, results []powhash.Result) {
		for i := range c.Hashes {
			work = append(work, c.randomWork(i))
			results = append(results, hash(work[i]))
		}
		return work, results
	})
	o.windows = sync.OnceValue(func() (windows []window) {
		// The ends of the nonce space, and a carry out of the nonce's lower half.
		n := uint64(c.Hashes)
		for i, start := range []uint64{o.spec.LastNonce() - n + 1, 0, 0x81<<(o.spec.NonceBits/2) - n/3} {
			w := window{Work: c.randomWork(c.Hashes + i)}
			for offset := range n {
				work := o.spec.WithNonce(w.Work, start+offset)
				w.all = append(w.all, powhash.Solution{Nonce: start + offset, Work: work, Result: hash(work)})
			}
			windows = append(windows, w)
		}
		return windows
	})
	return o
}

// randomWork returns the i-th input. Neighbours differ in length and height too.
func (c Case) randomWork(i int) powhash.Work {
	sizes := engine.SpecOf(c.Algorithm).HeaderSizes()
	w := powhash.Work{Header: make([]byte, sizes[i%len(sizes)])}
	random := rand.New(rand.NewPCG(1, uint64(i)))
	for j := range w.Header {
		w.Header[j] = byte(random.Uint32())
	}
	if len(c.Heights) > 0 {
		w.Height = c.Heights[i%len(c.Heights)]
	}
	return w
}

func (w window) job(target powhash.Target) powhash.Job {
	return powhash.Job{Work: w.Work, Target: target, Start: w.all[0].Nonce, Count: uint64(len(w.all))}
}

func (w window) slice(from, to int) window { return window{w.Work, w.all[from:to]} }

func (w window) meeting(target powhash.Target) (solutions []powhash.Solution) {
	for _, s := range w.all {
		if digest := s.Digest.BE(); bytes.Compare(digest[:], target[:]) <= 0 {
			solutions = append(solutions, s)
		}
	}
	return solutions
}

// ranked returns the n-th smallest digest, from 0, as a target.
func (w window) ranked(n int) powhash.Target {
	digests := make([]powhash.Target, len(w.all))
	for i, s := range w.all {
		digests[i] = s.Digest.BE()
	}
	slices.SortFunc(digests, func(a, b powhash.Target) int { return bytes.Compare(a[:], b[:]) })
	return digests[n]
}

// Solve returns every solution of a job that must run to its end.
func Solve(t testing.TB, h powhash.Hasher, job powhash.Job) (solutions []powhash.Solution) {
	t.Helper()
	done, err := h.Search(context.Background(), job, func(s powhash.Solution) bool {
		solutions = append(solutions, s)
		return true
	})
	if whole := err == nil && done == job.Count; !whole && !errors.Is(err, powhash.ErrExhausted) {
		t.Fatalf("Search did %d of %d nonces: %v", done, job.Count, err)
	}
	return solutions
}

func sameSolutions(t testing.TB, what string, got, want []powhash.Solution) {
	t.Helper()
	same := func(a, b powhash.Solution) bool {
		return a.Nonce == b.Nonce && a.Result == b.Result && a.Height == b.Height && bytes.Equal(a.Header, b.Header)
	}
	// A wrong kernel can spoil thousands of solutions, so only the first difference is shown.
	at := func(solutions []powhash.Solution, i int) []powhash.Solution {
		return solutions[i:min(i+1, len(solutions))]
	}
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || !same(got[i], want[i]) {
			diff := cmp.Diff(at(want, i), at(got, i), CmpHashes)
			t.Fatalf("%s: %d solutions, want %d; the first difference is at %d (-want +got):\n%s", what, len(got), len(want), i, diff)
		}
	}
}
