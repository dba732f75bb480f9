package yescrypt

import (
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/gpu"
)

// A layout is how a version's smix kernel is fitted to a device. The limit on hashes in
// flight is how many S-boxes fit in fast memory.
type layout interface {
	// hashes returns the hashes in a full launch, and groupHashes those in each group.
	hashes() int
	groupHashes() int

	// atMost shrinks the layout to at most n hashes, for a device with `units` multiprocessors. n
	// is at least 1.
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
