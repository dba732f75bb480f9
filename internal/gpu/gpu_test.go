package gpu_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/internal/testing/toy"
)

// withDevice returns a family that calls use on the open device, and then gives up.
func withDevice(use func(*gpu.Card) error) powhash.Algorithm {
	return toy.New(func(s *engine.Spec) {
		s.OpenDevice = gpu.Opener(func(d *gpu.Card) (gpu.Program, error) { return nil, errors.Join(use(d), errors.ErrUnsupported) })
	})
}

func TestFailedCompileCarriesItsLog(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		a := withDevice(func(d *gpu.Card) error {
			_, err := d.Build("KERNEL(1) broken() { misspelt_name = 1; }")
			return err
		})
		if _, err := a.New(context.Background(), powhash.Config{Device: d}); !strings.Contains(err.Error(), "misspelt_name") {
			t.Errorf("got %v", err)
		}
	})
}

func TestUnlistedDevice(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		for _, stale := range []powhash.Device{{Backend: d.Backend, ID: "99"}, {Backend: d.Backend, ID: d.ID, Name: "a card since sold"}, {Backend: d.Backend, ID: d.ID, PCI: "ffff:00:00.0"}} {
			if _, err := toy.New().New(context.Background(), powhash.Config{Device: stale}); !errors.Is(err, powhash.ErrUnavailable) {
				t.Errorf("%v: %v", stale, err)
			}
		}
	})
}

func TestTablesAndShortage(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		spy := &drivertest.Spy{Memory: 42 << 20, MaxAlloc: 3 << 20} // 10 MiB beyond the reserve
		a := withDevice(func(d *gpu.Card) error {
			table, err := d.AllocTable(7<<10+1, 1024)
			if err != nil || len(table.Parts) != 3 || table.RowsPerPart != 2390 {
				t.Errorf("7 MiB and a row: %d parts of %d rows, %v", len(table.Parts), table.RowsPerPart, err)
			}
			table.Free()
			_, err = d.AllocTable(12<<10, 1024)
			return err
		})
		_, err := a.New(context.Background(), powhash.Config{Device: spy.On(d)})
		if !errors.Is(err, powhash.ErrMemory) || !strings.Contains(err.Error(), "needs 12 MiB") || !strings.Contains(err.Error(), "10 MiB free") {
			t.Errorf("got %v", err)
		}
	})
}

func TestDamagedDatasetIsRebuilt(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		job := powhash.Job{Work: toy.Work(0, 5), Target: powhash.Target{0x04}, Count: 200_000}
		want := conformance.Solve(t, conformance.Open(t, toy.New(), powhash.Config{}), job)

		spy := new(drivertest.Spy)
		h, err := toy.New().New(context.Background(), powhash.Config{Device: spy.On(d)})
		if err != nil {
			t.Fatal(err)
		}
		defer h.Close()
		if err := errors.Join(h.Prepare(context.Background(), 5, 5), spy.Damage(0, 64<<10)); err != nil {
			t.Fatal(err)
		}
		if got := conformance.Solve(t, h, job); len(got) != len(want) || h.Info().Faults == 0 {
			t.Errorf("%d solutions and %d faults; want %d, and some", len(got), h.Info().Faults, len(want))
		}

		// While the caller is slow, many chunks are spoilt. That is still one strike.
		job.Count, job.Target = 100_000, powhash.Target{0x80}
		faults := h.Info().Faults
		damage := sync.OnceValue(func() error {
			defer time.Sleep(200 * time.Millisecond)
			return spy.Damage(0, 64<<10)
		})
		done, err := h.Search(context.Background(), job, func(powhash.Solution) bool { return damage() == nil })
		if err != nil || done != job.Count || h.Info().Faults == faults {
			t.Errorf("damaged during a search (%v): %d nonces and %d new faults, %v", damage(), done, h.Info().Faults-faults, err)
		}
	})
}

func TestWrongKernelFailsItsSelfTest(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		for name, spoil := range map[string]func([]byte){
			"hash": func(b []byte) {
				if len(b) == 33*64 {
					b[len(b)-1]++
				}
			},
			"scan": func(b []byte) {
				if len(b) != 33*64 {
					clear(b)
				}
			},
		} {
			h := conformance.Open(t, toy.New(), powhash.Config{Device: (&drivertest.Spy{Downloaded: spoil}).On(d)})
			if err := h.Prepare(context.Background(), 0, 0); !errors.Is(err, powhash.ErrUnavailable) || !strings.Contains(err.Error(), "self-test") {
				t.Errorf("a wrong %s: %v", name, err)
			}
		}
	})
}

func TestBinariesAreCached(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		dir := t.TempDir()
		compiles := func() int64 {
			var n atomic.Int64
			spy := &drivertest.Spy{Before: func(step string) error {
				if step == "compile" {
					n.Add(1)
				}
				return nil
			}}
			h := conformance.Open(t, toy.New(), powhash.Config{Device: spy.On(d), CacheDir: dir})
			if err := h.Prepare(context.Background(), 0, 0); err != nil {
				t.Fatal(err)
			}
			return n.Load()
		}
		if first, second := compiles(), compiles(); first != 1 || second != 0 {
			t.Fatalf("%d compiles and then %d, want 1 and 0", first, second)
		}
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		if len(files) != 1 || os.Truncate(files[0], 200) != nil {
			t.Fatalf("the folder holds %v", files)
		}
		if first, second := compiles(), compiles(); first != 1 || second != 0 {
			t.Errorf("with the file cut, %d compiles and then %d, want 1 and 0", first, second)
		}
	})
}
