package scrypt

import (
	"context"
	"sync"

	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/sha2"
)

// sumPool holds Sum1024's working memory between calls.
var sumPool = newSumPool(sumPath{Params{N: litecoinN}.usable(cpu.Host)[0].impls, sha2.Serial()})

// Sum1024 returns Litecoin's scrypt of data: N is 1024, r and p are 1, and data is
// both password and salt. Block explorers print the bytes reversed.
//
// It is safe for concurrent use, and reuses its 128 KiB scratchpad from call to call.
// The first call checks this package's assembly against a known answer, and if that is
// wrong, Sum1024 uses portable Go from then on.
func Sum1024(data []byte) [32]byte {
	s := sumPool.Get().(*summer)
	defer sumPool.Put(s)
	return s.sum(data)
}

// A sumPath is the code that a summer runs: its ROMix, and the SHA-256 of its PBKDF2.
type sumPath struct {
	impls []romixImpl
	sha2  sha2.ISA
}

// newSumPool returns a pool of summers. They take the fast path if it gives the known
// answer, which is checked when the first one is needed.
func newSumPool(fast sumPath) *sync.Pool {
	path := sync.OnceValue(func() sumPath {
		known := litecoinGenesis()
		if fast.newSummer().sum(known.Header) != known.Digest.LE() {
			return sumPath{generic.impls, sha2.Generic}
		}
		return fast
	})
	return &sync.Pool{New: func() any { return path().newSummer() }}
}

// A summer is the memory that one call of Sum1024 needs.
type summer struct {
	mixer
	sha2KDF
}

func (p sumPath) newSummer() *summer {
	return &summer{newMixer(Params{N: litecoinN}, p.impls, make([]entry, litecoinN)), sha2KDF{single: p.sha2}}
}

func (s *summer) sum(data []byte) [32]byte {
	var x [1]entry
	s.deriveOneEntry(data, &x[0])
	_ = s.roMix(context.Background(), x[:]) // it fails only if told to stop
	return s.deriveOneDigest(&x[0])
}
