package progpow

import "math/bits"

var generic = &method{
	name: "generic", available: true,
	mixParents: mixParentsGeneric, fill: fillGeneric, fold: foldGeneric, runOne: runOneGeneric,
}

// mixParentsGeneric has the first n chains take in their parents from from up to
// to, and leaves each with the one after.
func mixParentsGeneric(c *chains, n int, cache *lightCache, from, to int) {
	rows, count := cache.rows, cache.count
	for j := from; j < to; j++ {
		// Go cannot prefetch, but this loop is short enough for the reads
		// of many chains to overlap.
		var parents [maxChains]*row
		next := uint32(j + 1)
		for i := range n {
			parents[i] = &rows[c.parent[i]]
			word := fnv1(c.mix[i][next%rowWords], parents[i][next%rowWords])
			c.parent[i] = count.mod(fnv1(c.item[i]^next, word))
		}
		for i, p := range parents[:n] {
			m := &c.mix[i]
			m[0], m[1], m[2], m[3] = fnv1(m[0], p[0]), fnv1(m[1], p[1]), fnv1(m[2], p[2]), fnv1(m[3], p[3])
			m[4], m[5], m[6], m[7] = fnv1(m[4], p[4]), fnv1(m[5], p[5]), fnv1(m[6], p[6]), fnv1(m[7], p[7])
			m[8], m[9], m[10], m[11] = fnv1(m[8], p[8]), fnv1(m[9], p[9]), fnv1(m[10], p[10]), fnv1(m[11], p[11])
			m[12], m[13], m[14], m[15] = fnv1(m[12], p[12]), fnv1(m[13], p[13]), fnv1(m[14], p[14]), fnv1(m[15], p[15])
		}
	}
}

// fillGeneric draws the first n registers, given the half of KISS99's state that
// all lanes share.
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

// each is inlined, and f with it.
func (x *vector) each(a, b *vector, f func(a, b uint32) uint32) {
	for l := range x {
		x[l] = f(a[l], b[l])
	}
}
