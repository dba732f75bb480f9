package engine

import (
	"sync/atomic"
	"unsafe"
)

// A counter is spread over cache lines. With one, cores that each add every
// hundred nanoseconds would spend more time passing it round than hashing.
type counter [64]struct {
	_ [120]byte
	n atomic.Uint64
}

func (c *counter) add(n uint64) {
	// Goroutines are told apart by where their stacks are.
	stack := uint64(uintptr(unsafe.Pointer(&n)))
	c[stack>>11*0x9e3779b97f4a7c15>>58].n.Add(n)
}

func (c *counter) sum() (total uint64) {
	for i := range c {
		total += c[i].n.Load()
	}
	return total
}
