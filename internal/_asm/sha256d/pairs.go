package main

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/rounds"
)

// pairs emits a message schedule that is computed in vector lanes for SHA256RNDS2.
// That instruction runs two rounds, called a step here, and takes a pair of words:
// W[t] + K[t] and W[t+1] + K[t+1].
type pairs struct {
	lanes
	storePair, rounds2 asm.Macro
}

func newPairs(l lanes) pairs {
	f, p := l.f, pairs{lanes: l}

	f.Doc("Store x and y, plus the two words at wk, as a pair for each lane.")
	p.storePair = f.Define("STORE_PAIR(x, y, wk, at)", func() {
		if l.EVEX {
			f.Emit(`
				VPADDD.BCST wk, x, T1
				VPADDD.BCST 4+wk, y, T0
				VPUNPCKHDQ T0, T1, T2
				VPUNPCKLDQ T0, T1, T1`)
		} else {
			f.Emit(`
				VPBROADCASTQ wk, T0
				VPUNPCKLDQ y, x, T1
				VPUNPCKHDQ y, x, T2
				VPADDD T0, T1, T1
				VPADDD T0, T2, T2`)
		}
		l.Move("T1", "at(BX)")
		l.Move("T2", fmt.Sprintf("(at+%d)(BX)", l.Bytes()))
	})
	f.Doc("Two rounds, with a stored pair. The new abef replaces cdgh.")
	p.rounds2 = f.Define("ROUNDS2(at, abef, cdgh)", func() {
		f.Emit("VMOVQ at(R10), X0\nSHA256RNDS2 X0, abef, cdgh")
	})
	return p
}

// pairOf returns the offset of a lane's pair in two vectors, as unpacking leaves them.
func (p pairs) pairOf(lane int) int { return lane/2%2*p.Bytes() + lane/4*16 + lane%2*8 }

// stateWords has the index among a to h of each word of abef and of cdgh, from the lowest up.
var stateWords = [2][4]int{{5, 4, 1, 0}, {7, 6, 3, 2}}

// steps is the number of steps in a block.
const steps = roundsLeft / 2

// firstRound returns the first of the two rounds of a step.
func (b *block) firstRound(step int) int { return b.first + 1 + 2*step }

// pairVaries reports whether either word of a step varies.
func (b *block) pairVaries(step int) bool {
	return b.varies[b.firstRound(step)] || b.varies[b.firstRound(step)+1]
}

// storeStep stores the words of a step at an offset in the frame, unless neither varies. Words
// from 16 on are computed by expand.
func (p pairs) storeStep(b *block, step, at int, expand func(*asm.File, *rounds.Schedule, int)) {
	if !b.pairVaries(step) {
		return
	}
	first := b.firstRound(step)
	for t := first; t <= first+1; t++ {
		switch {
		case !b.varies[t]:
			p.zero(p.Word(t)) // wk holds the word
		case t < 16:
			p.Move(p.W(t), p.Word(t))
		default:
			expand(p.f, p.Schedule, t)
		}
	}
	p.storePair(p.Word(first), p.Word(first+1), b.field("wk", first), at)
}

func (p pairs) zero(reg string) {
	if p.EVEX {
		p.f.Emit("VPXORD %[1]s, %[1]s, %[1]s", reg)
	} else {
		p.f.Emit("VPXOR %[1]s, %[1]s, %[1]s", reg)
	}
}

// nextGroup ends an iteration of a pipelined kernel. R8 counts groups, and is negative
// while the pipeline fills. Those iterations write garbage to hits[0], which group 0
// overwrites.
func (p pairs) nextGroup() {
	p.f.Emit(`
		LEAQ 2(DI), R9
		ADDQ $1, R8
		CMOVQGT R9, DI
		CMPQ R8, CX
		JLT group
		VZEROUPPER
		RET`)
}
