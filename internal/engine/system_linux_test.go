package engine_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
	"github.com/powhash/powhash/scrypt"
)

func allowedCPUs(t *testing.T, id int) (cpus []int) {
	var set unix.CPUSet
	if err := unix.SchedGetaffinity(id, &set); err != nil {
		t.Error(err)
	}
	for cpu := 0; len(cpus) < set.Count(); cpu++ {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

func TestEveryHashRunsOnAPinnedThread(t *testing.T) {
	all, goroutines := allowedCPUs(t, os.Getpid()), runtime.NumGoroutine()
	first, last := all[0], all[len(all)-1]
	cpus := []int{last, first, last}
	family := toy.New()
	h := conformance.Open(t, family, powhash.Config{CPUs: cpus})
	clear(cpus)

	var mu sync.Mutex
	pinned := map[int][]int{} // by thread
	family.Hashing = func(engine.Stop, engine.Batch) error {
		time.Sleep(time.Millisecond) // so that every thread gets work
		mu.Lock()
		defer mu.Unlock()
		pinned[unix.Gettid()] = allowedCPUs(t, 0)
		return nil
	}
	job := powhash.Job{Work: toy.Work(0, 0), Target: powhash.Target{0x40}, Count: 1000}
	checkFinds(t, h, job, meeting(job.Target, job.Start, job.Count))
	_, err := h.Hash(context.Background(), job.Work)
	batchErr := h.HashBatch(context.Background(), slices.Repeat([]powhash.Work{job.Work}, 100), make([]powhash.Result, 100))
	if err := errors.Join(err, batchErr, h.Close()); err != nil {
		t.Fatal(err)
	}
	got := slices.Concat(slices.Collect(maps.Values(pinned))...)
	slices.Sort(got)
	if diff := cmp.Diff([]int{first, last, last}, got); diff != "" {
		t.Errorf("the CPUs that the threads ran on (-want +got):\n%s", diff)
	}
	if threads := h.Info().Threads; threads != 3 {
		t.Errorf("%d threads, want 3", threads)
	}

	conformance.WaitForGoroutines(t, goroutines)
	for thread := range pinned {
		conformance.Eventually(t, "each thread is unpinned", func() bool { return slices.Equal(allowedCPUs(t, thread), all) })
	}
	if diff := cmp.Diff(all, allowedCPUs(t, os.Getpid())); diff != "" {
		t.Errorf("the CPUs that the process may now use (-want +got):\n%s", diff)
	}
}

func TestPinnedThreadsConform(t *testing.T) {
	config := powhash.Config{CPUs: allowedCPUs(t, os.Getpid())[:1]}
	conformance.Run(t, conformance.Case{Algorithm: toy.New(), Hashes: 100, Heights: []uint64{99, 100}, Config: config, NoDevices: true})
}

func TestPinnedThreadOutlivesAnExit(t *testing.T) {
	family := toy.New()
	h := conformance.Open(t, family, powhash.Config{CPUs: allowedCPUs(t, os.Getpid())[:1]})
	family.Hashing = func(engine.Stop, engine.Batch) error { runtime.Goexit(); return nil }
	_, exited := h.Hash(context.Background(), toy.Work(0, 0))
	family.Hashing = nil
	if got, err := h.Hash(context.Background(), toy.Work(0, 0)); exited == nil || err != nil || got != toy.Hash(toy.Work(0, 0)) {
		t.Errorf("got %v, and then %v", exited, err)
	}
}

func TestFailedPinLeavesNoThread(t *testing.T) {
	goroutines, first := runtime.NumGoroutine(), allowedCPUs(t, os.Getpid())[0]
	if _, err := toy.New().New(context.Background(), powhash.Config{CPUs: []int{first, 1 << 20, first}}); !errors.Is(err, powhash.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	conformance.WaitForGoroutines(t, goroutines)
}

// limitMemory lets the process map only so much more, until the test ends.
func limitMemory(t *testing.T, more uint64) {
	var before, now unix.Rlimit
	status, err := os.ReadFile("/proc/self/status")
	if err := errors.Join(err, unix.Getrlimit(unix.RLIMIT_DATA, &before)); err != nil {
		t.Fatal(err)
	}
	kibibytes, _ := strconv.ParseUint(regexp.MustCompile(`VmData:\s*(\d+)`).FindStringSubmatch(string(status))[1], 10, 64)
	lowered := unix.Rlimit{Cur: kibibytes<<10 + more, Max: before.Max}
	err = errors.Join(unix.Setrlimit(unix.RLIMIT_DATA, &lowered), unix.Getrlimit(unix.RLIMIT_DATA, &now))
	t.Cleanup(func() { _ = unix.Setrlimit(unix.RLIMIT_DATA, &before) })
	if err != nil || now != lowered {
		t.Skipf("the limit cannot be set, as under an emulator: %v", err)
	}
}

// leaveLittle makes it seem that only 30 MiB are free, until lift is called or the test ends.
// Under a real limit that low, the test's own next thread could crash it.
func leaveLittle(t *testing.T) (lift func()) {
	limitMemory(t, 500<<20)
	var others mem.Promise
	t.Cleanup(others.Cancel)
	for mem.Available() > 15<<20 { // the other half is kept for Go's heap
		others.Make(1 << 20)
	}
	return others.Cancel
}

func blamesTheProcessLimit(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, powhash.ErrMemory) || !strings.Contains(err.Error(), "limit on the process's memory") {
		t.Errorf("got %v", err)
	}
}

func TestProcessLimitCapsMaxMemory(t *testing.T) {
	limitMemory(t, 700<<20)
	for _, maxMemory := range []int64{0, 1 << 40} {
		h := conformance.Open(t, scrypt.Verium, powhash.Config{Threads: 1, MaxMemory: maxMemory})
		if lanes := h.Info().Lanes; lanes*128 > 700 {
			t.Errorf("it took %d lanes of 128 MiB", lanes)
		}
		h.Close()
		_, err := scrypt.Verium.New(context.Background(), powhash.Config{Threads: 6, MaxMemory: maxMemory})
		blamesTheProcessLimit(t, err)
		h = conformance.Open(t, ethash.Ethash, powhash.Config{FullDataset: true, MaxMemory: maxMemory})
		blamesTheProcessLimit(t, h.Prepare(context.Background(), 0, 0))
	}
}

func TestHashersShareTheProcessLimit(t *testing.T) {
	// Each lane has 64 MiB, which the toy maps but never touches.
	a := toy.New(func(s *engine.Spec) {
		backends := s.Backends(cpu.Host)
		backends[0].Scratch = func(width int) int64 { return int64(width) << 26 }
		s.Backends, s.SelfTest = func(cpu.Core) []engine.Backend { return backends[:1] }, nil
	})
	limitMemory(t, 1000<<20)
	open := func(lanes int) powhash.Hasher {
		t.Helper()
		h := conformance.Open(t, a, powhash.Config{Threads: 1})
		if got := h.Info().Lanes; got != lanes {
			t.Errorf("it opened with %d lanes, want %d", got, lanes)
		}
		return h
	}
	hash := func(h powhash.Hasher) {
		t.Helper()
		if _, err := h.Hash(context.Background(), toy.Work(0, 0)); err != nil {
			t.Error(err)
		}
	}
	first, second := open(8), open(4)
	hash(first) // The memory that this maps was reserved on opening, and must not count twice.
	third := open(1)
	hash(second)
	hash(third)
	first.Close()
	second.Close()
	open(8).Close() // Close also releases reserved memory that was never mapped.
	open(8)
}

func TestBriefSpikeRefusesNoEpochForLife(t *testing.T) {
	lift := leaveLittle(t)
	h := conformance.Open(t, ethash.Ethash, powhash.Config{})
	work := ethash.NewWork([32]byte{}, 0, 0)
	_, err := h.Hash(context.Background(), work)
	blamesTheProcessLimit(t, err)
	lift()
	if _, err := h.Hash(context.Background(), work); err != nil {
		t.Error(err)
	}
}

func TestLitecoinOpensWithLittleMemory(t *testing.T) {
	leaveLittle(t)
	if _, err := conformance.Open(t, scrypt.Litecoin, powhash.Config{}).Hash(context.Background(), powhash.Work{Header: make([]byte, 80)}); err != nil {
		t.Error(err)
	}
}
