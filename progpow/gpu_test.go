package progpow

import (
	"context"
	"errors"
	"flag"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
)

var leakPeriods = flag.Uint64("periods", 0, "how many periods TestPeriodsLeakNothing takes; the default is 500 on a GPU, and a few elsewhere")

// onDevices runs a test that compiles kernels of its own.
func onDevices(t *testing.T, test func(*testing.T, powhash.Device)) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	conformance.EachDevice(t, test)
}

// longPeriod returns a tiny algorithm whose epochs all have one program, which saves compiling.
func longPeriod() *Algorithm {
	a := tiny(KawPow)
	a.variant.Period = 1 << 63
	return a
}

func TestExtremeParamsOnDevices(t *testing.T) {
	least, most := extremes()
	onDevices(t, func(t *testing.T, d powhash.Device) {
		agree(t, conformance.Open(t, least, powhash.Config{Device: d}), 3, 23)
		if d.GPU {
			agree(t, conformance.Open(t, most, powhash.Config{Device: d}), 3, 23)
		}
	})
}

// TestBankedLayout runs what large GPUs do on any device, in smaller groups.
func TestBankedLayout(t *testing.T) {
	onDevices(t, func(t *testing.T, d powhash.Device) {
		a := longPeriod()
		spec := *engine.SpecOf(a)
		spec.OpenDevice = gpu.Opener(func(d *gpu.Card) (gpu.Program, error) {
			l := bankedLayout
			l.fixedGroupSize, l.groupSize = 32, 32
			for l.copies > 1 && l.copies*tableSize >= d.MaxShared {
				l.copies /= 2
			}
			return a.variant.newProgramWith(d, l)
		})
		shaped := engine.NewAlgorithm(a, spec)
		agree(t, conformance.Open(t, &shaped, powhash.Config{Device: d}), 35, 0)
	})
}

func TestSplitDatasetWithRoomForOne(t *testing.T) {
	onDevices(t, func(t *testing.T, d powhash.Device) {
		probe := new(drivertest.Spy)
		conformance.Open(t, longPeriod(), powhash.Config{Device: probe.On(d)})
		records := probe.Bytes()

		// The dataset is split over three buffers. The runner reserves 32 MiB of the device's memory.
		a := longPeriod()
		piece := max(records, 1<<20)
		a.variant.dag.DatasetSize = piece * 5 / 2
		spy := &drivertest.Spy{MaxAlloc: piece, Memory: 32<<20 + records + piece*7/2}
		var log buildLog
		h := conformance.Open(t, a, powhash.Config{Device: spy.On(d), Progress: log.note})
		agree(t, h, 2, 0, 7500)
		agree(t, h, 2, 1)
		log.expect(t, "dataset", 0, 1, 0)

		height := uint64(2*piece/a.variant.dag.DatasetGrowth) * 7500
		if err := h.Prepare(context.Background(), height, height); !errors.Is(err, powhash.ErrMemory) || !strings.Contains(err.Error(), "iB") {
			t.Errorf("a dataset that is too large: %v", err)
		}
		agree(t, h, 2, 2)
		log.expect(t, "dataset", 0, 1, 0)
	})
}

func TestDeviceRefusesAtOnce(t *testing.T) {
	onDevices(t, func(t *testing.T, d powhash.Device) {
		var log buildLog
		spy := &drivertest.Spy{Memory: 4 << 30}
		h := conformance.Open(t, KawPow, powhash.Config{Device: spy.On(d), Progress: log.note})
		err := h.HashBatch(context.Background(), []powhash.Work{NewWork([32]byte{}, 0, benchHeight)}, make([]powhash.Result, 1))
		if !errors.Is(err, powhash.ErrMemory) || !strings.Contains(err.Error(), "needs 5.7764 GiB") {
			t.Errorf("epoch 600 on 4 GiB: %v", err)
		}
		if err := h.Prepare(context.Background(), 0, 1<<64-1); !errors.Is(err, powhash.ErrHeight) {
			t.Errorf("every height: %v", err)
		}
		log.expect(t, "cache")
	})
}

func TestDamagedDatasetIsRebuilt(t *testing.T) {
	onDevices(t, func(t *testing.T, d powhash.Device) {
		a, spy, log := longPeriod(), new(drivertest.Spy), new(buildLog)
		h, err := a.New(context.Background(), powhash.Config{Device: spy.On(d), Progress: log.note})
		if err != nil {
			t.Fatal(err)
		}
		defer h.Close()
		a.variant.dag.DatasetSize = 2 * spy.Bytes() // so that it is the largest buffer
		agree(t, h, 1, 0)

		if err := spy.Damage(0, int(a.variant.dag.DatasetSize/4)); err != nil {
			t.Fatal(err)
		}
		job := powhash.Job{Work: NewWork([32]byte{}, 0, 0), Target: powhash.Target{0x80}, Count: 64}
		conformance.Solve(t, h, job)
		if h.Info().Faults == 0 {
			t.Error("no fault was counted")
		}
		log.expect(t, "dataset", 0, 0)
		agree(t, h, 8, 0)
	})
}

