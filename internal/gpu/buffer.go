package gpu

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/mem"
)

// A Buffer is memory on a device. It is not zeroed.
type Buffer struct {
	card    *Card
	memory  driver.Buffer
	size    int64
	charged int64 // bytes counted in the budget; zero for a stream's buffers
}

// Alloc returns a buffer of at most MaxAlloc bytes.
func (c *Card) Alloc(size int64) (*Buffer, error) {
	if err := c.checkRoom(size); err != nil {
		return nil, err
	}
	return c.allocCharged(size)
}

func (c *Card) checkRoom(size int64) error {
	free, err := c.FreeMemory()
	if err == nil && size > free {
		return c.Shortage(size, free)
	}
	return err
}

func (c *Card) allocCharged(size int64) (*Buffer, error) {
	c.budget.asked.Store(max(c.budget.asked.Load(), c.budget.held.Load()+size))
	b, err := c.alloc(size)
	if err == nil {
		b.charged = size
		c.budget.held.Add(size)
	}
	return b, err
}

func (c *Card) alloc(size int64) (*Buffer, error) {
	if size > c.MaxAlloc {
		needed, allowed := mem.Shortfall(size, c.MaxAlloc)
		return nil, fmt.Errorf("%w: %s needs %v in one piece on %q, which allows %v",
			powhash.ErrMemory, c.Setup.Spec.Name, needed, c.Setup.Device.Name, allowed)
	}
	memory, err := c.context.Alloc(size)
	if err != nil {
		return nil, fmt.Errorf("%w (%v on %q)", err, mem.Size(size), c.Setup.Device.Name)
	}
	c.own(memory)
	return &Buffer{card: c, memory: memory, size: size}, nil
}

// Free frees a buffer that no launch is using. A nil buffer is ignored.
func (b *Buffer) Free() {
	if b != nil {
		b.card.release(b.memory)
		b.card.budget.held.Add(-b.charged)
		b.charged = 0
	}
}
