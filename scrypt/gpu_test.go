package scrypt_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/scrypt"
)

func TestSmallDevices(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	const scratchpad = 128 << 10
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		for name, c := range map[string]struct {
			maxAlloc, memory int64
			gap              int
			least            int64 // bytes that it must put to use; an even share for each unit may leave half
		}{
			"eight buffers":        {maxAlloc: 5 * scratchpad, gap: 1, least: 16 * scratchpad},
			"buffers with a gap":   {maxAlloc: 2 * scratchpad, gap: 5, least: 7 * scratchpad},
			"buffers of halves":    {maxAlloc: 2 * scratchpad, gap: 2, least: 6 * scratchpad},
			"room for one hash":    {memory: reserve + scratchpad + 1024, gap: 1, least: scratchpad},
			"a gap to fit memory":  {memory: reserve + scratchpad/3},
			"a gap to fit buffers": {maxAlloc: scratchpad / 3},
			"a gap as wide as N":   {memory: reserve + 8192, gap: 1024},
		} {
			t.Run(name, func(t *testing.T) {
				spy := &drivertest.Spy{MaxAlloc: c.maxAlloc, Memory: c.memory}
				h := conformance.Open(t, scrypt.Litecoin, configFor(spy.On(d), c.gap))
				if spy.Bytes() < c.least {
					t.Errorf("it took %d bytes, want at least %d", spy.Bytes(), c.least)
				}
				rows := 45
				if c.gap == 1024 {
					rows = 2
				}
				checkRows(t, h, shuffled(t, "scrypt", rows))
			})
		}
	})
}

// A warp with no hash leaves the kernel, and its pair must not wait for it at a barrier.
func TestGroupsWithIdleWarps(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	const scratchpad, warp = 128 << 10, 32
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		if !d.GPU {
			t.Skip("it needs a GPU")
		}
		for gap := 1; gap <= 3; gap++ {
			for _, warps := range []int{1, 4, 6, 7} { // no layout has five
				t.Run(fmt.Sprint("gap", gap, "/warps", warps), func(t *testing.T) {
					hashes, paired := warps*warp, false
					spy := &drivertest.Spy{Memory: reserve + int64((hashes+warp)*scratchpad/gap)}
					spy.Describe = func(p *driver.Props) { p.Units, paired = 1, p.HasWarpOps() }
					h := conformance.Open(t, scrypt.Litecoin, configFor(spy.On(d), gap))
					if got := h.Info().Lanes; paired && got != hashes {
						t.Fatalf("%d hashes are in flight, want %d", got, hashes)
					}
					// The last group ends inside a warp.
					checkRows(t, h, shuffled(t, "scrypt", 3*hashes-warp/2))
				})
			}
		}
	})
}

func TestDeviceRefusesBeforeAllocating(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		for _, c := range []struct {
			maxAlloc, memory int64
			gap              int
			err              error
			says             []string
		}{
			{memory: reserve + 100<<20, gap: 1, err: powhash.ErrMemory, says: []string{"128 MiB", "100 MiB"}},
			{memory: reserve + 10<<20, err: powhash.ErrMemory, says: []string{"16.001 MiB", "10 MiB", "gap of 8"}},
			{maxAlloc: 32 << 20, gap: 2, err: powhash.ErrMemory, says: []string{"64 MiB in one piece", "32 MiB"}},
			{gap: 1025, says: []string{"1025", "1024"}},
		} {
			spy := &drivertest.Spy{MaxAlloc: c.maxAlloc, Memory: c.memory, Before: func(step string) error {
				t.Errorf("it went on to %s", step)
				return errors.New("too far")
			}}
			_, err := scrypt.Verium.New(context.Background(), powhash.Config{Device: spy.On(d), LookupGap: c.gap})
			wantError(t, err, c.err, c.says...)
		}
	})
}

func wantError(t *testing.T, err, kind error, says ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("got %v, want an error of the kind %v", err, kind)
	}
	for _, words := range says {
		if !strings.Contains(err.Error(), words) {
			t.Errorf("%q does not say %q", err, words)
		}
	}
}

