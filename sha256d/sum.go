package sha256d

import (
	"encoding/binary"
	"sync"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/sha2"
)

// sumISA is the instruction set of Sum, which its first call chooses.
var (
	sumISA     sha2.ISA
	sumISAOnce sync.Once // its check is inlined, unlike a sync.OnceValue's
)

// Sum returns SHA-256(SHA-256(data)), in the byte order of [crypto/sha256].
// Block explorers print those bytes reversed.
//
// It is safe for concurrent use. The first call checks this package's assembly against
// known answers, and if one is wrong, Sum uses crypto/sha256 from then on.
func Sum(data []byte) [32]byte {
	sumISAOnce.Do(func() { sumISA = checkedISA(sha2.Serial(), sum) })
	if sumISA == sha2.Generic {
		return refSum(data) // the standard library has assembly for more machines
	}
	return sum(sumISA, data)
}

// checkedISA returns isa if sum gives the known answers with it, and otherwise Generic. There
// are two answers, since a header has a kernel of its own.
func checkedISA(isa sha2.ISA, sum func(sha2.ISA, []byte) [32]byte) sha2.ISA {
	hello := engine.HexAnswer("68656c6c6f", "503d8319a48348cdc610a582f7bf754b5833df65038606eb48510790dfc99595")
	for _, known := range []engine.Answer{genesis(), hello} {
		if powhash.DigestFromLE(sum(isa, known.Header)) != known.Digest {
			return sha2.Generic
		}
	}
	return isa
}

// sumBlocks is sum on any ISA and for any length.
func sumBlocks(isa sha2.ISA, data []byte) [32]byte {
	s := sha2.IV
	isa.Blocks(&s, data)

	var tail [2 * sha2.BlockSize]byte
	n := copy(tail[:], data[len(data)&^(sha2.BlockSize-1):])
	tail[n] = 0x80
	end := (n + 8 + sha2.BlockSize) &^ (sha2.BlockSize - 1)
	binary.BigEndian.PutUint64(tail[end-8:], uint64(len(data))*8)
	isa.Blocks(&s, tail[:end])

	last := [sha2.BlockSize]byte{32: 0x80, 62: 1}
	digest := (*[32]byte)(last[:])
	s.Put(digest)
	s = sha2.IV
	isa.Blocks(&s, last[:])
	s.Put(digest)
	return *digest
}

func blocksHeaderHasher(isa sha2.ISA) func(header []byte) powhash.Digest {
	return func(header []byte) powhash.Digest { return powhash.DigestFromLE(sumBlocks(isa, header)) }
}
