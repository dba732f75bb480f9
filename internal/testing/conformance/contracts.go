package conformance

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/waitgroup"
)

// The checks in this file are that a Hasher behaves as its documentation says.

func keepGoing(powhash.Solution) bool { return true }

func (r *trial) endOfNonces(t *testing.T) {
	w := r.windows()[0]
	w = w.slice(len(w.all)-5, len(w.all))
	type end struct {
		start, count, done uint64
		err                error
	}
	first, last := w.all[0].Nonce, r.spec.LastNonce()
	ends := []end{
		{first, 4, 4, nil},
		{first, 5, 5, powhash.ErrExhausted},
		{first, 6, 5, powhash.ErrExhausted},
		{first, powhash.AllNonces, 5, powhash.ErrExhausted},
		{last, 0, 0, nil},
	}
	if r.spec.NonceBits == 32 {
		ends = append(ends, end{last + 1, 1, 0, powhash.ErrExhausted})
	}
	for _, e := range ends {
		var got []powhash.Solution
		job := powhash.Job{Work: w.Work, Target: Easiest, Start: e.start, Count: e.count}
		done, err := r.hasher.Search(context.Background(), job, func(s powhash.Solution) bool { got = append(got, s); return true })
		if done != e.done || !errors.Is(err, e.err) {
			t.Errorf("%d nonces from %#x: done %d, %v; want %d, %v", e.count, e.start, done, err, e.done, e.err)
		}
		sameSolutions(t, "at the end", got, w.all[:e.done])
	}
}

func (r *trial) stopAndResume(t *testing.T) {
	w := r.windows()[0]
	w = w.slice(max(len(w.all)-40, 0), len(w.all))
	job := w.job(w.ranked(3))
	var got []powhash.Solution
	for job.Count > 0 {
		stopped := false
		done, err := r.hasher.Search(context.Background(), job, func(s powhash.Solution) bool {
			got, stopped = append(got, s), true
			return false
		})
		if stopped && (err != nil || job.Start+done-1 != got[len(got)-1].Nonce) || !stopped && !errors.Is(err, powhash.ErrExhausted) {
			t.Fatalf("from %#x: done %d, %v, stopped %v", job.Start, done, err, stopped)
		}
		job.Start, job.Count = job.Start+done, job.Count-done
	}
	sameSolutions(t, "one at a time", got, w.meeting(job.Target))
}

func (r *trial) badInput(t *testing.T) {
	good := r.randomWork(0)
	for _, size := range []int{0, len(good.Header) - 1, len(good.Header) + 1, 1 << 16} {
		bad := powhash.Work{Header: make([]byte, size), Height: good.Height}
		_, hashErr := r.hasher.Hash(context.Background(), bad)
		batchErr := r.hasher.HashBatch(context.Background(), []powhash.Work{good, bad}, make([]powhash.Result, 2))
		_, searchErr := r.hasher.Search(context.Background(), powhash.Job{Work: bad, Target: Easiest, Count: 1}, keepGoing)
		if hashErr == nil || batchErr == nil || searchErr == nil {
			t.Errorf("a header of %d bytes: Hash %v, HashBatch %v, Search %v", size, hashErr, batchErr, searchErr)
		}
		if v := r.algorithm.Screen(powhash.Share{Work: bad, Target: Easiest}); v != powhash.Malformed {
			t.Errorf("a header of %d bytes is screened as %v", size, v)
		}
	}
	if v := r.algorithm.Screen(powhash.Share{Work: good, Target: Easiest}); v != powhash.Unverified {
		t.Errorf("a share that needs hashing is screened as %v", v)
	}
	if v := r.algorithm.Screen(powhash.Share{Work: good}); v != powhash.Unverified {
		t.Errorf("a zero target, which is the caller's fault, is screened as %v", v)
	}
	if r.hasher.HashBatch(context.Background(), []powhash.Work{good, good}, make([]powhash.Result, 1)) == nil {
		t.Error("HashBatch took too short an output")
	}
	if _, err := r.hasher.Search(context.Background(), powhash.Job{Work: good, Count: 1}, keepGoing); err == nil {
		t.Error("Search took a zero target")
	}
}