func TestDeviceStopsInsideAHash(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		var left atomic.Int32 // launches before the cancellation
		spy := &drivertest.Spy{Memory: reserve + 129<<20, Before: func(step string) error {
			if step == "launch" && left.Add(-1) == 0 {
				cancel()
			}
			return nil
		}}
		h := conformance.Open(t, scrypt.Verium, powhash.Config{Device: spy.On(d), LookupGap: 1, LaunchTime: time.Millisecond})

		// With each loop in one launch, a hash would take four.
		left.Store(20)
		err := h.HashBatch(ctx, []powhash.Work{{Header: make([]byte, 80)}}, make([]powhash.Result, 1))
		if !errors.Is(err, context.Canceled) || left.Load() != 0 {
			t.Errorf("got %v, with %d launches after the cancellation", err, -left.Load())
		}
	})
}

func TestCardPartlyInUseGetsASmallerLayout(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		const left = 3 << 20
		spy := &drivertest.Spy{RefuseOver: left}
		h := conformance.Open(t, scrypt.Litecoin, configFor(spy.On(d), 1))
		if spy.Bytes() < left/2 {
			t.Errorf("it took only %d bytes", spy.Bytes())
		}
		checkRows(t, h, shuffled(t, "scrypt", 45))

		// With only just enough for that layout, a search would have no room for its hits.
		tight := &drivertest.Spy{RefuseOver: spy.Bytes() - 4000}
		job := powhash.Job{Work: powhash.Work{Header: make([]byte, 80)}, Target: conformance.Hardest, Count: 200}
		conformance.Solve(t, conformance.Open(t, scrypt.Litecoin, configFor(tight.On(d), 1)), job)

		full := &drivertest.Spy{RefuseOver: 1000}
		if _, err := scrypt.Litecoin.New(context.Background(), configFor(full.On(d), 1)); !errors.Is(err, powhash.ErrMemory) || full.Handles() != 0 {
			t.Errorf("on a full card: %v, with %d handles left", err, full.Handles())
		}
	})
}

func TestWantMemoryCountsAnIntegratedGPU(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		spy := &drivertest.Spy{Describe: func(p *driver.Props) { p.Integrated, p.Units = true, 2 }}
		c := configFor(spy.On(d), 1)
		ample := conformance.Open(t, scrypt.Litecoin, c).Info()
		c.MaxMemory, c.Device = ample.WantMemory, (&drivertest.Spy{Describe: spy.Describe}).On(d)
		if got := conformance.Open(t, scrypt.Litecoin, c).Info(); got.Lanes != ample.Lanes || got.Threads != ample.Threads {
			t.Errorf("%+v, but with that MaxMemory %+v", ample, got)
		}
	})
}

func TestIntegratedGPUSharesMaxMemory(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		const scratchpad = 128 << 10
		open := func(maxMemory, deviceMemory int64) (onDevice int64, threads int) {
			spy := &drivertest.Spy{Describe: func(p *driver.Props) { p.Integrated, p.Units = true, 2 }}
			c := configFor(spy.On(d), 1)
			c.MaxMemory, c.DeviceMemory = maxMemory, deviceMemory
			h := conformance.Open(t, scrypt.Litecoin, c)
			checkRows(t, h, shuffled(t, "scrypt", 5))
			return spy.Bytes(), h.Info().Threads
		}
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
		if taken, threads := open(20*scratchpad, 0); taken < 12*scratchpad || taken+int64(threads)*scratchpad > 20*scratchpad {
			t.Errorf("room for 20 hashes went to %d bytes and %d threads", taken, threads)
		}
		if taken, threads := open(20*scratchpad, 60*scratchpad); taken < 30*scratchpad || threads != 16 {
			t.Errorf("with DeviceMemory for 60 hashes: %d bytes and %d threads", taken, threads)
		}
		if taken, _ := open(scratchpad*3/2, 0); taken > 2*scratchpad {
			t.Errorf("with room for just the CPU's hash: %d bytes", taken)
		}
	})
}
