package keccak

import (
	"math/bits"
	"unsafe"
)

type word interface{ uint32 | uint64 }

func permuteGeneric[W word](s *[25]W) {
	rounds := 20 + int(unsafe.Sizeof(s[0]))/2 // 22 or 24
	var other [25]W
	for i := 0; i < rounds; i += 2 {
		round(&other, s, W(RoundConstants[i]))
		round(s, &other, W(RoundConstants[i+1]))
	}
}

// permuteLanesGeneric permutes the first n lanes, one at a time.
func permuteLanesGeneric[W word](s *[25][Lanes]W, n int) {
	for lane := range n {
		var one [25]W
		for i := range one {
			one[i] = s[i][lane]
		}
		permuteGeneric(&one)
		for i := range one {
			s[i][lane] = one[i]
		}
	}
}

// round takes a through θ, then gathers each row of out by ρ and π, for χ.
func round[W word](out, a *[25]W, constant W) {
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

	setRow(out, 0, a[0]^d0, rotl(a[6]^d1, 44), rotl(a[12]^d2, 43), rotl(a[18]^d3, 21), rotl(a[24]^d4, 14))
	setRow(out, 1, rotl(a[3]^d3, 28), rotl(a[9]^d4, 20), rotl(a[10]^d0, 3), rotl(a[16]^d1, 45), rotl(a[22]^d2, 61))
	setRow(out, 2, rotl(a[1]^d1, 1), rotl(a[7]^d2, 6), rotl(a[13]^d3, 25), rotl(a[19]^d4, 8), rotl(a[20]^d0, 18))
	setRow(out, 3, rotl(a[4]^d4, 27), rotl(a[5]^d0, 36), rotl(a[11]^d1, 10), rotl(a[17]^d2, 15), rotl(a[23]^d3, 56))
	setRow(out, 4, rotl(a[2]^d2, 62), rotl(a[8]^d3, 55), rotl(a[14]^d4, 39), rotl(a[15]^d0, 41), rotl(a[21]^d1, 2))
	out[0] ^= constant
}

func rotl[W word](x W, n int) W {
	if unsafe.Sizeof(x) == 4 {
		return W(bits.RotateLeft32(uint32(x), n))
	}
	return W(bits.RotateLeft64(uint64(x), n))
}

// setRow is χ.
func setRow[W word](s *[25]W, y int, b0, b1, b2, b3, b4 W) {
	row := s[5*y:]
	row[0] = b0 ^ b2&^b1
	row[1] = b1 ^ b3&^b2
	row[2] = b2 ^ b4&^b3
	row[3] = b3 ^ b0&^b4
	row[4] = b4 ^ b1&^b0
}
