package keccak

import "math/bits"

func permuteGeneric(s *State) {
	var other State
	for i := 0; i < len(RoundConstants); i += 2 {
		round(&other, s, RoundConstants[i])
		round(s, &other, RoundConstants[i+1])
	}
}

func permuteLaneGeneric(s *States, lane int) {
	state := s.Lane(lane)
	permuteGeneric(&state)
	s.SetLane(lane, &state)
}

// round takes a through θ, then gathers each row of out by ρ and π, for χ.
func round(out, a *State, constant uint64) {
	c0 := a[0] ^ a[5] ^ a[10] ^ a[15] ^ a[20]
	c1 := a[1] ^ a[6] ^ a[11] ^ a[16] ^ a[21]
	c2 := a[2] ^ a[7] ^ a[12] ^ a[17] ^ a[22]
	c3 := a[3] ^ a[8] ^ a[13] ^ a[18] ^ a[23]
	c4 := a[4] ^ a[9] ^ a[14] ^ a[19] ^ a[24]
	d0 := c4 ^ rotl(c1, 1)
	d1 := c0 ^ rotl(c2, 1)
	d2 := c1 ^ rotl(c3, 1)
	d3 := c2 ^ rotl(c4, 1)
	d4 := c3 ^ rotl(c0, 1)

	out.setRow(0, a[0]^d0, rotl(a[6]^d1, 44), rotl(a[12]^d2, 43), rotl(a[18]^d3, 21), rotl(a[24]^d4, 14))
	out.setRow(1, rotl(a[3]^d3, 28), rotl(a[9]^d4, 20), rotl(a[10]^d0, 3), rotl(a[16]^d1, 45), rotl(a[22]^d2, 61))
	out.setRow(2, rotl(a[1]^d1, 1), rotl(a[7]^d2, 6), rotl(a[13]^d3, 25), rotl(a[19]^d4, 8), rotl(a[20]^d0, 18))
	out.setRow(3, rotl(a[4]^d4, 27), rotl(a[5]^d0, 36), rotl(a[11]^d1, 10), rotl(a[17]^d2, 15), rotl(a[23]^d3, 56))
	out.setRow(4, rotl(a[2]^d2, 62), rotl(a[8]^d3, 55), rotl(a[14]^d4, 39), rotl(a[15]^d0, 41), rotl(a[21]^d1, 2))
	out[0] ^= constant
}

func rotl(x uint64, n int) uint64 { return bits.RotateLeft64(x, n) }

// setRow is χ.
func (s *State) setRow(y int, b0, b1, b2, b3, b4 uint64) {
	row := s[5*y:]
	row[0] = b0 ^ b2&^b1
	row[1] = b1 ^ b3&^b2
	row[2] = b2 ^ b4&^b3
	row[3] = b3 ^ b0&^b4
	row[4] = b4 ^ b1&^b0
}
