package driver

// Props describes a device in the terms that layouts need. Its driver has corrected
// whatever the vendor reports in other terms, so a family need not know who made it.
type Props struct {
	Dialect  Dialect
	Identity string // names the device, driver and compiler: all that a binary depends on

	GPU        bool // false for a CPU or an emulator
	Integrated bool // its memory is the host's

	// PTX is the compute capability, such as 90, whose inline PTX the compiler
	// takes, in either dialect. If it is zero, kernels take their plain path.
	PTX int

	// Units counts multiprocessors, each with shared memory of its own: NVIDIA's
	// SMs, AMD's compute units, Intel's Xe cores, Apple's cores, or a CPU's threads.
	Units      int
	UnitShared int // bytes of shared memory in a unit
	Warp       int // threads that run in lockstep, even if some are idle; 1 on a CPU

	MaxGroup  int   // threads in a group
	MaxShared int   // bytes of shared memory for a group, dynamic memory included
	MaxAlloc  int64 // bytes in one buffer
}

// groupOverhead is the most shared memory that any driver keeps for itself in a group.
const groupOverhead = 1 << 10

// HasWarpOps reports whether a warp can shuffle and synchronise by itself. If not,
// the prelude's team_shuffle and sync_team stop the whole group, which should be small.
func (p Props) HasWarpOps() bool { return p.PTX > 0 }

// SharedIsCache reports whether shared memory that no group uses serves as the unit's L1
// cache. That is so from compute capability 7.0 on.
func (p Props) SharedIsCache() bool { return p.PTX >= 70 }

// Resident returns how many groups can be resident on a unit, if each takes `shared` bytes of
// shared memory.
func (p Props) Resident(shared int) int { return max(p.UnitShared/(shared+groupOverhead), 1) }
