package ethash

import (
	"encoding/binary"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/keccak"
)

// A hash opens with the Keccak-512 of the header hash and nonce, and closes with the Keccak-256 of that
// and the mix. Each message fits in one block, and so takes one permutation.

// An opening is the first Keccak's 64 bytes: s, in the specification's hashimoto.
type opening [8]uint64

func openingState(header []byte) (s keccak.State) {
	for i := range dag.HeaderSize / 8 {
		s[i] = binary.LittleEndian.Uint64(header[8*i:])
	}
	s[5], s[8] = keccak.PadFirst, keccak.PadLast<<56
	return s
}

func closingState(opened *opening, mix *[32]byte) (s keccak.State) {
	copy(s[:], opened[:])
	for i := range len(mix) / 8 {
		s[8+i] = binary.LittleEndian.Uint64(mix[8*i:])
	}
	s[12], s[16] = keccak.PadFirst, keccak.PadLast<<56
	return s
}

// digestOf takes the first four words of the closing state, once it is permuted.
func digestOf(words [4]uint64) powhash.Digest {
	var digest [32]byte
	for i, word := range words {
		binary.LittleEndian.PutUint64(digest[8*i:], word)
	}
	return powhash.DigestFromBE(digest)
}

// claimedDigest returns the digest that a claimed mix would give, whether or not the mix is right.
func claimedDigest(header []byte, mix [32]byte) powhash.Digest {
	s := openingState(header)
	keccak.Generic.Permute(&s)
	s = closingState((*opening)(s[:]), &mix)
	keccak.Generic.Permute(&s)
	return digestOf([4]uint64(s[:]))
}
