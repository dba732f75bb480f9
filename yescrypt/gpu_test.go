package yescrypt

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
)

func card(name string) driver.Props { return drivertest.CardNamed(name).Props }

func throughOpenCL(d driver.Props) driver.Props {
	d.MaxShared = 48 << 10
	return d
}

func cpuRuntime(shared int) driver.Props { return driver.Props{Units: 10, Warp: 1, MaxShared: shared} }

func TestYescryptLayouts(t *testing.T) {
	type summary struct {
		groups, teams, threads   int
		interleaved, inRegisters bool
	}
	for _, c := range []struct {
		a         *Algorithm
		device    driver.Props
		maxHashes int64
		want      summary
	}{
		{Yescrypt, card("h100"), 10_000, summary{132, 28, 128, true, true}},
		{Yescrypt, card("h100"), 1650, summary{132, 12, 64, true, true}},
		{Yescrypt, card("h100"), 3, summary{3, 1, 4, false, true}},
		{Yescrypt, throughOpenCL(card("h100")), 3805, summary{660, 5, 20, false, true}},
		{Yescrypt, throughOpenCL(card("h100")), 3100, summary{620, 5, 20, false, true}},
		{Yescrypt, throughOpenCL(card("h100")), 2700, summary{528, 5, 20, false, true}},
		{Yescrypt, card("rtx2060"), 1000, summary{30, 7, 28, false, true}},
		{Yescrypt, card("gtx1070"), 1000, summary{60, 5, 20, false, true}},
		{Yescrypt, card("gtx1070"), 299, summary{30, 5, 20, false, true}},
		{Yescrypt, card("gtx1070"), 104, summary{20, 5, 20, false, true}},
		{Yescrypt, card("m1"), 1000, summary{32, 3, 12, false, false}},
		{Yescrypt, cpuRuntime(2 << 20), 1000, summary{10, 2, 8, false, false}},
		{YescryptR16, card("h100"), 10_000, summary{132, 28, 128, true, false}},
	} {
		l := c.a.params.layoutFor(c.device).atMost(c.maxHashes, c.device.Units).(yescryptLayout)
		got := summary{l.groups, l.teams, l.threads(), l.interleaved(), l.inRegisters}
		if diff := cmp.Diff(c.want, got, cmp.AllowUnexported(summary{})); diff != "" {
			t.Errorf("the layout of %s, with memory for %d hashes, on %+v (-want +got):\n%s", c.a.Name(), c.maxHashes, c.device, diff)
		}
	}
}

