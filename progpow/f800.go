package progpow

import (
	"math/bits"

	"github.com/powhash/powhash/internal/keccak"
)

// permute is Keccak-f[800].
func (s *state) permute() {
	var other state
	for i := 0; i < sealRounds; i += 2 {
		s.round(&other, uint32(keccak.RoundConstants[i]))
		other.round(s, uint32(keccak.RoundConstants[i+1]))
	}
}

// round takes s through θ, then gathers each row of out by ρ and π, for χ.
func (s *state) round(out *state, constant uint32) {
	c0 := s[0] ^ s[5] ^ s[10] ^ s[15] ^ s[20]
	c1 := s[1] ^ s[6] ^ s[11] ^ s[16] ^ s[21]
	c2 := s[2] ^ s[7] ^ s[12] ^ s[17] ^ s[22]
	c3 := s[3] ^ s[8] ^ s[13] ^ s[18] ^ s[23]
	c4 := s[4] ^ s[9] ^ s[14] ^ s[19] ^ s[24]
	d0 := c4 ^ rotl(c1, 1)
	d1 := c0 ^ rotl(c2, 1)
	d2 := c1 ^ rotl(c3, 1)
	d3 := c2 ^ rotl(c4, 1)
	d4 := c3 ^ rotl(c0, 1)

	out.setRow(0, s[0]^d0, rotl(s[6]^d1, 12), rotl(s[12]^d2, 11), rotl(s[18]^d3, 21), rotl(s[24]^d4, 14))
	out.setRow(1, rotl(s[3]^d3, 28), rotl(s[9]^d4, 20), rotl(s[10]^d0, 3), rotl(s[16]^d1, 13), rotl(s[22]^d2, 29))
	out.setRow(2, rotl(s[1]^d1, 1), rotl(s[7]^d2, 6), rotl(s[13]^d3, 25), rotl(s[19]^d4, 8), rotl(s[20]^d0, 18))
	out.setRow(3, rotl(s[4]^d4, 27), rotl(s[5]^d0, 4), rotl(s[11]^d1, 10), rotl(s[17]^d2, 15), rotl(s[23]^d3, 24))
	out.setRow(4, rotl(s[2]^d2, 30), rotl(s[8]^d3, 23), rotl(s[14]^d4, 7), rotl(s[15]^d0, 9), rotl(s[21]^d1, 2))
	out[0] ^= constant
}

func rotl(x uint32, n int) uint32 { return bits.RotateLeft32(x, n) }

// setRow is χ.
func (s *state) setRow(y int, b0, b1, b2, b3, b4 uint32) {
	row := s[5*y:]
	row[0] = b0 ^ b2&^b1
	row[1] = b1 ^ b3&^b2
	row[2] = b2 ^ b4&^b3
	row[3] = b3 ^ b0&^b4
	row[4] = b4 ^ b1&^b0
}
