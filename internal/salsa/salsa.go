// Package salsa is the Salsa20 core, with any even number of rounds.
package salsa

import (
	_ "embed"
	"math/bits"
)

// Source is the core for GPU kernels, to go between the prelude and a family's own.
//
//go:embed salsa.cl
var Source string

// A Block is the sixteen words of the core, in the order of its specification.
type Block = [16]uint32

// Mix sets out to the core of a ^ b. Any of the three may be the same block.
func Mix(out, a, b *Block, rounds int) {
	x0, x1, x2, x3 := a[0]^b[0], a[1]^b[1], a[2]^b[2], a[3]^b[3]
	out[0], out[1], out[2], out[3] = x0, x1, x2, x3
	x4, x5, x6, x7 := a[4]^b[4], a[5]^b[5], a[6]^b[6], a[7]^b[7]
	out[4], out[5], out[6], out[7] = x4, x5, x6, x7
	x8, x9, x10, x11 := a[8]^b[8], a[9]^b[9], a[10]^b[10], a[11]^b[11]
	out[8], out[9], out[10], out[11] = x8, x9, x10, x11
	x12, x13, x14, x15 := a[12]^b[12], a[13]^b[13], a[14]^b[14], a[15]^b[15]
	out[12], out[13], out[14], out[15] = x12, x13, x14, x15

	for ; rounds > 0; rounds -= 2 {
		x0, x4, x8, x12 = quarter(x0, x4, x8, x12)
		x5, x9, x13, x1 = quarter(x5, x9, x13, x1)
		x10, x14, x2, x6 = quarter(x10, x14, x2, x6)
		x15, x3, x7, x11 = quarter(x15, x3, x7, x11)

		x0, x1, x2, x3 = quarter(x0, x1, x2, x3)
		x5, x6, x7, x4 = quarter(x5, x6, x7, x4)
		x10, x11, x8, x9 = quarter(x10, x11, x8, x9)
		x15, x12, x13, x14 = quarter(x15, x12, x13, x14)
	}

	out[0], out[1], out[2], out[3] = out[0]+x0, out[1]+x1, out[2]+x2, out[3]+x3
	out[4], out[5], out[6], out[7] = out[4]+x4, out[5]+x5, out[6]+x6, out[7]+x7
	out[8], out[9], out[10], out[11] = out[8]+x8, out[9]+x9, out[10]+x10, out[11]+x11
	out[12], out[13], out[14], out[15] = out[12]+x12, out[13]+x13, out[14]+x14, out[15]+x15
}

func quarter(a, b, c, d uint32) (_, _, _, _ uint32) {
	b ^= bits.RotateLeft32(a+d, 7)
	c ^= bits.RotateLeft32(b+a, 9)
	d ^= bits.RotateLeft32(c+b, 13)
	return a ^ bits.RotateLeft32(d+c, 18), b, c, d
}
