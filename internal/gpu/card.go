package gpu

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
)

// A Card is an open device, which owns the buffers, modules and queues made on it. It is safe
// for concurrent use.
type Card struct {
	driver.Props
	Setup engine.Setup

	context driver.Context
	mu      sync.Mutex
	owned   []io.Closer
	budget  budget
}

func newCard(opened driver.Context, setup engine.Setup) *Card {
	return &Card{Props: opened.Props(), Setup: setup, context: opened}
}

func (c *Card) own(resource io.Closer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owned = append(c.owned, resource)
}

// release closes a resource early. If that fails, so will the device's next call.
func (c *Card) release(resource io.Closer) {
	c.mu.Lock()
	i := slices.Index(c.owned, resource)
	if i >= 0 {
		c.owned = slices.Delete(c.owned, i, i+1)
	}
	c.mu.Unlock()
	if i >= 0 {
		_ = resource.Close()
	}
}

func (c *Card) releaseAll() (err error) {
	for _, resource := range slices.Backward(c.owned) {
		err = errors.Join(err, resource.Close())
	}
	c.owned = nil
	return err
}

func (c *Card) close() error { return errors.Join(c.releaseAll(), c.context.Close()) }

// Groups returns n / size, rounded up: the groups of that size that hold n threads or hashes.
func Groups[T int | int64 | uint64](n, size T) T { return (n + size - 1) / size }

// Schedulers is how many warps a multiprocessor of most GPUs can issue from at once.
const Schedulers = 4

// WholeWaves rounds a number of groups down to whole waves, unless it is less than one wave. A
// wave is the groups that a device runs at once, and takes about as long however empty it is.
func WholeWaves[T int | int64](groups, wave T) T {
	if groups < wave {
		return groups
	}
	return groups - groups%wave
}
