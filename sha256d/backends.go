package sha256d

import (
	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/sha2"
)

// A fastBackend is a backend other than the reference.
type fastBackend struct {
	name      string
	available bool
	scan      scanFunc
	ways      int      // nonces in a group, which scan tries together
	batch     sha2.ISA // for many headers, one in each SIMD lane
	single    sha2.ISA // for one header

	load  func(l *lanes, work []powhash.Work) // transposes headers into the lanes
	store func(l *lanes, n int)               // transposes the first n states into sums
}

// A scanFunc tries len(hits) groups of consecutive nonces from first on, wrapping
// round at 2^32. hits must not be empty. It sets bit i of hits[g] if the top 32 bits
// of the digest of nonce i of group g are at most p.targetTop, and clears it
// otherwise.
type scanFunc func(p *prehash, first uint32, hits []uint16)

// minBatch returns the fewest headers that are quicker to hash in SIMD lanes than one by one.
// If single headers are hashed with SHA instructions, that is about half of a vector's lanes.
func (b *fastBackend) minBatch() int {
	if b.single == sha2.Generic {
		return 2
	}
	return b.batch.Width()/2 + 1
}

// backends returns the backends that this machine can run, fastest first.
func backends(core cpu.Core) []engine.Backend {
	var list []engine.Backend
	for _, b := range fastBackends(core) {
		if b.available {
			list = append(list, engine.Backend{
				Name:   b.name,
				Widths: []int{sha2.Lanes},
				New:    func(int, []byte) engine.Kernel { return newKernel(b) },
				Sum:    headerHasher(b.single),
			})
		}
	}
	return append(list, engine.Backend{
		Name: engine.Reference,
		New:  func(int, []byte) engine.Kernel { return refKernel{} },
		Sum:  refDigest,
	})
}
