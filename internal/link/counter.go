package link

import (
	"sync/atomic"
	"unsafe"
)

// Counters is eight counts, each spread over many cache lines. With one line, cores
// that each add every hundred nanoseconds would spend more time passing it round
// than hashing. The zero Counters is ready.
type Counters [64]struct {
	_ [64]byte // cores fetch lines in pairs
	n [8]atomic.Uint64
}

// Add adds n to count i.
func (c *Counters) Add(i int, n uint64) {
	// The address of the stack picks the line, so that goroutines mostly use different lines.
	stack := uint64(uintptr(unsafe.Pointer(&n)))
	c[stack>>11*0x9e3779b97f4a7c15>>58].n[i].Add(n)
}

// Sum returns count i.
func (c *Counters) Sum(i int) (total uint64) {
	for line := range c {
		total += c[line].n[i].Load()
	}
	return total
}
