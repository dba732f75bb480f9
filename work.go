package powhash

import "math"

// Work is one input to a hash. The library never modifies or retains it.
type Work struct {
	// Header is every byte that is hashed, nonce included: the serialized
	// block header or, for ProgPoW and Ethash, the header hash followed by the
	// little-endian nonce.
	Header []byte

	// Height is the block's height. Only ProgPoW and Ethash read it.
	Height uint64
}

// set returns a copy of other, which reuses the memory of w's header.
func (w Work) set(other Work) Work { return Work{append(w.Header[:0], other.Header...), other.Height} }

// A Result is the output of a hash.
type Result struct {
	Digest Digest
	Mix    [32]byte // ProgPoW and Ethash only, in Stratum's order
}

// A Job asks for Count nonces from Start on, cut off at the end of the nonce
// space. The nonce that its header holds is ignored.
type Job struct {
	Work
	Target       Target
	Start, Count uint64
}

// AllNonces is the [Job.Count] that searches to the end of the nonce space.
const AllNonces uint64 = math.MaxUint64

// A Solution is a nonce whose digest meets the target of a [Job].
type Solution struct {
	Nonce uint64
	Work  // a copy of the job's, with Nonce in place; the caller may keep it
	Result
}