func TestWrongDatasetIsRefused(t *testing.T) {
	onDevices(t, func(t *testing.T, d powhash.Device) {
		var checks atomic.Int32
		spy := &drivertest.Spy{Downloaded: func(b []byte) {
			if len(b) == dag.Samples*entrySize && checks.Add(1) == 1 {
				b[len(b)-1] ^= 1
			}
		}}
		h := conformance.Open(t, longPeriod(), powhash.Config{Device: spy.On(d)})
		if err := h.Prepare(context.Background(), 0, 0); !errors.Is(err, powhash.ErrUnavailable) || !strings.Contains(err.Error(), "dataset") {
			t.Errorf("with one wrong bit in a sample: %v", err)
		}
		agree(t, h, 1, 0)
	})
}

func TestCancelledDatasetGoesOn(t *testing.T) {
	onDevices(t, func(t *testing.T, d powhash.Device) {
		a := longPeriod()
		a.variant.dag.DatasetSize = 1 << 20
		if d.GPU {
			a.variant.dag.DatasetSize = 256 << 20
		}
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		var launches, uploads atomic.Int32
		spy := &drivertest.Spy{Before: func(step string) error {
			if step == "upload" {
				uploads.Add(1)
			} else if step == "launch" && launches.Add(1) == 2 {
				cancel()
			}
			return nil
		}}
		var atEnd int32
		h := conformance.Open(t, a, powhash.Config{Device: spy.On(d), Progress: func(p powhash.Progress) {
			if p.Task == "dataset" {
				atEnd = uploads.Load()
			}
		}})
		if err := h.Prepare(ctx, 0, 0); !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled at the second launch: %v", err)
		}
		first := uploads.Load()
		agree(t, h, 4, 0)
		if atEnd != first {
			t.Errorf("the build began again, with %d more uploads", atEnd-first)
		}
	})
}

func TestNextPeriodIsCompiledAhead(t *testing.T) {
	onDevices(t, func(t *testing.T, d powhash.Device) {
		var compiles atomic.Int32
		spy := &drivertest.Spy{Before: func(step string) error {
			if step == "compile" && compiles.Add(1) > 4 {
				return errors.New("only the two fixed modules and two periods may be compiled")
			}
			return nil
		}}
		h := conformance.OpenReady(t, tiny(KawPow), powhash.Config{Device: spy.On(d)}, 7497)
		conformance.Eventually(t, "the next period is compiled", func() bool { return compiles.Load() >= 4 })
		agree(t, h, 1, 7500)
	})
}

func TestPeriodsLeakNothing(t *testing.T) {
	onDevices(t, func(t *testing.T, d powhash.Device) {
		periods := *leakPeriods
		if periods == 0 {
			periods = periodsKept + 4
			if d.GPU {
				periods = 500
			}
		}
		goroutines, spy := runtime.NumGoroutine(), new(drivertest.Spy)
		h := conformance.Open(t, tiny(FiroPoW), powhash.Config{Device: spy.On(d)})
		const warm = 2 // After this many periods each stream has its buffers, and no period has been unloaded yet.
		var handles, bytes int64
		var heap uint64
		var resident int
		for height := range periods {
			// Prepare loads the period and tests it against the CPU.
			if err := h.Prepare(context.Background(), height, min(height+periodsAhead, periods)); err != nil {
				t.Fatal(err)
			}
			if height == warm-1 {
				handles, bytes, heap = spy.Handles(), spy.Bytes(), liveHeap()
			}
			// A leak in the driver or its compiler shows only after many periods.
			if height == periods/2 && height >= 100 {
				resident = conformance.Resident(t)
			}
		}
		conformance.Eventually(t, "the old periods are unloaded", func() bool { return spy.Handles() <= handles+periodsKept-warm })
		if now := liveHeap(); spy.Bytes() != bytes || now > heap+1<<20 {
			t.Errorf("the device went from %d bytes to %d, and the heap from %d to %d", bytes, spy.Bytes(), heap, now)
		}
		if resident > 0 {
			grown := conformance.Resident(t) - resident
			t.Logf("the later half of the periods took %d KiB more of the host", grown>>10)
			if grown > 64<<20 {
				t.Fail()
			}
		}
		if err := h.Close(); err != nil || spy.Handles() != 0 || spy.Bytes() != 0 {
			t.Errorf("Close left %d handles and %d bytes: %v", spy.Handles(), spy.Bytes(), err)
		}
		conformance.WaitForGoroutines(t, goroutines)
	})
}

