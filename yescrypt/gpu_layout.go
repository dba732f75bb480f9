package yescrypt

import (
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/gpu"
)

// A layout is how a version's smix kernel is fitted to a device. The limit on hashes in
// flight is how many S-boxes fit in fast memory.
type layout interface {
	// hashes returns how many a full launch has, and groupHashes how many each group has.
	hashes() int
	groupHashes() int

	// atMost narrows the layout to n hashes, at least 1, on so many multiprocessors.
	atMost(n int64, units int) layout

	// grid is the launch for count hashes.
	grid(count int) gpu.Grid

	// groupShared returns all the bytes of shared memory that a group takes.
	groupShared() int

	smixSource() string
}

// layoutFor returns the fastest layout for a device with global memory to spare.
func (p Params) layoutFor(d driver.Props) layout {
	if p.Version == Version10 {
		return yespowerLayoutFor(d, p.R)
	}
	return yescryptLayoutFor(d, p.R)
}

// bit is a truth value for the preprocessor.
var bit = map[bool]int{true: 1}
