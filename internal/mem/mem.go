// Package mem maps large buffers outside Go's heap, where they do not count
// towards the garbage collector's goal and go back to the system at once.
package mem

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/powhash/powhash"
)

// HugePage is the size of a huge page on x86, and on arm64 with pages of 4 KiB.
const HugePage = 2 << 20

// A Region is page-aligned, zeroed memory. On Unix, the pages on both sides of
// it fault, and on Linux and Windows it asks for huge pages. The zero Region is empty.
type Region struct {
	Bytes   []byte
	mapping []byte
}

// Map returns a Region of the given size, or an error that wraps ErrMemory.
// The caller has a [Promise] for it, or needs little.
func Map(size int64) (Region, error) {
	ledger.Lock()
	defer ledger.Unlock()
	return mapAndRecord(size)
}

// MapWithinLimit is Map for memory that has no [Promise]. It checks the process's limit and maps
// in one step, since builds that start together have all been told of the same headroom. Less
// than a huge page is never refused, so that a self-test passes during a spike.
func MapWithinLimit(size int64) (Region, error) {
	ledger.Lock()
	defer ledger.Unlock()
	if size >= HugePage {
		if left := unpromised(); size > left {
			needed, had := Shortfall(size, left)
			return Region{}, fmt.Errorf("%w: mapping %s, and the limit on the process's memory leaves %s", powhash.ErrMemory, needed, had)
		}
	}
	return mapAndRecord(size)
}

// mapAndRecord is Map with the ledger locked.
func mapAndRecord(size int64) (Region, error) {
	if size == 0 {
		return Region{}, nil
	}
	if size < 0 || size > math.MaxInt-4*HugePage {
		return Region{}, fmt.Errorf("%w: %s is more than this machine can address", powhash.ErrMemory, Size(size))
	}
	r, err := mapRegion(int(size))
	if err != nil {
		return Region{}, fmt.Errorf("%w: mapping %s: %w", powhash.ErrMemory, Size(size), err)
	}
	ledger.regions[&r.mapping[0]] = r.Bytes
	return r, nil
}

// Free returns the memory to the system, and leaves the Region empty.
func (r *Region) Free() {
	if r.mapping != nil {
		ledger.Lock()
		delete(ledger.regions, &r.mapping[0])
		ledger.Unlock()
		unmap(r.mapping)
	}
	*r = Region{}
}

// View returns the whole values of type T that fit in b, which must be aligned
// for them. T must hold no pointers.
func View[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(*new(T)))
}