func TestLoadedPeriodOutlastsOthers(t *testing.T) {
	var ps periods
	ps.init(func(periodKey) (*gpu.Module, error) { return nil, nil })
	defer ps.close()
	loaded, ahead := ps.want(periodKey{0, 1}, true), ps.want(periodKey{1, 1}, false)
	for number := range uint64(periodsKept) {
		ps.want(periodKey{2 + number, 1}, false)
	}
	if ps.want(loaded.key, false) != loaded || ps.want(ahead.key, false) == ahead {
		t.Error("the loaded period was dropped, or the other was not")
	}
}

func TestAnswerOutlastsItsEpoch(t *testing.T) {
	a, before := tiny(KawPow), dag.CacheCount()
	setup := engine.Setup{Spec: engine.SpecOf(a), Life: context.Background()}
	setup.Backend, setup.Progress = dag.Generic.Name, func(powhash.Progress) {}
	data, err := a.variant.dag.Source(setup).Build(context.Background(), 0)
	if err != nil {
		t.Fatal(err)
	}
	p := &gpuProgram{variant: a.variant, card: &gpu.Card{Setup: setup}}
	p.wantAnswer(3, dag.Of(data))
	data.Free()
	got, err := p.wantAnswer(3, nil).wait(context.Background())
	p.answering.Wait()
	if err != nil || dag.CacheCount() != before {
		t.Fatalf("%d caches are left, %v", dag.CacheCount()-before, err)
	}
	want, err := conformance.Open(t, a, powhash.Config{Backend: engine.Reference}).Hash(context.Background(), got.Work)
	if err != nil || got.Height != 3 {
		t.Errorf("an answer at height %d, want 3: %v", got.Height, err)
	}
	if diff := cmp.Diff(want, got.Result, conformance.CmpHashes); diff != "" {
		t.Errorf("the answer (-want +got):\n%s", diff)
	}
}

func TestDeviceRefusesLargePieces(t *testing.T) {
	const piece = 90 << 20
	spy := &drivertest.Spy{MaxAlloc: piece}
	c := powhash.Config{Device: spy.On(drivertest.CardNamed("h100").Idle())}
	wideCache := newAlgorithm("wide", ravencoinDiff1, newVariant(KawPow.Params(), dag.Sizes{CacheSize: piece + 1<<20, DatasetSize: 1 << 20}))
	for a, says := range map[*Algorithm]string{wideCache: "a cache of 91 MiB", FiroPoW: "a dataset of 1.5 GiB"} {
		err := conformance.Open(t, a, c).Prepare(context.Background(), 0, 0)
		if !errors.Is(err, powhash.ErrMemory) || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), "90 MiB in one piece") {
			t.Errorf("with %s: %v", says, err)
		}
	}
}

// TestManyPeriodsWithoutAGPU takes the periods in turn on a device that only loads and unloads.
func TestManyPeriodsWithoutAGPU(t *testing.T) {
	var p *gpuProgram
	spec := *engine.SpecOf(FiroPoW)
	spec.OpenDevice = gpu.Opener(func(d *gpu.Card) (gpu.Program, error) {
		made, err := FiroPoW.variant.newProgram(d)
		p, _ = made.(*gpuProgram)
		return made, err
	})
	var compiles atomic.Int32
	idle := drivertest.CardNamed("h100").Compiler(func(string) error { compiles.Add(1); return nil })
	a, spy := engine.NewAlgorithm(FiroPoW, spec), new(drivertest.Spy)
	h := conformance.Open(t, &a, powhash.Config{Device: spy.On(idle)})

	handles := spy.Handles()
	for height := range uint64(500) {
		if _, err := p.periods.want(periodKey{height, 1}, true).wait(context.Background()); err != nil {
			t.Fatal(err)
		}
		p.Precompile(height+1, height+1)
	}
	conformance.Eventually(t, "the old periods are unloaded", func() bool { return spy.Handles() == handles+periodsKept && compiles.Load() == 503 })
	if err := h.Close(); err != nil || spy.Handles() != 0 {
		t.Errorf("Close left %d handles: %v", spy.Handles(), err)
	}
}

func TestLayouts(t *testing.T) {
	conformance.LayoutCase{Algorithm: KawPow, Height: benchHeight, NewProgram: KawPow.variant.newProgram, Busy: func(p gpu.Program) gpu.Grid {
		return p.(*gpuProgram).roundsGrid(int(p.Plan().Grain))
	}}.Run(t)
}
