package progpow

import (
	"math/bits"

	"github.com/powhash/powhash/internal/dag"
)

var generic = &fastBackend{
	isa: dag.Generic, available: true,
	fill: fillGeneric, fold: foldGeneric, runOne: runOneGeneric,
}

// fillGeneric is the specification's fill_mix for the first n registers. z and w are
// the half of KISS99's state that all lanes share.
func fillGeneric(regs *registers, n int, z, w uint32) {
	for l := range uint32(lanes) {
		jsr := fnv1a(w, l)
		random := kiss99{z, w, jsr, fnv1a(jsr, l)}
		for i := range regs[:n] {
			regs[i][l] = random.draw()
		}
	}
}

// foldGeneric replaces register 0 with the FNV-1a of the first n.
func foldGeneric(regs *registers, n int) {
	for l := range lanes {
		folded := uint32(fnvBasis)
		for i := range regs[:n] {
			folded = fnv1a(folded, regs[i][l])
		}
		regs[0][l] = folded
	}
}

// runOneGeneric runs the steps on every lane, in a round that is r modulo lanes.
func runOneGeneric(regs []registers, entries []*entry, steps []step, t *table, r int) {
	reg := &regs[0]
	var x vector
	for _, s := range steps {
		switch s.op {
		case opCache:
			for l, a := range &reg[s.a] {
				x[l] = t[a%tableWords]
			}
		case opDataset:
			words := &entries[0][s.a]
			for l := range x {
				x[l] = words[(l^r)&(lanes-1)]
			}
		default:
			x.math(s.op, &reg[s.a], &reg[s.b])
		}
		reg[s.dst].merge(s, &x)
	}
}

func (x *vector) math(op op, a, b *vector) {
	switch op {
	case opAdd:
		x.each(a, b, func(a, b uint32) uint32 { return a + b })
	case opMul:
		x.each(a, b, func(a, b uint32) uint32 { return a * b })
	case opMulHi:
		x.each(a, b, func(a, b uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) })
	case opMin:
		x.each(a, b, func(a, b uint32) uint32 { return min(a, b) })
	case opRotl:
		x.each(a, b, func(a, b uint32) uint32 { return rotl(a, int(b)) })
	case opRotr:
		x.each(a, b, func(a, b uint32) uint32 { return rotl(a, -int(b)) })
	case opAnd:
		x.each(a, b, func(a, b uint32) uint32 { return a & b })
	case opOr:
		x.each(a, b, func(a, b uint32) uint32 { return a | b })
	case opXor:
		x.each(a, b, func(a, b uint32) uint32 { return a ^ b })
	case opClz:
		x.each(a, b, func(a, b uint32) uint32 { return uint32(bits.LeadingZeros32(a) + bits.LeadingZeros32(b)) })
	case opPopcount:
		x.each(a, b, func(a, b uint32) uint32 { return uint32(bits.OnesCount64(uint64(a)<<32 | uint64(b))) })
	}
}

func (x *vector) merge(s step, value *vector) {
	rot := int(s.rot)
	switch s.merge {
	case mergeMulAdd:
		x.each(x, value, func(d, x uint32) uint32 { return d*33 + x })
	case mergeXorMul:
		x.each(x, value, func(d, x uint32) uint32 { return (d ^ x) * 33 })
	case mergeRotrXor:
		rot = -rot
		fallthrough
	case mergeRotlXor:
		x.each(x, value, func(d, x uint32) uint32 { return rotl(d, rot) ^ x })
	}
}

func rotl(x uint32, n int) uint32 { return bits.RotateLeft32(x, n) }

// each applies f to every lane. The compiler inlines both.
func (x *vector) each(a, b *vector, f func(a, b uint32) uint32) {
	for l := range x {
		x[l] = f(a[l], b[l])
	}
}
