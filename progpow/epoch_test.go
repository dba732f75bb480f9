package progpow

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// A buildLog records the builds that a Hasher has finished.
type buildLog struct {
	mu    sync.Mutex
	built []powhash.Progress
}

func (d *buildLog) note(p powhash.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p.Done == p.Total {
		d.built = append(d.built, p)
	}
}

func (d *buildLog) expect(t *testing.T, task string, epochs ...uint64) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	var got []uint64
	for _, p := range d.built {
		if p.Task == task {
			got = append(got, p.Epoch)
		}
	}
	if diff := cmp.Diff(epochs, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the epochs whose %s was built (-want +got):\n%s", task, diff)
	}
}

func hashAt(ctx context.Context, h powhash.Hasher, height uint64) error {
	_, err := h.Hash(ctx, NewWork([32]byte{}, 0, height))
	return err
}

func TestRefusedHeights(t *testing.T) {
	var d buildLog
	for _, c := range []struct {
		a      *Algorithm
		config powhash.Config
		lo, hi uint64
		err    error
		says   string
	}{
		{KawPow, powhash.Config{}, 1 << 32, 1 << 32, powhash.ErrHeight, "4294967296"},
		{KawPow, powhash.Config{}, math.MaxUint64, math.MaxUint64, powhash.ErrHeight, "256 GiB"},
		{KawPow, powhash.Config{}, 32641 * 7500, 32641 * 7500, powhash.ErrHeight, "256 GiB"},
		{KawPow, powhash.Config{}, 32640 * 7500, 32640 * 7500, powhash.ErrMemory, "needs 4 GiB"},
		{MeowPow, powhash.Config{}, 8161 * 7500, 8161 * 7500, powhash.ErrHeight, "256 GiB"},
		{KawPow, powhash.Config{}, 0, math.MaxUint64, powhash.ErrHeight, "256 GiB"},
		{KawPow, powhash.Config{}, 0, 100_000_000, powhash.ErrMemory, "allows 2 GiB"},
		{FiroPoW, powhash.Config{}, 0, math.MaxUint64, powhash.ErrMemory, "allows 2 GiB"},
		{KawPow, powhash.Config{MaxMemory: 16<<20 - 1}, 0, 0, powhash.ErrMemory, "allows 16777215 bytes"},
		{KawPow, powhash.Config{MaxMemory: 90 << 20}, benchHeight, benchHeight, powhash.ErrMemory, "needs 91 MiB"},
		{KawPow, powhash.Config{MaxMemory: 1 << 30, FullDataset: true}, 0, 0, powhash.ErrMemory, "needs 1.0156 GiB"},
		{KawPow, powhash.Config{FullDataset: true, MaxMemory: 1<<30 + 20<<20}, 7499, 7500, powhash.ErrMemory, "MaxMemory"},
	} {
		c.config.Progress = d.note
		h := conformance.Open(t, c.a, c.config)
		errs := []error{h.Prepare(context.Background(), c.lo, c.hi)}
		if c.lo == c.hi {
			errs = append(errs, hashAt(context.Background(), h, c.lo))
		}
		for _, err := range errs {
			if !errors.Is(err, c.err) || !strings.Contains(err.Error(), c.says) {
				t.Errorf("%s from %d to %d: %v; want %v, with %q", c.a.Name(), c.lo, c.hi, err, c.err, c.says)
			}
		}
	}
	d.expect(t, "cache")
}

func TestHashersShareACache(t *testing.T) {
	var d buildLog
	before := dag.CacheCount()
	first := conformance.OpenReady(t, tiny(KawPow), powhash.Config{Progress: d.note}, 3*7500)
	second := conformance.OpenReady(t, tiny(ProgPoW092), powhash.Config{Progress: d.note}, 3*30000)
	if a, b := first.Info().Memory, second.Info().Memory; a != 11<<10 || b != a {
		t.Errorf("a cache of 11 KiB counts as %d and %d bytes", a, b)
	}
	d.expect(t, "cache", 3)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	agree(t, second, 1, 3*30000)
	if err := second.Close(); err != nil || dag.CacheCount() != before {
		t.Errorf("%d caches are left, %v", dag.CacheCount()-before, err)
	}
}

func TestFiroFallsBackToOneEpoch(t *testing.T) {
	var d buildLog
	h := conformance.Open(t, tiny(FiroPoW), powhash.Config{Progress: d.note})
	if err := h.Prepare(context.Background(), 1_205_099, math.MaxUint64); err != nil {
		t.Fatal(err)
	}
	agree(t, h, 1, 1_205_099, 1_205_100, 650*1300, math.MaxUint64)
	d.expect(t, "cache", 926, 650)
}

func TestFullDatasetWithMemoryForOne(t *testing.T) {
	var d buildLog
	h := conformance.OpenReady(t, tiny(KawPow), powhash.Config{FullDataset: true, MaxMemory: 200 << 10, Progress: d.note}, 7499)
	for height := uint64(7500); height <= 7501; height++ {
		if err := h.Prepare(context.Background(), height-1, height); err != nil {
			t.Fatal(err)
		}
		agree(t, h, quad+1, 7499, 7500)
	}
	d.expect(t, "dataset", 0, 1)
}

func TestAlternatingHeightsBuildOnce(t *testing.T) {
	var d buildLog
	h := conformance.Open(t, tiny(KawPow), powhash.Config{Progress: d.note})
	for i := range uint64(6) {
		if err := hashAt(context.Background(), h, 7499+i%2); err != nil {
			t.Fatal(err)
		}
	}
	d.expect(t, "cache", 0, 1)
}

