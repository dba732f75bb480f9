package drivertest

import (
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
)

// A Card is a real GPU, as its driver describes it.
type Card struct {
	Name   string
	Target string // what its compiler calls it, or empty if that cannot be had on Linux
	Memory int64
	driver.Props
}

const (
	kib = 1 << 10
	mib = 1 << 20
	gib = 1 << 30
)

// Cards has some GPUs of each kind. Where no report is named, units and memory are
// from the maker's specification.
var Cards = []Card{
	// Shared memory is from the table of compute capabilities in the CUDA C++ Programming Guide.
	nvidia("gtx1070", 61, 15, 96*kib, 48*kib, 8*gib),
	nvidia("rtx2060", 75, 30, 64*kib, 64*kib, 6*gib),
	nvidia("rtx3070", 86, 46, 100*kib, 99*kib, 8*gib),
	nvidia("rtx4090", 89, 128, 100*kib, 99*kib, 24*gib),
	nvidia("h100", 90, 132, 228*kib, 227*kib, 80*gib),
	nvidia("rtx5090", 120, 170, 100*kib, 99*kib, 32*gib),

	// Through OpenCL. From the README of github.com/ProjectPhysX/OpenCL-Benchmark.
	{"titanxp", "", 12183 * mib, driver.Props{GPU: true, PTX: 61, Units: 30, UnitShared: 96 * kib, Warp: 32, MaxGroup: 1024, MaxShared: 48 * kib, MaxAlloc: 3045 * mib}},
	{"rx7700xt", "gfx1101", 12272 * mib, driver.Props{GPU: true, Units: 54, UnitShared: 64 * kib, Warp: 32, MaxGroup: 256, MaxShared: 64 * kib, MaxAlloc: 12272 * mib}},
	{"b580", "", 12215 * mib, driver.Props{GPU: true, Units: 20, UnitShared: 128 * kib, Warp: 16, MaxGroup: 1024, MaxShared: 128 * kib, MaxAlloc: 11605 * mib}},

	// From clinfo in hashcat's reports 3971 and 2972. The second is cut short, and is given the first's 85% in a buffer.
	{"vega56", "gfx900", 8176 * mib, driver.Props{GPU: true, Units: 56, UnitShared: 64 * kib, Warp: 64, MaxGroup: 256, MaxShared: 64 * kib, MaxAlloc: 7287183768}},
	{"rx6900xt", "gfx1030", 16368 * mib, driver.Props{GPU: true, Units: 80, UnitShared: 64 * kib, Warp: 32, MaxGroup: 256, MaxShared: 64 * kib, MaxAlloc: 13912 * mib}},

	// From the Xe architecture chapter of Intel's oneAPI GPU Optimization Guide, and report 627 of
	// intel/compute-runtime. An integrated GPU's memory depends on the host's.
	{"a770", "acm-g10", 16 * gib, driver.Props{GPU: true, Units: 32, UnitShared: 128 * kib, Warp: 8, MaxGroup: 1024, MaxShared: 64 * kib, MaxAlloc: 4*gib - 8*kib}},
	{"uhd770", "adl-s", 25 * gib, driver.Props{GPU: true, Integrated: true, Units: 2, UnitShared: 128 * kib, Warp: 8, MaxGroup: 512, MaxShared: 64 * kib, MaxAlloc: 4*gib - 8*kib}},

	// With 16 GB. From hashcat's report 3531, and for a core's shared memory github.com/philipturner/metal-benchmarks.
	{"m1", "", 10922 * mib, driver.Props{GPU: true, Integrated: true, Units: 8, UnitShared: 60 * kib, Warp: 32, MaxGroup: 256, MaxShared: 32 * kib, MaxAlloc: gib}},
}

func nvidia(name string, capability, units, unitShared, maxShared int, memory int64) Card {
	return Card{name, fmt.Sprint("sm_", capability), memory, driver.Props{
		Dialect: driver.CUDA, GPU: true, PTX: capability, Units: units, UnitShared: unitShared, Warp: 32,
		MaxGroup: 1024, MaxShared: maxShared, MaxAlloc: memory,
	}}
}

// CardNamed panics if there is no such card.
func CardNamed(name string) Card {
	i := slices.IndexFunc(Cards, func(c Card) bool { return c.Name == name })
	if i < 0 {
		panic("drivertest: no card " + name)
	}
	return Cards[i]
}

// On returns a device that takes the card's layouts and has its memory, but runs on d.
// Its groups are no larger than d allows.
func (c Card) On(d powhash.Device) powhash.Device {
	spy := &Spy{Memory: c.Memory, Describe: func(p *driver.Props) {
		described := c.Props
		described.Identity, described.PTX = p.Identity, min(c.PTX, p.PTX)
		described.MaxGroup, described.MaxShared = min(c.MaxGroup, p.MaxGroup), min(c.MaxShared, p.MaxShared)
		*p = described
	}}
	d = spy.On(d)
	d.Memory = c.Memory
	return d
}

// Plain returns d without its inline PTX, so that it takes the path that other vendors' cards do.
func Plain(d powhash.Device) powhash.Device {
	return (&Spy{Describe: func(p *driver.Props) { p.PTX = 0 }}).On(d)
}
