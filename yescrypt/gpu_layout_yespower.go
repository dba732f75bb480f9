package yescrypt

import (
	_ "embed"
	"fmt"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/gpu"
)

var (
	//go:embed cl/yespower/sboxes.cl
	yespowerSBoxesSource string
	//go:embed cl/yespower/pwxform.cl
	pwxformSource string
	//go:embed cl/yespower/speculate.cl
	speculateSource string
	//go:embed cl/yespower/smix.cl
	yespowerSMixSource string
)

// A yespowerLayout is the layout of version 1.0, in which each group has one hash.
// See cl/yespower/smix.cl.
type yespowerLayout struct {
	groups        int         // the groups in a full launch
	team          int         // the threads that share a hash
	threadEntries int         // the entries of a chunk that each thread loads and stores
	oneChunk      bool        // a chunk holds a whole block
	home          sboxesPlace // where the S-boxes are
}

// An sboxesPlace is where a hash's S-boxes are while it runs. The fastest is first.
type sboxesPlace int

const (
	inSharedMemory sboxesPlace = iota
	inCache                    // in global memory, but of so few hashes that they stay in the L1 cache
	inGlobalMemory
)

const (
	// cacheGroup is the threads in a group whose S-boxes are inCache, though only one warp of them
	// works. The driver takes shared memory out of the L1 cache for every group that could be
	// resident. Few groups of this size can be, so most of the cache is left.
	cacheGroup = 256

	// globalHashes is how many hashes a multiprocessor needs to hide the latency of global memory.
	globalHashes = 16

	// leastSpeculatingTeam gives each lane the threads that it needs to check for conflicts. See speculate.cl.
	leastSpeculatingTeam = 16
)

func yespowerLayoutFor(d driver.Props, r int) yespowerLayout {
	l := yespowerLayout{groups: d.Units, team: min(max(d.Warp, leastSpeculatingTeam), 32), threadEntries: 2}
	if d.HasWarpOps() {
		l.threadEntries = gpu.Groups(8*r, l.team) // a whole block
		if d.UnitShared < 2*l.groupShared() {
			l.threadEntries = min(l.threadEntries, 4) // on a GeForce, the S-boxes leave only 3 KiB of shared memory
		}
	}
	sboxes := Version10.sboxesBytes()
	unitHashes := d.Resident(l.groupShared())
	switch {
	case l.groupShared() <= d.MaxShared:
		l.home = inSharedMemory
	case d.SharedIsCache() && d.UnitShared >= sboxes:
		l.home, unitHashes = inCache, d.UnitShared/sboxes
	default:
		l.home, unitHashes = inGlobalMemory, globalHashes
		l.team = min(max(d.Warp, 8), 32)
	}
	l.oneChunk = 8*r <= l.team*l.threadEntries
	if d.GPU {
		l.groups *= unitHashes
	}
	return l
}

func (l yespowerLayout) hashes() int { return l.groups }

func (l yespowerLayout) groupHashes() int { return 1 }

func (l yespowerLayout) atMost(n int64, _ int) layout {
	l.groups = int(min(n, int64(l.groups)))
	return l
}

func (l yespowerLayout) grid(count int) gpu.Grid {
	grid := gpu.Grid{Groups: count, GroupSize: l.team}
	switch l.home {
	case inSharedMemory:
		grid.Shared = Version10.sboxesBytes() + l.chunkBytes()
	case inCache:
		grid.GroupSize = cacheGroup
	}
	return grid
}

func (l yespowerLayout) chunkBytes() int {
	const entryBytes, spareEntries = 16, 12 // two sub-blocks before a chunk's input and one after; see pwxform.cl
	return entryBytes * (l.team*l.threadEntries + spareEntries)
}

func (l yespowerLayout) groupShared() int {
	votes := 4 * l.team
	return max(l.grid(1).Shared, l.chunkBytes()) + votes
}

func (l yespowerLayout) smixSource() string {
	defines := fmt.Sprintf("#define TEAM %d\n#define GROUP %d\n#define SBOXES_SHARED %d\n#define SPECULATE %d\n#define THREAD_ENTRIES %d\n#define ONE_CHUNK %d\n",
		l.team, l.grid(1).GroupSize, bit[l.home == inSharedMemory], bit[l.home != inGlobalMemory], l.threadEntries, bit[l.oneChunk])
	return defines + yespowerSBoxesSource + pwxformSource + speculateSource + yespowerSMixSource
}
