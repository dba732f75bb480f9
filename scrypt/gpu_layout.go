package scrypt

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/mem"
)

const (
	// maxParts is how many buffers the kernels take for the scratchpads.
	maxParts = 8

	// At halvesGap, a scratchpad keeps half of every entry, and one extra row. See
	// kernel.cl.
	halvesGap = 2

	// maxGap keeps one step of a lookup far shorter than a launch.
	maxGap = 1024

	// Beyond maxChosenGap, a wider gap adds little to the rate and much to the
	// time of each hash.
	maxChosenGap = 8

	// maxHashesPerUnit hashes fill a compute unit (a multiprocessor). With enoughHashesPerUnit it
	// can already mix some hashes while the others wait for memory, so widening the gap to fit
	// more costs more than it gains.
	maxHashesPerUnit, enoughHashesPerUnit = 768, 256

	// threadShared is the bytes of shared memory that a thread has in a Staging. See staging.cl.
	threadShared = 9*16 + 4

	// nonGPUMemory is the most that a device other than a GPU gets, unless one hash needs
	// more.
	nonGPUMemory = 256 << 20

	// overhead is the bytes that each hash needs besides its scratchpad. stateSize is that
	// of State in romix.cl, which is largest for scrypt-jane.
	stateSize = entrySize + 2*200
	overhead  = stateSize + gpu.BatchScannerBytes
)

// A layout is how the scratchpads of the hashes in flight lie on a device.
type layout struct {
	n, gap              int64
	groupHashes, groups int64 // hashes in a group, and groups
}

// rows returns the size of one hash's scratchpad, in entries.
func (l layout) rows() int64 {
	if l.gap == halvesGap {
		return l.n/2 + 1
	}
	return gpu.Groups(l.n, l.gap)
}

func (l layout) scratchpadSize() int64 { return l.rows() * entrySize } // of one hash
func (l layout) hashes() int64         { return l.groupHashes * l.groups }

// speed estimates a GPU's rate, in no particular unit. Its constants are fitted to an H100.
func (l layout) speed(card *gpu.Card) float64 {
	const (
		halvesTime      = 2.1 // the kernel for halvesGap recomputes only half as much
		memoryBoundTime = 2.5 // with many warps, the narrowest gaps wait for memory
		sharingCost     = 1.3 // the factor by which a second warp on a scheduler slows each hash
	)
	unitHashes := min(float64(l.hashes())/float64(card.Units), enoughHashesPerUnit)
	// A hash mixes each entry twice, and a lookup recomputes (gap-1)/2 entries on average.
	hashTime := 2 + float64(l.gap-1)/2
	switch {
	case unitHashes > float64(gpu.Schedulers*card.Warp):
		hashTime = sharingCost * max(hashTime, memoryBoundTime)
	case l.gap == halvesGap:
		hashTime = halvesTime
	}
	return unitHashes / hashTime
}

// groupSize returns the threads in a group.
func groupSize(card *gpu.Card) int {
	switch {
	case card.HasWarpOps():
		return 256 // two warps for each scheduler
	case card.GPU:
		return min(64, card.MaxGroup)
	}
	return 16
}

// chooseLayout returns the layout for the free memory and Config.LookupGap. If that is
// zero, it widens the gap for as long as the further hashes repay their recomputation.
func chooseLayout(card *gpu.Card, n, free int64) (layout, error) {
	gap, last := int64(card.Setup.LookupGap), int64(card.Setup.LookupGap)
	if gap > maxGap {
		return layout{}, fmt.Errorf("scrypt: a lookup gap of %d, but the range is 0 to %d", gap, maxGap)
	}
	if gap == 0 {
		gap, last = 1, maxChosenGap
	}
	enough := int64(1)
	if card.GPU {
		enough = int64(card.Units) * enoughHashesPerUnit
	}
	l := fitLayout(card, n, gap, free)
	for l.hashes() < enough && gap < last {
		gap++
		if wider := fitLayout(card, n, gap, free); wider.speed(card) > l.speed(card) || l.hashes() == 0 || l.scratchpadSize() > card.ScratchRoom(free) {
			l = wider
		}
	}
	switch {
	case l.hashes() > 0:
		return l, nil
	case l.scratchpadSize()+overhead > free:
		return l, fmt.Errorf("%w, at a lookup gap of %d", card.Shortage(l.scratchpadSize()+overhead, free), l.gap)
	}
	needed, allowed := mem.Shortfall(l.scratchpadSize(), card.MaxAlloc)
	return l, fmt.Errorf("%w: %s needs %v in one piece on %q, which allows %v, at a lookup gap of %d",
		powhash.ErrMemory, card.Setup.Spec.Name, needed, card.Setup.Device.Name, allowed, l.gap)
}

// fitLayout returns the layout with enough hashes to fill the device, or with as many
// as fit its memory, which may be none.
func fitLayout(card *gpu.Card, n, gap, free int64) layout {
	l := layout{n: n, gap: min(gap, n)}
	units, group, each := int64(card.Units), int64(groupSize(card)), l.scratchpadSize()+overhead

	full, budget := units*maxHashesPerUnit, card.ScratchRoom(free)
	if !card.GPU {
		full, budget = 4*units*group, min(budget, nonGPUMemory)
	}
	budget = min(max(budget, each), free)
	inPart := card.MaxAlloc / l.scratchpadSize()
	hashes := min(full, budget/each, inPart*maxParts, card.MaxAlloc/stateSize)
	if hashes == 0 {
		return l
	}

	// The busiest compute unit sets the pace, so give each the same number of hashes.
	l.groupHashes = min(group, inPart, max(hashes/units, 1))
	if warp := int64(card.Warp); l.groupHashes > warp {
		l.groupHashes -= l.groupHashes % warp // a partial warp costs as much as a full warp
		if l.groupHashes == (gpu.Schedulers+1)*warp {
			l.groupHashes -= warp // a fifth warp shares a scheduler, which costs as much as it adds
		}
	}
	l.groups = min(hashes/l.groupHashes, inPart/l.groupHashes*maxParts)
	l.groups = gpu.WholeWaves(l.groups, units)
	if card.GPU {
		l.groups = gpu.WholeWaves(l.groups, units*int64(card.Resident(int(group)*threadShared)))
	}
	return l
}
