package yescrypt

import (
	"fmt"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/gpu"
)

// A layout is how hashes in flight are seated on a device. See team.cl.
type layout struct {
	version       Version
	groups, width int  // width is the hashes in a group
	shared        bool // the S-boxes are in shared memory
	bankable      bool // and would gain from being interleaved there
	resident      bool // the state is in registers; see resident.cl
}

const (
	teamSize   = 4
	warpHashes = 8
	residentR  = 8

	// seatBytes is the shared memory that smix needs for each thread, S-boxes aside.
	seatBytes = 20
)

// layoutFor returns the fastest layout for a device with global memory to spare.
// The limit on hashes in flight is how many S-boxes fit in shared memory.
func (p Params) layoutFor(d driver.Props) layout {
	v := p.Version
	l := layout{version: v, groups: d.Units, width: 2, shared: true, bankable: v == Version05 && d.Capability > 0}
	l.resident = l.bankable && p.R == residentR
	if d.GPU {
		l.width = min(d.MaxShared/v.boxesBytes(), d.MaxGroup/teamSize)
	}
	for l.width > 0 && l.width*v.boxesBytes()+l.threads()*seatBytes > d.MaxShared {
		l.width--
	}
	switch {
	case l.width == 0 && d.GPU:
		return layout{version: v, groups: 8 * d.Units, width: 2}
	case l.width == 0:
		return layout{version: v, groups: d.Units, width: 2}
	case d.Dialect == driver.CUDA || !d.GPU:
		// One group has all of a unit's shared memory.
	case d.Capability > 0:
		// NVIDIA's OpenCL gives a group 48 KiB, and a unit has room for 1, 2 or 5.
		l.groups *= 10
	default:
		l.groups *= 2
	}
	return l
}

// atMost narrows a layout to n hashes, at least 1, and keeps every unit busy if it can.
func (l layout) atMost(n int64, units int) layout {
	if n < int64(l.hashes()) {
		l.width = min(l.width, max(int(n)/units, 1))
		l.groups = min(l.groups, int(n)/l.width)
	}
	return l
}

func (l layout) hashes() int { return l.groups * l.width }

// banked is true only for a full warp, since less does not repay moving cells between seats.
func (l layout) banked() bool { return l.bankable && l.width >= warpHashes }

func (l layout) threads() int {
	if l.banked() {
		return gpu.Groups(l.width, warpHashes) * warpHashes * teamSize
	}
	return l.width * teamSize
}

func (l layout) defines() string {
	bit := map[bool]int{true: 1}
	return fmt.Sprintf("#define VERSION %d\n#define GROUP %d\n#define BOXES_SHARED %d\n#define BANKED %d\n",
		l.version, l.threads(), bit[l.shared], bit[l.banked()])
}

// grid is the launch of smix for count hashes.
func (l layout) grid(count int) gpu.Grid {
	g := gpu.Grid{Groups: gpu.Groups(count, l.width), GroupSize: l.threads()}
	if l.shared {
		g.Shared = l.width * l.version.boxesBytes()
	}
	return g
}
