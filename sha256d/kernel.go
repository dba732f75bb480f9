package sha256d

import (
	"math/bits"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/sha2"
)

// The work between two checks of Stop, which takes about 100 microseconds.
const (
	noncesPerCall  = 4096
	headersPerCall = 1024
)

// A kernel is an [engine.Kernel] and an [engine.Scanner].
type kernel struct {
	fastBackend
	prehash prehash
	hits    []uint16
	lanes   *lanes
}

// The engine finds Scan by a type assertion, and would fall back to Hash without it.
var _ engine.Scanner = (*kernel)(nil)

func newKernel(b fastBackend) *kernel {
	return &kernel{fastBackend: b, hits: make([]uint16, noncesPerCall/b.ways), lanes: newLanes()}
}

func (k *kernel) Scan(stop engine.Stop, r engine.Range, candidates []uint64) ([]uint64, error) {
	k.prehash.prepare(r.Header, &r.Target)
	for first, end := r.Start, r.Start+r.Count; first < end; first += noncesPerCall {
		if err := stop.Err(); err != nil {
			return candidates, err
		}
		candidates = k.scanOnce(first, min(first+noncesPerCall, end), candidates)
	}
	return candidates, nil
}

// scanOnce calls the assembly once. It is not inlined, so that its stack check lets the
// goroutine yield.
//
//go:noinline
func (k *kernel) scanOnce(first, end uint64, candidates []uint64) []uint64 {
	hits := k.hits[:(int(end-first)+k.ways-1)/k.ways]
	k.scan(&k.prehash, uint32(first), hits)
	for i, mask := range hits {
		for ; mask != 0; mask &= mask - 1 {
			if nonce := first + uint64(i*k.ways+bits.TrailingZeros16(mask)); nonce < end {
				candidates = append(candidates, nonce)
			}
		}
	}
	return candidates
}

func (k *kernel) Hash(stop engine.Stop, b engine.Batch) error {
	for i := 0; i < len(b.Work); i += sha2.Lanes {
		if i%headersPerCall == 0 {
			if err := stop.Err(); err != nil {
				return err
			}
		}
		work := b.Work[i:min(i+sha2.Lanes, len(b.Work))]
		if len(work) >= k.minBatch() {
			k.lanes.hash(&k.fastBackend, work, b.Out[i:])
		} else {
			for n, w := range work {
				b.Out[i+n] = powhash.Result{Digest: powhash.DigestFromLE(sum(k.single, w.Header))}
			}
		}
	}
	return nil
}
