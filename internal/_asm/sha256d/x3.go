package main

import (
	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/rounds"
)

// An x3 is a kernel that interleaves three vectors of 16 nonces, for cores on which the
// latency of a single vector leaves the vector pipes idle. Even two copies of [scanVector]
// would overflow the micro-op cache. So it computes a block's whole schedule first, which
// makes the rounds all alike and lets them be a short loop.
type x3 struct {
	f       *asm.File
	streams []*rounds.Vector
}

func scanX3(f *asm.File) {
	v := rounds.NewVector(f, rounds.AVX512, 0)
	newLanes(f, v.Schedule)
	g := x3{f, v.Streams()}
	enter(f, "AVX512x3", len(g.streams)*64*v.Bytes())

	f.Emit("group:")
	for _, v := range g.streams {
		lanes{v.Schedule, f}.nextNonces()
	}
	f.Section("The header's second block.")
	g.schedule(header)
	g.rounds(header)

	f.Section("The second hash, whose message is the first's digest.")
	for _, v := range g.streams {
		storeDigest(f, v)
	}
	g.schedule(digest)
	g.rounds(digest)

	f.Section("Compare the top 32 bits, of as many groups as hits has room for.")
	for i, jump := range []string{"JZ done", "JZ done", "JNZ group"} {
		v := g.streams[i]
		lanes{v.Schedule, f}.compare(v.State(digest.last() + 1)[4])
		f.Emit("ADDQ $2, DI\nDECQ CX\n%s", jump)
	}
	f.Emit("done:\nVZEROUPPER\nRET")
}

// each emits a line for each stream and each t in [from, to).
func (g x3) each(from, to int, emit func(v *rounds.Vector, t int)) {
	for t := from; t < to; t++ {
		for _, v := range g.streams {
			g.f.Line(func() { emit(v, t) })
		}
	}
}

// schedule puts in memory every word that the rounds add. A word that does not vary is already
// added to its round constant, and counts as zero.
func (g x3) schedule(b *block) {
	word := func(v *rounds.Vector, t int) {
		switch {
		case !b.varies[t]:
			v.Move("Z15", v.W(t))
		case t >= 16:
			b.expand(g.f, v.Schedule, t)
		}
	}
	// Every term of the last 28 words varies, and the use of registers repeats every 2.
	const iterations, period = 14, 2
	start := b.last() + 1 - iterations*period
	g.f.Emit("VPXORD Z15, Z15, Z15")
	g.each(b.first+1, start, word)
	loop(g.f, b.name+"Words", iterations, period, rounds.AVX512, func() { g.each(start, start+period, word) })
}

func (g x3) rounds(b *block) {
	for _, v := range g.streams {
		loadEarly(g.f, v, b)
	}
	round := func(v *rounds.Vector, t int) {
		v.AddWK(b.field("wk", t), v.W(t), v.State(t)[7])
		b.round(v, t)
	}
	const iterations, period = 7, 8
	start := b.first + 1
	loop(g.f, b.name+"Rounds", iterations, period, rounds.AVX512, func() { g.each(start, start+period, round) })
	g.each(start+iterations*period, b.last()+1, round)
}
