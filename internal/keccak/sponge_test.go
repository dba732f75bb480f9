package keccak

import "encoding/binary"

// The sponge is here so that the permutations can be checked against whole digests.

// Absorb xors a whole block into s, which must be permuted next.
func (s *State) Absorb(block *[Rate]byte) {
	for i := range Rate / 8 {
		s[i] ^= binary.LittleEndian.Uint64(block[8*i:])
	}
}

// AbsorbLast is Absorb for the end of a message, which is less than a block.
func (s *State) AbsorbLast(tail []byte) {
	var block [Rate]byte
	block[copy(block[:], tail)] = PadFirst
	block[Rate-1] |= PadLast
	s.Absorb(&block)
}

// Sum512 returns the Keccak-512 digest of p.
func (isa ISA) Sum512(p []byte) [Size]byte { return isa.Finish(State{}, p) }

// Finish returns the digest of a message that ends with p, and whose earlier
// blocks have been absorbed and permuted into s.
func (isa ISA) Finish(s State, p []byte) (digest [Size]byte) {
	for ; len(p) >= Rate; p = p[Rate:] {
		s.Absorb((*[Rate]byte)(p))
		isa.Permute(&s)
	}
	s.AbsorbLast(p)
	isa.Permute(&s)
	s.Put(&digest)
	return digest
}