func TestYespowerLayouts(t *testing.T) {
	for _, c := range []struct {
		device    driver.Props
		maxHashes int64
		want      yespowerLayout
	}{
		{card("h100"), 1000, yespowerLayout{264, 32, 8, true, inSharedMemory}},
		{card("h100"), 200, yespowerLayout{200, 32, 8, true, inSharedMemory}},
		{card("rtx5090"), 1000, yespowerLayout{170, 32, 4, false, inSharedMemory}},
		{card("b580"), 1000, yespowerLayout{20, 16, 2, false, inSharedMemory}},
		{throughOpenCL(card("h100")), 1000, yespowerLayout{264, 32, 8, true, inCache}},
		{throughOpenCL(card("rtx3070")), 1000, yespowerLayout{46, 32, 4, false, inCache}},
		{card("rtx2060"), 1000, yespowerLayout{480, 32, 4, false, inGlobalMemory}},
		{card("gtx1070"), 1000, yespowerLayout{240, 32, 4, false, inGlobalMemory}},
		{card("vega56"), 1000, yespowerLayout{896, 32, 2, false, inGlobalMemory}},
		{cpuRuntime(2 << 20), 1000, yespowerLayout{10, 16, 2, false, inSharedMemory}},
		{cpuRuntime(32 << 10), 1000, yespowerLayout{10, 8, 2, false, inGlobalMemory}},
	} {
		if got := Yespower.params.layoutFor(c.device).atMost(c.maxHashes, c.device.Units); got != c.want {
			t.Errorf("room for %d, on %+v: got %+v, want %+v", c.maxHashes, c.device, got, c.want)
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, a := range []*Algorithm{Yescrypt, YescryptR32, Yespower} {
		conformance.LayoutCase{Algorithm: a, NewProgram: a.params.newProgram, Busy: func(p gpu.Program) gpu.Grid {
			l := p.(*gpuProgram).layout
			grid := l.grid(l.hashes())
			grid.Shared = l.groupShared()
			return grid
		}}.Run(t)
	}
}

// Any device can run most layouts that other devices would choose. Launches of one step
// show that a hash can resume at any step, and long launches show that steps follow
// one another correctly inside a launch.
func TestOtherLayouts(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	for name, c := range map[string]struct {
		r      int
		layout layout
	}{
		"halfChunk":   {9, yescryptLayout{groups: 2, wave: 2, teams: 11, canInterleave: true}},
		"wholeChunks": {10, yescryptLayout{groups: 2, wave: 2, teams: 11, canInterleave: true}},
		"inRegisters": {inRegistersR, yescryptLayout{groups: 2, wave: 2, teams: 11, canInterleave: true, inRegisters: true}},
		"global":      {19, yespowerLayout{groups: 6, team: 32, threadEntries: 2, home: inGlobalMemory}},
		"speculating": {19, yespowerLayout{groups: 6, team: 32, threadEntries: 4, home: inSharedMemory}},
		"cached":      {19, yespowerLayout{groups: 6, team: 32, threadEntries: 4, home: inCache}},
		"oneChunk":    {19, yespowerLayout{groups: 6, team: 32, threadEntries: 5, oneChunk: true, home: inSharedMemory}},
	} {
		p, l := Params{Version: Version05, N: 32, R: c.r, Pers: name}, c.layout
		if _, ok := l.(yespowerLayout); ok {
			p.Version = Version10
		}
		a := unchecked(p)
		var device driver.Props
		engine.SpecOf(a).OpenDevice = gpu.Opener(func(d *gpu.Card) (gpu.Program, error) {
			device = d.Props
			return p.newProgramWith(d, l)
		})
		t.Run(name, func(t *testing.T) {
			conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
				job := powhash.Job{Work: powhash.Work{Header: make([]byte, 80)}, Target: conformance.Easiest, Count: 25}
				want := conformance.Solve(t, conformance.Open(t, a, powhash.Config{Backend: "reference"}), job)
				work, got := make([]powhash.Work, len(want)), make([]powhash.Result, len(want))
				for i := range work {
					work[i] = want[i].Work
				}
				for _, launchTime := range []time.Duration{time.Nanosecond, time.Second} {
					h, err := a.New(context.Background(), powhash.Config{Device: d, LaunchTime: launchTime})
					if err != nil && device.MaxShared > 0 && device.MaxShared < l.grid(1).Shared {
						t.Skipf("the device has only %d bytes of shared memory", device.MaxShared)
					}
					if err != nil && device.MaxShared > 0 && name == "cached" && !device.HasWarpOps() {
						t.Skip("a warp cannot work by itself on this device")
					}
					if err != nil {
						t.Fatal(err)
					}
					if err := errors.Join(h.HashBatch(context.Background(), work, got), h.Close()); err != nil {
						t.Fatal(err)
					}
					for i := range got {
						if got[i] != want[i].Result {
							t.Errorf("hash %d is %v, want %v", i, got[i].Digest, want[i].Digest)
						}
					}
				}
			})
		})
	}
}

func TestSmallDevice(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		const reserve = 32 << 20 // device memory that is kept back from programs
		for _, spy := range []*drivertest.Spy{{MaxAlloc: 2 << 20}, {Memory: reserve + 2<<20}} {
			spy.Before = func(step string) error {
				if step == "alloc" {
					t.Error("it allocated before it refused")
				}
				return nil
			}
			if _, err := Yescrypt.New(context.Background(), powhash.Config{Device: spy.On(d)}); !errors.Is(err, powhash.ErrMemory) {
				t.Errorf("no room for one V: %v", err)
			}
		}

		job := powhash.Job{Work: powhash.Work{Header: make([]byte, 80)}, Target: conformance.Easiest, Count: 3}
		want := conformance.Solve(t, conformance.Open(t, Yescrypt, powhash.Config{}), job)
		for _, spy := range []*drivertest.Spy{{MaxAlloc: 3 << 20}, {Memory: reserve + 3<<20}, {RefuseOver: 3 << 20}} {
			got := conformance.Solve(t, conformance.Open(t, Yescrypt, powhash.Config{Device: spy.On(d)}), job)
			if diff := cmp.Diff(want, got, conformance.CmpHashes); diff != "" {
				t.Errorf("solutions with memory for one V, in a buffer or in all (-want +got):\n%s", diff)
			}
		}
	})
}
