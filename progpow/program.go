package progpow

import "github.com/powhash/powhash/internal/dag"

const fnvBasis = 0x811c9dc5

func fnv1a(h, d uint32) uint32 { return (h ^ d) * dag.FNVPrime }

// kiss99 is Marsaglia's generator, which draws programs and fills registers.
type kiss99 struct{ z, w, jsr, jcong uint32 }

func newKISS99(a, b, c, d uint32) (k kiss99) {
	k.z = fnv1a(fnvBasis, a)
	k.w = fnv1a(k.z, b)
	k.jsr = fnv1a(k.w, c)
	k.jcong = fnv1a(k.jsr, d)
	return k
}

func (k *kiss99) draw() uint32 {
	k.z = 36969*(k.z&0xffff) + k.z>>16
	k.w = 18000*(k.w&0xffff) + k.w>>16
	k.jsr ^= k.jsr << 17
	k.jsr ^= k.jsr >> 13
	k.jsr ^= k.jsr << 5
	k.jcong = 69069*k.jcong + 1234567
	return (k.z<<16 + k.w ^ k.jcong) + k.jsr
}

// An op makes a value from registers a and b. The math ops come first, in the
// specification's order.
type op uint8

const (
	opAdd op = iota
	opMul
	opMulHi
	opMin
	opRotl
	opRotr
	opAnd
	opOr
	opXor
	opClz
	opPopcount

	opCache   // the word of the table that register a picks
	opDataset // the lane's word a of the round's entry

	mathOps = uint32(opCache)
)

// A merge folds a value x into a register d.
type merge uint8

const (
	mergeMulAdd  merge = iota // d*33 + x
	mergeXorMul               // (d ^ x) * 33
	mergeRotlXor              // rotl(d, rot) ^ x
	mergeRotrXor              // rotr(d, rot) ^ x

	merges = 4
)

// A step makes a value and merges it into register dst.
type step struct {
	op        op
	a, b, dst uint8
	merge     merge
	rot       uint8 // 1 to 31

	// These are precomputed, or the assembly would derive them in every round.
	kind            uint8  // op and merge together
	aAt, bAt, dstAt uint16 // offsets in registers
}

func newStep(op op, a, b, dst uint8, merge merge, rot uint8) step {
	const size = 4 * lanes
	return step{op, a, b, dst, merge, rot, merges*uint8(op) + uint8(merge), size * uint16(a), size * uint16(b), size * uint16(dst)}
}

// A program is the random steps of a period, which every lane takes in every
// round. The CPU kernels interpret it, and GPU source is printed from it.
type program struct {
	number uint64
	length int // zero until it is generated
	all    [longestProgram]step
}

const longestProgram = 2*maxSteps + laneWords

func (p *program) steps() []step { return p.all[:p.length] }

// split returns the steps that need no entry, and the dataset steps, which merge it.
func (p *program) split() (computing, merging []step) {
	return p.all[:p.length-laneWords], p.all[p.length-laneWords : p.length]
}

func (p *program) add(op op, a, b uint32, dst uint8, selector uint32) {
	p.all[p.length] = newStep(op, uint8(a), uint8(b), dst, merge(selector%merges), uint8(selector>>16%31+1))
	p.length++
}

// generate makes p the program of a height, unless it is that already.
func (p *program) generate(v *variant, height uint64) {
	number := height / v.Period
	if p.length > 0 && p.number == number {
		return
	}
	p.number, p.length = number, 0
	lo, hi := uint32(number), uint32(number>>32)
	random := newKISS99(lo, hi, lo, hi)

	n := uint32(v.Registers)
	var dsts, srcs [maxRegisters]uint8
	for i := range n {
		dsts[i], srcs[i] = uint8(i), uint8(i)
	}
	for i := n - 1; i > 0; i-- {
		j := random.draw() % (i + 1)
		dsts[i], dsts[j] = dsts[j], dsts[i]
		j = random.draw() % (i + 1)
		srcs[i], srcs[j] = srcs[j], srcs[i]
	}
	nextDst := func() uint8 { return dsts[uint32(p.length)%n] }

	for i := range max(v.CacheLoads, v.MathSteps) {
		if i < v.CacheLoads {
			p.add(opCache, uint32(srcs[uint32(i)%n]), 0, nextDst(), random.draw())
		}
		if i < v.MathSteps {
			pair := random.draw() % (n * (n - 1))
			a, b := pair%n, pair/n
			if b >= a {
				b++
			}
			drawn := random.draw() % mathOps // reduced first, since the sum could wrap
			math := op((drawn + uint32(v.MathOffset)) % mathOps)
			p.add(math, a, b, nextDst(), random.draw())
		}
	}
	// The first word goes to register 0, which chooses the next entry.
	taken := uint32(p.length)
	p.add(opDataset, 0, 0, 0, random.draw())
	for t := range uint32(laneWords - 1) {
		p.add(opDataset, 1+t, 0, dsts[(taken+t)%n], random.draw())
	}
}
