package conformance

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
)

// The checks in this file are that a backend computes the right bits.

// sizes returns lengths up to n on both sides of every likely lane count.
func sizes(n int) []int {
	list := []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257}
	return append(slices.DeleteFunc(list, func(size int) bool { return size >= n }), n)
}

func checkBatch(t *testing.T, h powhash.Hasher, work []powhash.Work, want []powhash.Result) {
	t.Helper()
	stale := powhash.Result{Digest: powhash.DigestFromBE(Easiest), Mix: Easiest}
	got := slices.Repeat([]powhash.Result{stale}, len(work)+1)
	if err := h.HashBatch(context.Background(), work, got); err != nil {
		t.Fatalf("a batch of %d: %v", len(work), err)
	}
	for i, want := range append(slices.Clone(want), stale) {
		if got[i] != want {
			t.Fatalf("result %d of a batch of %d is %v, mix %x; want %v, mix %x", i, len(work), got[i].Digest, got[i].Mix, want.Digest, want.Mix)
		}
	}
}

func checkHash(t *testing.T, h powhash.Hasher, work powhash.Work, want powhash.Result) {
	t.Helper()
	if got, err := h.Hash(context.Background(), work); err != nil || got != want {
		t.Fatalf("Hash(%x, %d) = %v, mix %x, %v; want %v, mix %x", work.Header, work.Height, got.Digest, got.Mix, err, want.Digest, want.Mix)
	}
}

func (r *trial) batches(t *testing.T) {
	work, want := r.batch()
	before := r.hasher.Info().Hashes
	checkBatch(t, r.hasher, work, want)
	checkBatch(t, r.hasher, nil, nil)
	for i := range 4 {
		checkHash(t, r.hasher, work[i], want[i])
	}
	if counted := r.hasher.Info().Hashes - before; counted != uint64(len(work))+4 {
		t.Errorf("Info counts %d hashes, want %d", counted, len(work)+4)
	}

	// Inputs of one height, so that a device need not change stage for each size.
	var level []powhash.Work
	var levelWant []powhash.Result
	for i, w := range work {
		if w.Height != r.randomWork(i).Height || !slices.Equal(w.Header, r.randomWork(i).Header) {
			t.Fatalf("input %d was modified", i)
		}
		if w.Height == work[0].Height {
			level, levelWant = append(level, w), append(levelWant, want[i])
		}
	}
	// One thread takes a batch whole, where several would split it.
	alone := r.hasher
	if !r.onDevice() {
		alone = r.openAlone(t)
	}
	for _, n := range sizes(len(level)) {
		checkBatch(t, alone, level[len(level)-n:], levelWant[len(level)-n:])
	}
}

// fillDatasets keeps a test of FullDataset from silently testing the light path.
func fillDatasets(t *testing.T, h powhash.Hasher, c powhash.Config, heights ...uint64) {
	t.Helper()
	if !c.FullDataset {
		return
	}
	if err := h.Prepare(context.Background(), slices.Min(heights), slices.Max(heights)); err != nil {
		t.Fatal(err)
	}
}

func (r *trial) openAlone(t *testing.T) powhash.Hasher {
	c := r.config
	c.Threads = 1
	h := Open(t, r.algorithm, c)
	fillDatasets(t, h, c, r.Heights...)
	return h
}

func (r *trial) checkSearch(t *testing.T, w window, target powhash.Target) {
	t.Helper()
	job := w.job(target)
	sameSolutions(t, fmt.Sprintf("%d nonces from %#x, target %v", job.Count, job.Start, target), Solve(t, r.hasher, job), w.meeting(target))
}

func (r *trial) searches(t *testing.T) {
	for _, w := range r.windows() {
		r.checkSearch(t, w, Easiest) // a hit in every lane
		r.checkSearch(t, w, w.ranked(len(w.all)/8))
	}
	// Ragged ends, among nonces that would all hit.
	w := r.windows()[2]
	for i, n := range sizes(len(w.all) - 4) {
		r.checkSearch(t, w.slice(1+i%3, 1+i%3+n), Easiest)
	}
}