// t.Fatal ends its goroutine, as Goexit does.
func TestProgressMayEndItsGoroutine(t *testing.T) {
	check := func(t *testing.T, c powhash.Config) {
		goroutines, caches := runtime.NumGoroutine(), dag.CacheCount()
		c.Progress = func(powhash.Progress) { runtime.Goexit() }
		h := conformance.OpenReady(t, longPeriod(), c, 0)
		agree(t, h, 1, 0)
		if err := h.Close(); err != nil || dag.CacheCount() != caches {
			t.Errorf("Close left %d caches: %v", dag.CacheCount()-caches, err)
		}
		conformance.WaitForGoroutines(t, goroutines)
	}
	check(t, powhash.Config{FullDataset: true})
	onDevices(t, func(t *testing.T, d powhash.Device) { check(t, powhash.Config{Device: d}) })
}

func TestCacheDir(t *testing.T) {
	dir := t.TempDir()
	visit := func(built ...uint64) {
		t.Helper()
		var d buildLog
		h := conformance.OpenReady(t, tiny(KawPow), powhash.Config{CacheDir: dir, Progress: d.note}, 7500)
		got, err := h.Hash(context.Background(), NewWork([32]byte{}, 0, 7500))
		if err = errors.Join(err, h.Close(), h.Info().BackgroundErr); err != nil {
			t.Fatal(err)
		}
		d.expect(t, "cache", built...)
		// Only now, so that the reference builds a cache of its own.
		reference := conformance.Open(t, tiny(KawPow), powhash.Config{Backend: engine.Reference})
		defer reference.Close()
		want, err := reference.Hash(context.Background(), NewWork([32]byte{}, 0, 7500))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, conformance.CmpHashes); diff != "" {
			t.Errorf("Hash (-want +got):\n%s", diff)
		}
	}
	visit(1)
	visit()

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 1 {
		t.Fatalf("the folder holds %q", files)
	}
	content, _ := os.ReadFile(files[0])
	content[len(content)/2] ^= 1
	if err := os.WriteFile(files[0], content, 0o600); err != nil {
		t.Fatal(err)
	}
	visit(1)
	visit()

	// A cache that another Hasher built is written too.
	dir = t.TempDir()
	other := conformance.OpenReady(t, tiny(KawPow), powhash.Config{}, 7500)
	visit()
	_ = other.Close()
	visit()
}

func TestCacheDirThatCannotBeWritten(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	h := conformance.OpenReady(t, tiny(KawPow), powhash.Config{CacheDir: file}, 0)
	if err := h.Close(); err != nil {
		t.Error(err)
	}
	if err := h.Info().BackgroundErr; err == nil || !strings.Contains(err.Error(), "CacheDir") || !errors.As(err, new(*fs.PathError)) {
		t.Errorf("Info has %v", err)
	}
}

// Retries with a deadline that is shorter than the build must succeed in the end.
func TestCancellationThrowsNoBuildAway(t *testing.T) {
	for _, task := range []string{"cache", "dataset"} {
		a := tiny(KawPow)
		a.variant.dag.CacheSize, a.variant.dag.DatasetSize, a.variant.dag.Parents = 2<<20, 2<<20, 256
		h := conformance.Open(t, a, powhash.Config{FullDataset: task == "dataset"})
		tries := 0
		conformance.Eventually(t, "a try succeeds", func() bool {
			tries++
			ctx, cancel := context.WithTimeout(context.Background(), 2*time.Millisecond)
			defer cancel()
			if task == "cache" {
				return hashAt(ctx, h, 0) == nil || h.Prepare(ctx, 0, 0) == nil // a hash may itself take too long
			}
			return h.Prepare(ctx, 0, 0) == nil
		})
		agree(t, h, 1, 0)
		h.Close()
		if tries < 2 {
			t.Errorf("no try was cancelled in the %s", task)
		}
	}
}

func TestCloseEndsBuilds(t *testing.T) {
	slow := tiny(KawPow)
	slow.variant.dag.DatasetSize, slow.variant.dag.Parents = 512<<20, maxParents
	for task, a := range map[string]*Algorithm{"cache": KawPow, "dataset": slow} {
		goroutines, before := runtime.NumGoroutine(), dag.CacheCount()
		ctx, cancel := context.WithCancel(context.Background())
		h := conformance.Open(t, a, powhash.Config{FullDataset: task == "dataset", Progress: func(p powhash.Progress) {
			if p.Task == task && p.Done == p.Total {
				t.Errorf("the %s was finished", task)
			} else if p.Task == task {
				cancel()
			}
		}})
		if err := h.Prepare(ctx, benchHeight, benchHeight); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled in the %s: %v", task, err)
		}
		if err := h.Close(); err != nil || dag.CacheCount() != before || h.Info().BackgroundErr != nil {
			t.Errorf("closed in the %s, it left %d caches: %v, %v", task, dag.CacheCount()-before, err, h.Info().BackgroundErr)
		}
		conformance.WaitForGoroutines(t, goroutines)
	}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestLightHasherIsSmall(t *testing.T) {
	before := liveHeap()
	h := conformance.Open(t, tiny(KawPow), powhash.Config{Threads: 16})
	conformance.Solve(t, h, powhash.Job{Work: NewWork([32]byte{}, 0, 0), Target: conformance.Hardest, Count: 16 * width})
	if after := liveHeap(); after > before+2<<20 {
		t.Errorf("16 threads hold %d bytes beside the cache", after-before)
	}
}
