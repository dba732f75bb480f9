package mem

import "sync"

// The ledger records the memory that the process's Hashers will use, but that the system does not
// count yet. Without it, each Hasher would plan for the same headroom.
var ledger = struct {
	sync.Mutex
	promised int64            // planned, but not yet mapped
	regions  map[*byte][]byte // mapped, but perhaps not yet touched
}{regions: map[*byte][]byte{}}

// Available returns how many more bytes may be promised or mapped before the process meets a
// limit of its own or of its container. With no limit, that is more than any machine has.
func Available() int64 {
	ledger.Lock()
	defer ledger.Unlock()
	return available()
}

func unpromised() int64 { return max(headroom()-ledger.promised, 0) }

func available() int64 {
	left := unpromised()
	// Go's heap counts towards the same limit, so a sixteenth is kept for it: at least
	// 32 MiB, but never more than half.
	return left - min(max(left/16, 32<<20), left/2)
}

// A Promise is memory that will be mapped later. The zero Promise has none.
type Promise struct{ left int64 }

// Make sets memory aside, and reports whether so much was available.
func (p *Promise) Make(size int64) bool {
	ledger.Lock()
	defer ledger.Unlock()
	if size > 0 && size > available() {
		return false
	}
	p.left += size
	ledger.promised += size
	return true
}

// Redeem gives up part of the promise, because that memory is now mapped or is not needed.
func (p *Promise) Redeem(size int64) {
	ledger.Lock()
	defer ledger.Unlock()
	size = min(size, p.left)
	p.left -= size
	ledger.promised -= size
}

// Cancel gives up what is left of the promise.
func (p *Promise) Cancel() { p.Redeem(1<<63 - 1) }
