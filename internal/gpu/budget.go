package gpu

import (
	"cmp"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
)

const (
	// reserve is free memory that a Program may not allocate. Streams' buffers and later modules need it.
	reserve = 32 << 20

	// leastStreamRoom is enough bytes for the streams' hit buffers and for a self-test's batch.
	leastStreamRoom = 64 << 10
)

// A budget is a Card's account of its Program's buffers.
type budget struct {
	held    atomic.Int64
	asked   atomic.Int64 // the peak of held, counting allocations that the driver refused
	scratch int64        // a bound on ScratchRoom, or zero until the driver refuses an allocation
}

func (b *budget) bound() int64 { return cmp.Or(b.scratch, math.MaxInt64) }

// streamRoom is the part of Config.DeviceMemory that is kept for streams' buffers.
func (c *Card) streamRoom() int64 {
	return min(max(c.Setup.DeviceMemory/256, leastStreamRoom), reserve)
}

// FreeMemory returns how many more bytes Alloc and AllocTable may be asked for.
func (c *Card) FreeMemory() (int64, error) {
	free, err := c.context.FreeMemory()
	free -= reserve
	if limit := c.Setup.DeviceMemory; limit > 0 {
		free = min(free, limit-c.streamRoom()-c.budget.held.Load())
	}
	return max(free, 0), err
}

// ScratchRoom returns how much of the free memory the hashes in flight may use. If even one
// hash needs more than that, it may have it.
func (c *Card) ScratchRoom(free int64) int64 {
	// A sixteenth is left for the display, and because drivers round allocations up.
	room := min(free-free/16, c.budget.bound())
	if c.spendsMaxMemory() {
		room = min(room, c.Setup.HostRoom-c.Setup.HostRoom/16)
	}
	return room
}

// spendsMaxMemory reports whether the Program's buffers count against Config.MaxMemory, as an
// integrated GPU's do. A dataset is exempt, since it alone is larger than the default MaxMemory.
func (c *Card) spendsMaxMemory() bool {
	return c.Integrated && c.Setup.DeviceMemory == 0 && !c.Setup.Spec.HasDataset()
}

// shrink lowers ScratchRoom after a failed start. It reports false if the Program asked
// for nothing, or has shown that it cannot do with less.
func (c *Card) shrink() bool {
	asked := c.budget.asked.Swap(0)
	if asked == 0 || asked > c.budget.bound() {
		return false
	}
	c.budget.held.Store(0)
	c.budget.scratch = max(asked/4*3, 1)
	return true
}

// checkReserve allocates some of the reserve and frees it. The driver may have less memory
// than it reports, and it is better to learn that while the Program can still shrink.
func (c *Card) checkReserve() error {
	size := min(max(c.budget.held.Load()/32, leastStreamRoom), reserve, c.MaxAlloc)
	if c.Setup.DeviceMemory > 0 {
		size = min(size, c.streamRoom())
	}
	probe, err := c.alloc(size)
	probe.Free()
	return err
}

// Within adds the card's own limits to a Program's plan.
func (c *Card) Within(plan engine.Plan) engine.Plan {
	if c.spendsMaxMemory() {
		plan.HostMemory = c.budget.held.Load()
	}
	if limit := c.Setup.DeviceMemory; limit > 0 {
		room := c.streamRoom()
		if !c.Setup.Spec.HasDataset() {
			room = limit - c.budget.held.Load() // no dataset will need the rest later
		}
		plan.LargestBatch = min(plan.LargestBatch, c.batchIn(room/engine.Streams))
	}
	return plan
}

// CheckBatchRoom refuses a DeviceMemory in which not even one input could be hashed,
// which can happen only with headers of kilobytes.
func (c *Card) CheckBatchRoom() error {
	need := c.budget.held.Load() + engine.Streams*int64(roomFor(hitsSize)+c.inputRoom())
	if limit := c.Setup.DeviceMemory; limit > 0 && limit < need {
		return c.Shortage(need, limit)
	}
	return nil
}

// Shortage is the error for needing more memory than the device has.
func (c *Card) Shortage(need, free int64) error {
	needed, had := mem.Shortfall(need, free)
	err := fmt.Errorf("%w: %s needs %v on %q, which has %v free",
		powhash.ErrMemory, c.Setup.Spec.Name, needed, c.Setup.Device.Name, had)
	if limit := c.Setup.DeviceMemory; limit > 0 {
		return fmt.Errorf("%w within a DeviceMemory of %v", err, mem.Size(limit))
	}
	return err
}

// checkStreamRoom refuses a DeviceMemory in which nothing could run.
func (c *Card) checkStreamRoom() error {
	if limit := c.Setup.DeviceMemory; limit > 0 && limit < leastStreamRoom {
		return c.Shortage(leastStreamRoom, limit)
	}
	return nil
}