func (r *trial) cancellation(t *testing.T) {
	w := r.windows()[1]
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	job := w.job(Easiest)
	job.Count = powhash.AllNonces
	var got []powhash.Solution
	done, err := r.hasher.Search(ctx, job, func(s powhash.Solution) bool {
		got = append(got, s)
		if len(got) == 3 {
			cancel()
		}
		return true
	})
	if done != 3 || !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled at the third nonce: done %d, %v", done, err)
	}
	sameSolutions(t, "before cancellation", got, w.all[:3])

	_, hashErr := r.hasher.Hash(ctx, w.Work)
	batchErr := r.hasher.HashBatch(ctx, []powhash.Work{w.Work}, make([]powhash.Result, 1))
	if !errors.Is(hashErr, context.Canceled) || !errors.Is(batchErr, context.Canceled) {
		t.Errorf("once cancelled: Hash %v, HashBatch %v", hashErr, batchErr)
	}

	ctx, cancel = context.WithTimeout(context.Background(), 30*time.Millisecond)
	defer cancel()
	job.Target = Hardest
	if _, err := r.hasher.Search(ctx, job, keepGoing); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("after a deadline: %v", err)
	}
	r.checkSearch(t, w.slice(0, 8), Easiest) // nothing of the cancelled work lingers
}

// concurrency makes every kind of call, from inside a callback, beside a search that does not end.
func (r *trial) concurrency(t *testing.T) {
	w := r.windows()[1].slice(0, 8)
	ctx, cancel := context.WithCancel(context.Background())
	var background waitgroup.Group
	defer background.Wait()
	defer cancel()
	background.Go(func() {
		endless := powhash.Job{Work: w.Work, Target: Hardest, Count: 1 << 31}
		for ctx.Err() == nil {
			if _, err := r.hasher.Search(ctx, endless, keepGoing); err != nil && !errors.Is(err, context.Canceled) {
				t.Errorf("the other search: %v", err)
				return
			}
		}
	})

	_, err := r.hasher.Search(context.Background(), w.job(Easiest), func(s powhash.Solution) bool {
		checkHash(t, r.hasher, s.Work, w.all[0].Result)
		checkBatch(t, r.hasher, []powhash.Work{w.all[1].Work, w.all[2].Work}, []powhash.Result{w.all[1].Result, w.all[2].Result})
		r.checkSearch(t, w, w.ranked(3))
		if err := r.hasher.Prepare(context.Background(), w.Height, w.Height); err != nil {
			t.Errorf("Prepare: %v", err)
		}
		return false
	})
	if err != nil {
		t.Error(err)
	}
}

func (r *trial) allocations(t *testing.T) {
	config, ctx := r.config, context.Background()
	config.Threads = 1
	h, work := OpenReady(t, r.algorithm, config, 0), r.randomWork(0)
	work.Height = 0 // where no build is left to allocate in the background
	batch, out := slices.Repeat([]powhash.Work{work}, 8), make([]powhash.Result, 8)
	// AllocsPerRun counts the whole process, where another Hasher may be ending a build.
	// That can only add to a count, so the least of three is taken.
	count := func(runs int, call func() error) float64 {
		measure := func() float64 {
			return testing.AllocsPerRun(runs, func() {
				if err := call(); err != nil {
					t.Fatal(err)
				}
			})
		}
		return min(measure(), measure(), measure())
	}
	if n := count(4, func() error { _, err := h.Hash(ctx, work); return err }); n > 0 {
		t.Errorf("Hash allocates %v times", n)
	}
	if n := count(2, func() error { return h.HashBatch(ctx, batch, out) }); n > 2 {
		t.Errorf("HashBatch allocates %v times for %d inputs", n, len(batch))
	}
	search := func(nonces int) float64 {
		job := powhash.Job{Work: work, Target: Hardest, Count: uint64(nonces)}
		return count(1, func() error { _, err := h.Search(ctx, job, keepGoing); return err })
	}
	extra := max(r.Hashes, 24)
	if short, long := search(16), search(16+extra); long-short >= min(float64(extra)/2, 16) {
		t.Errorf("Search allocates %v times for 16 nonces and %v for %d", short, long, 16+extra)
	}
}

func (r *trial) closing(t *testing.T) {
	work := r.randomWork(0)
	job := powhash.Job{Work: work, Target: Easiest, Count: powhash.AllNonces}
	started, ended := make(chan struct{}), make(chan error, 1)
	start := sync.OnceFunc(func() { close(started) })
	go func() {
		defer start()
		_, err := r.hasher.Search(context.Background(), job, func(powhash.Solution) bool { start(); return true })
		ended <- err
	}()
	<-started
	if err := r.hasher.Close(); err != nil {
		t.Errorf("Close: %v", err)
	}

	_, hashErr := r.hasher.Hash(context.Background(), work)
	_, searchErr := r.hasher.Search(context.Background(), job, keepGoing)
	for call, err := range map[string]error{
		"the running Search": <-ended,
		"Hash":               hashErr,
		"HashBatch":          r.hasher.HashBatch(context.Background(), []powhash.Work{work}, make([]powhash.Result, 1)),
		"Search":             searchErr,
		"Prepare":            r.hasher.Prepare(context.Background(), work.Height, work.Height),
	} {
		if !errors.Is(err, powhash.ErrClosed) {
			t.Errorf("after Close, %s gave %v", call, err)
		}
	}
}
