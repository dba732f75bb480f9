package progpow

import (
	"encoding/binary"
	"math/bits"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/keccak"
)

// A hash opens with a Keccak-f[800] of the header hash and nonce, and closes with one
// that takes in the mix too. These are the seals. Variants differ in what else goes
// into their two states.

// A state is that of Keccak-f[800].
type state = keccak.State800

// words is 32 bytes, little-endian.
type words = [8]uint32

func toWords(b []byte) (w words) {
	for i := range w {
		w[i] = binary.LittleEndian.Uint32(b[4*i:])
	}
	return w
}

func toBytes(w words) (b [32]byte) {
	for i := range w {
		binary.LittleEndian.PutUint32(b[4*i:], w[i])
	}
	return b
}

// opening returns the first state of a hash.
func (v *variant) opening(header []byte) (s state) {
	for i := range workSize / 4 {
		s[i] = binary.LittleEndian.Uint32(header[4*i:])
	}
	if v.Sealing == SealPadded {
		s[10], s[18] = 1, 0x80008081
	}
	for i := range len(v.Text) {
		s[10+i] = uint32(v.Text[i])
	}
	return s
}

// seed returns the two words that seed fill_mix, given the start of the permuted opening.
func (v *variant) seed(opened words) (s0, s1 uint32) {
	if v.Sealing == SealOld {
		return bits.ReverseBytes32(opened[1]), bits.ReverseBytes32(opened[0])
	}
	return opened[0], opened[1]
}

// closing returns the last state of a hash, before its permutation. The digest is the first
// eight words after it.
func (v *variant) closing(header []byte, opened, mix words) (s state) {
	if v.Sealing == SealOld {
		*(*words)(s[:]) = toWords(header)
		s[8], s[9] = v.seed(opened)
		*(*words)(s[10:]) = mix
		return s
	}
	*(*words)(s[:]), *(*words)(s[8:]) = opened, mix
	if v.Sealing == SealPadded {
		s[17], s[24] = 1, 0x80008081
	}
	for i := range min(len(v.Text), len(s)-16) {
		s[16+i] = uint32(v.Text[i])
	}
	return s
}

func result(digest, mix words) powhash.Result {
	return powhash.Result{Digest: powhash.DigestFromBE(toBytes(digest)), Mix: toBytes(mix)}
}

// claimedDigest returns the digest that a claimed mix would give, whether or not the mix is right.
func (v *variant) claimedDigest(header []byte, claimed [32]byte) powhash.Digest {
	s, mix := v.opening(header), toWords(claimed[:])
	keccak.Permute800(&s)
	s = v.closing(header, words(s[:]), mix)
	keccak.Permute800(&s)
	return result(words(s[:]), mix).Digest
}