// targets tries each side of a digest, in its last bit and in its first word.
func (r *trial) targets(t *testing.T) {
	w := r.windows()[2]
	w = w.slice(0, min(len(w.all), 40))
	for _, rank := range []int{0, len(w.all) - 1} {
		exact := w.ranked(rank)
		for _, step := range []*big.Int{big.NewInt(0), big.NewInt(-1), big.NewInt(1), new(big.Int).Lsh(big.NewInt(-1), 224)} {
			var target powhash.Target
			step.Add(step, new(big.Int).SetBytes(exact[:])).FillBytes(target[:])
			r.checkSearch(t, w, target)
		}
	}
}

func (r *trial) guardPages(t *testing.T) {
	work, want := r.batch()
	work, want = slices.Clone(work[:min(len(work), 36)]), want[:min(len(want), 36)]
	for i := range work {
		page, err := mem.Map(int64(os.Getpagesize()))
		if err != nil {
			t.Fatal(err)
		}
		defer page.Free()
		size := len(work[i].Header)
		at := []int{len(page.Bytes) - size, 0, 1}[i%3]
		work[i].Header = append(page.Bytes[at:at:at+size], work[i].Header...)
	}
	checkBatch(t, r.hasher, work, want)
	for i := range 3 {
		checkHash(t, r.hasher, work[i], want[i])
	}
}

// reach returns how many nonces h searches in a moment, once it is warm.
func reach(t *testing.T, h powhash.Hasher, work powhash.Work) uint64 {
	job := powhash.Job{Work: work, Target: Hardest, Count: 1}
	Solve(t, h, job)
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	job.Count = 1 << 31
	done, err := h.Search(ctx, job, func(powhash.Solution) bool { return true })
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	return max(done, 8)
}

// jobFor returns a job of count nonces, and about how many solutions it has.
func jobFor(work powhash.Work, count uint64) (powhash.Job, float64) {
	job := powhash.Job{Work: work, Target: Easiest, Start: 1<<30 + 5, Count: count}
	expected := min(400, float64(count)/2)
	binary.BigEndian.PutUint32(job.Target[:], uint32(expected/float64(count)*(1<<32)))
	return job, expected
}

// atScale fills the device, which the reference is too slow to do.
func (r *trial) atScale(t *testing.T) {
	work := r.randomWork(0)
	cpu := Open(t, r.algorithm, powhash.Config{})
	deviceReach := reach(t, r.hasher, work)

	job, _ := jobFor(work, min(deviceReach, reach(t, cpu, work)))
	sameSolutions(t, "beside the CPU", Solve(t, r.hasher, job), Solve(t, cpu, job))

	batch := make([]powhash.Work, min(job.Count, 100_000))
	for i := range batch {
		batch[i] = r.spec.WithNonce(work, uint64(i))
	}
	want := make([]powhash.Result, len(batch))
	if err := cpu.HashBatch(context.Background(), batch, want); err != nil {
		t.Fatal(err)
	}
	checkBatch(t, r.hasher, batch, want)

	// A search allocates for each launch, but not for each nonce. On a GPU, a batch of Lanes
	// hashes takes some 250 allocations, and yespower's batches are no larger than that.
	if job := (powhash.Job{Work: work, Target: Hardest, Count: deviceReach}); job.Count >= 100_000 {
		perNonce := 0.25
		if r.config.Device.GPU {
			perNonce = max(perNonce, 400/float64(r.hasher.Info().Lanes))
		}
		if n := testing.AllocsPerRun(1, func() { Solve(t, r.hasher, job) }); n > perNonce*float64(job.Count) {
			t.Errorf("Search allocates %v times for %d nonces", n, job.Count)
		}
	}

	// Beyond the CPU's reach, a wrong hash shows as a fault and a lost one in the count.
	// With 128 nonces or more, at least 64 hits are expected. At 36 or fewer, a tolerance
	// of six standard deviations would accept none at all.
	job, expected := jobFor(work, max(deviceReach, 128))
	solutions := Solve(t, r.hasher, job)
	if got := float64(len(solutions)); math.Abs(got-expected) > 6*math.Sqrt(expected) {
		t.Fatalf("%v solutions in %d nonces, want about %v", got, job.Count, expected)
	}

	// Hits are too rare to fall on the ends of a long launch by chance, so put them there.
	some := solutions[:(len(solutions)+3)/4]
	job.Start, job.Count = some[0].Nonce, some[len(some)-1].Nonce-some[0].Nonce+1
	sameSolutions(t, "from one hit to another", Solve(t, r.hasher, job), some)
}
