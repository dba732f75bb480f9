package yescrypt

import (
	"unsafe"

	"github.com/powhash/powhash/internal/salsa"
)

var generic = method{
	name:      "generic",
	available: true,
	fill:      fillGeneric,
	mix05:     []mixFunc{mix05Generic},
	mix10:     []mixFunc{mix10Generic},
}

func fillGeneric(c *chain, rounds int) {
	in, other, out := c.rows(2)
	var first, second cell
	for i := range first {
		first[i], second[i] = in[0][i]^other[0][i], in[1][i]^other[1][i]
	}
	a, b := first.words(), second.words()
	salsa.Mix(&a, &a, &b, rounds)
	salsa.Mix(&b, &a, &b, rounds)
	out[0].setWords(&a)
	out[1].setWords(&b)
}

func (c *chain) rows(cells int) (in, other, out []cell) {
	return unsafe.Slice(c.in, cells), unsafe.Slice(c.other, cells), unsafe.Slice(c.out, cells)
}

// words returns a cell's words in their natural order.
func (c *cell) words() salsa.Block {
	return salsa.Block{
		0: uint32(c[0]), 5: uint32(c[0] >> 32), 10: uint32(c[1]), 15: uint32(c[1] >> 32),
		4: uint32(c[2]), 9: uint32(c[2] >> 32), 14: uint32(c[3]), 3: uint32(c[3] >> 32),
		8: uint32(c[4]), 13: uint32(c[4] >> 32), 2: uint32(c[5]), 7: uint32(c[5] >> 32),
		12: uint32(c[6]), 1: uint32(c[6] >> 32), 6: uint32(c[7]), 11: uint32(c[7] >> 32),
	}
}

func (c *cell) setWords(b *salsa.Block) {
	pair := func(low, high int) uint64 { return uint64(b[low]) | uint64(b[high])<<32 }
	c[0], c[1], c[2], c[3] = pair(0, 5), pair(10, 15), pair(4, 9), pair(14, 3)
	c[4], c[5], c[6], c[7] = pair(8, 13), pair(2, 7), pair(12, 1), pair(6, 11)
}

func (c *cell) salsa(rounds int) {
	b := c.words()
	salsa.Mix(&b, &b, &salsa.Block{}, rounds)
	c.setWords(&b)
}

// xor sets c to a ^ b.
func (c *cell) xor(a, b *cell) {
	c[0], c[1], c[2], c[3] = a[0]^b[0], a[1]^b[1], a[2]^b[2], a[3]^b[3]
	c[4], c[5], c[6], c[7] = a[4]^b[4], a[5]^b[5], a[6]^b[6], a[7]^b[7]
}

// entry returns the entry of an S-box at an offset in bytes.
func entry(box *cell, offset uintptr) *[2]uint64 {
	return (*[2]uint64)(unsafe.Add(unsafe.Pointer(box), offset))
}

// lane is one round of one lane, given the entries that x picks.
func lane(x, y uint64, a, b *[2]uint64) (_, _ uint64) {
	return (x>>32*uint64(uint32(x)) + a[0]) ^ b[0], (y>>32*uint64(uint32(y)) + a[1]) ^ b[1]
}

func mix05Generic(c *chain, size int, save bool) {
	cells := size / cellBytes
	const box = boxCells05 * cellBytes
	in, other, out := c.rows(cells)
	s := c.s0
	round := func(x, y uint64) (_, _ uint64) {
		return lane(x, y, entry(s, uintptr(x)&(box-16)), entry(s, box+uintptr(x>>32)&(box-16)))
	}
	var t, spare cell
	t.xor(&in[cells-1], &other[cells-1])
	x0, y0, x1, y1, x2, y2, x3, y3 := t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7]
	for i := range in {
		t := &spare
		if save {
			t = &other[i]
		}
		t.xor(&in[i], &other[i])
		x0, y0, x1, y1, x2, y2, x3, y3 = x0^t[0], y0^t[1], x1^t[2], y1^t[3], x2^t[4], y2^t[5], x3^t[6], y3^t[7]
		for range 6 {
			x0, y0 = round(x0, y0)
			x1, y1 = round(x1, y1)
			x2, y2 = round(x2, y2)
			x3, y3 = round(x3, y3)
		}
		t = &out[i]
		t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7] = x0, y0, x1, y1, x2, y2, x3, y3
	}
	out[cells-1].salsa(8)
}

func mix10Generic(c *chain, size int, save bool) {
	cells := size / cellBytes
	const mask = boxCells10*cellBytes - 16
	in, other, out := c.rows(cells)
	var t, spare cell
	t.xor(&in[cells-1], &other[cells-1])
	x0, y0, x1, y1, x2, y2, x3, y3 := t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7]
	for i := range in {
		t := &spare
		if save {
			t = &other[i]
		}
		t.xor(&in[i], &other[i])
		x0, y0, x1, y1, x2, y2, x3, y3 = x0^t[0], y0^t[1], x1^t[2], y1^t[3], x2^t[4], y2^t[5], x3^t[6], y3^t[7]

		s0, s1 := c.s0, c.s1
		round := func(x, y uint64) (_, _ uint64) {
			return lane(x, y, entry(s0, uintptr(x)&mask), entry(s1, uintptr(x>>32)&mask))
		}
		store := func(box *cell, at uintptr, x, y uint64) {
			e := entry(box, c.w+at)
			e[0], e[1] = x, y
		}
		x0, y0 = round(x0, y0)
		store(s0, 0, x0, y0)
		x1, y1 = round(x1, y1)
		store(s1, 0, x1, y1)
		x2, y2 = round(x2, y2)
		store(s0, 16, x2, y2)
		x3, y3 = round(x3, y3)
		store(s1, 16, x3, y3)
		for at := uintptr(32); at < cellBytes; at += 16 {
			x0, y0 = round(x0, y0)
			store(s0, at, x0, y0)
			x1, y1 = round(x1, y1)
			store(s1, at, x1, y1)
			x2, y2 = round(x2, y2)
			x3, y3 = round(x3, y3)
		}
		c.s0, c.s1, c.s2, c.w = c.s2, s0, s1, (c.w+cellBytes)&mask

		t = &out[i]
		t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7] = x0, y0, x1, y1, x2, y2, x3, y3
	}
	out[cells-1].salsa(2)
}
