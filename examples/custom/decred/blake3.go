package main

import "math/bits"

// This is as much of BLAKE3 as a message of one chunk needs. The specification is at
// https://github.com/BLAKE3-team/BLAKE3-specs.

const blockSize = 64

// The flags of a block.
const (
	chunkStart = 1
	chunkEnd   = 2
	root       = 8
)

var iv = [8]uint32{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}

// compress returns the chaining value after a block, of which length bytes are the message's.
func compress(chain [8]uint32, m [16]uint32, length, flags uint32) [8]uint32 {
	v := [16]uint32{8: iv[0], iv[1], iv[2], iv[3], 14: length, flags}
	copy(v[:], chain[:])
	for range 7 {
		v[0], v[4], v[8], v[12] = g(v[0], v[4], v[8], v[12], m[0], m[1])
		v[1], v[5], v[9], v[13] = g(v[1], v[5], v[9], v[13], m[2], m[3])
		v[2], v[6], v[10], v[14] = g(v[2], v[6], v[10], v[14], m[4], m[5])
		v[3], v[7], v[11], v[15] = g(v[3], v[7], v[11], v[15], m[6], m[7])
		v[0], v[5], v[10], v[15] = g(v[0], v[5], v[10], v[15], m[8], m[9])
		v[1], v[6], v[11], v[12] = g(v[1], v[6], v[11], v[12], m[10], m[11])
		v[2], v[7], v[8], v[13] = g(v[2], v[7], v[8], v[13], m[12], m[13])
		v[3], v[4], v[9], v[14] = g(v[3], v[4], v[9], v[14], m[14], m[15])
		m = [16]uint32{m[2], m[6], m[3], m[10], m[7], m[0], m[4], m[13], m[1], m[11], m[12], m[5], m[9], m[14], m[15], m[8]}
	}
	for i := range chain {
		chain[i] = v[i] ^ v[i+8]
	}
	return chain
}

func g(a, b, c, d, x, y uint32) (_, _, _, _ uint32) {
	a += b + x
	d = bits.RotateLeft32(d^a, -16)
	c += d
	b = bits.RotateLeft32(b^c, -12)
	a += b + y
	d = bits.RotateLeft32(d^a, -8)
	c += d
	b = bits.RotateLeft32(b^c, -7)
	return a, b, c, d
}
