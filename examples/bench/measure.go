package main

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
)

// largestBatch is enough to keep a GPU busy.
const largestBatch = 1 << 18

// A trial is one algorithm on one backend.
type trial struct {
	algorithm powhash.Algorithm
	config    powhash.Config
}

func (t trial) measure(ctx context.Context, o *options, progress *cli.ProgressLine) (r row, err error) {
	defer progress.Clear()
	hasher, err := cli.Open(ctx, t.algorithm, t.config, cli.Warn)
	if err != nil {
		return r, err
	}
	defer hasher.Close()

	info := hasher.Info()
	r = row{Algorithm: t.algorithm.Name(), Backend: info.Backend, Device: info.Device.Name}
	round := uint64(info.Lanes)
	if r.Device == "" {
		r.Threads = info.Threads
		round *= uint64(info.Threads)
	}
	l := load{ctx: ctx, hasher: hasher, size: cli.HeaderSize(t.algorithm), round: round}
	if t.algorithm.UsesHeight() {
		l.height, r.Height = o.height, o.height
		// A search waits for its epoch. Prepare would also start on the next, and take a core from the rates.
		if _, err := l.search(1); err != nil {
			return r, err
		}
		progress.Clear()
	}
	for _, mode := range cli.List(o.modes) {
		switch mode {
		case "search":
			search := func(least time.Duration) (cli.Rate, error) { return rate(least, round, l.search) }
			err = r.measureSearch(o.duration, search, wattsOf(info.Device))
		case "batch":
			r.Batch, err = rate(o.duration, round, l.batch)
		case "hash":
			r.Hash, err = rate(o.duration, 1, l.hash)
		}
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

// rate times whole calls, so that no work is in flight at either end. Each call is a
// whole number of rounds, since a partial round takes as long as a full one. The short
// calls that find the right size are also the warm-up.
func rate(least time.Duration, round uint64, hash func(n uint64) (time.Duration, error)) (cli.Rate, error) {
	var hashes uint64
	var total time.Duration
	for n, warm := uint64(1), false; total < least; {
		took, err := hash(n * round)
		switch {
		case err != nil:
			return 0, err
		case warm:
			hashes, total = hashes+n*round, total+took
			n = uint64(math.Ceil(float64(n) * min(max(float64(least-total)/float64(max(took, 1)), 0.1), 16)))
		case took < least/16:
			n *= 4
		default:
			warm = true
			n *= uint64(min(least/max(took, 1)+1, 17))
		}
	}
	return cli.Rate(float64(hashes) / total.Seconds()), nil
}

// A load makes up work for a Hasher. Its methods compute n hashes, and time that.
type load struct {
	ctx    context.Context
	hasher powhash.Hasher
	size   int
	round  uint64 // hashes in flight at once
	height uint64
	work   []powhash.Work
	out    []powhash.Result
}

// inputs returns n different inputs.
func (l *load) inputs(n int) []powhash.Work {
	headers := make([]byte, max(n-len(l.work), 0)*l.size)
	for i := range headers {
		headers[i] = byte(rand.Uint32())
	}
	for header := range slices.Chunk(headers, l.size) {
		l.work, l.out = append(l.work, powhash.Work{Header: header, Height: l.height}), append(l.out, powhash.Result{})
	}
	return l.work[:n]
}

func (l *load) search(n uint64) (time.Duration, error) {
	// A GPU can use up a header's nonces in half a second, and then starts over.
	job := powhash.Job{Work: l.inputs(1)[0], Target: powhash.Target{8: 1}, Count: n}
	start := time.Now()
	for job.Count > 0 {
		done, err := l.hasher.Search(l.ctx, job, func(powhash.Solution) bool { return true })
		if err != nil && !errors.Is(err, powhash.ErrExhausted) {
			return 0, err
		}
		job.Count -= done
	}
	return time.Since(start), nil
}

func (l *load) batch(n uint64) (time.Duration, error) {
	work := l.inputs(int(min(n, max(largestBatch/l.round, 1)*l.round)))
	start := time.Now()
	for ; n > 0; n -= uint64(len(work)) {
		work = work[:min(n, uint64(len(work)))]
		if err := l.hasher.HashBatch(l.ctx, work, l.out); err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}

func (l *load) hash(n uint64) (time.Duration, error) {
	work := l.inputs(1024)
	start := time.Now()
	for i := range n {
		if _, err := l.hasher.Hash(l.ctx, work[i%1024]); err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}
