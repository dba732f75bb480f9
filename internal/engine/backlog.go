package engine

import "unsafe"

// A backlog bounds the solutions that a search holds for its caller, and with that its
// memory at an easy target.
type backlog struct {
	lookAhead int // chunks that each goroutine may finish while the caller is busy with an earlier one
	chunkHits int // the most solutions that a chunk is sized to hold
}

var (
	largestBacklog  = backlog{lookAhead: 16, chunkHits: 1024}
	smallestBacklog = backlog{lookAhead: 2, chunkHits: 16}
)

// hitSize is the bytes of a hit and its candidate nonce, in slices that may have twice the capacity that they use.
const hitSize = 2 * (int64(unsafe.Sizeof(hit{})) + 8)

func (b backlog) size(goroutines int) int64 {
	return int64(goroutines) * int64(b.lookAhead*b.chunkHits) * hitSize
}

// reserveBacklog takes up to half of the spare memory, which leaves some for other
// searches. It takes the smallest backlog even if no memory is spare.
func (h *hasher) reserveBacklog() (_ backlog, release func()) {
	spare, goroutines := h.spare.Load(), h.executor().parallel
	if h.epochs != nil {
		spare -= h.epochs.Taken()
	}
	b := largestBacklog
	for b != smallestBacklog && b.size(goroutines) > spare/2 {
		// Fewer hits in a chunk slow only a search at an easy target, so they shrink first.
		if b.chunkHits > smallestBacklog.chunkHits {
			b.chunkHits /= 2
		} else {
			b.lookAhead /= 2
		}
	}
	h.spare.Add(-b.size(goroutines))
	return b, func() { h.spare.Add(b.size(goroutines)) }
}
