package main

import (
	"fmt"
	"slices"

	asm "github.com/powhash/powhash/internal/_asm"
)

// The scalar kernels hold one hash in integer registers, of which there are too
// few for a block. The third word of each quarter round is the one that can wait
// longest, and it is third in both rounds, so those four live in the frame.
//
// SI is the state. AX and BX are temporaries.
var wordRegs = asm.Regs{"CX", "DX", "DI", "BP", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

// The rest of the frame.
const (
	tableSlot   = "16(SP)"
	stepsSlot   = "24(SP)"
	maskSlot    = "32(SP)"
	scalarFrame = 40
)

// A scalarMix is a core's quarter round, and the words that it takes in a double round.
type scalarMix struct {
	name, quarter string
	words         [8][4]int
}

var scalarMixes = []scalarMix{{
	name: "salsa",
	quarter: `
		LEAL (a)(d*1), AX
		ROLL $7, AX
		XORL AX, b
		LEAL (b)(a*1), BX
		ROLL $9, BX
		XORL c, BX
		MOVL BX, c
		LEAL (BX)(b*1), AX
		ROLL $13, AX
		XORL AX, d
		ADDL d, BX
		ROLL $18, BX
		XORL BX, a`,
	words: [8][4]int{
		{0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11},
		{0, 1, 2, 3}, {5, 6, 7, 4}, {10, 11, 8, 9}, {15, 12, 13, 14},
	},
}, {
	name: "chacha",
	quarter: `
		MOVL c, BX
		ADDL b, a
		XORL a, d
		ROLL $16, d
		ADDL d, BX
		XORL BX, b
		ROLL $12, b
		ADDL b, a
		XORL a, d
		ROLL $8, d
		ADDL d, BX
		MOVL BX, c
		XORL BX, b
		ROLL $7, b`,
	words: [8][4]int{
		{0, 4, 8, 12}, {1, 5, 9, 13}, {2, 6, 10, 14}, {3, 7, 11, 15},
		{0, 5, 10, 15}, {1, 6, 11, 12}, {2, 7, 8, 13}, {3, 4, 9, 14},
	},
}}

// homes returns where each word of the block at hand is.
func (m scalarMix) homes() (homes [16]string) {
	for i, q := range m.words[:4] {
		homes[q[0]], homes[q[1]], homes[q[3]] = wordRegs[3*i], wordRegs[3*i+1], wordRegs[3*i+2]
		homes[q[2]] = fmt.Sprintf("%d(SP)", 4*i)
	}
	return homes
}

func (m scalarMix) write(f *asm.File) {
	homes := m.homes()

	// each applies a format to every word: its offset in a block, and a register that holds it.
	each := func(format string) {
		for word, home := range homes {
			f.Line(func() {
				if slices.Contains(wordRegs, home) {
					f.Emit(format, 4*word, home)
					return
				}
				f.Emit("MOVL %s, BX", home)
				f.Emit(format, 4*word, "BX")
				f.Emit("MOVL BX, %s", home)
			})
		}
	}

	f.Doc("A quarter round, with c in memory.")
	quarter := f.Define("QUARTER(a, b, c, d)", func() { f.Emit("%s", m.quarter) })

	f.Doc("Set the block at an offset, and that at hand, to the core of both.")
	half := f.Define("HALF(at)", func() {
		each("XORL (at+%[1]d)(SI), %[2]s\nMOVL %[2]s, (at+%[1]d)(SI)")
		for range 4 {
			for _, q := range m.words {
				quarter(homes[q[0]], homes[q[1]], homes[q[2]], homes[q[3]])
			}
		}
		each("ADDL (at+%[1]d)(SI), %[2]s\nMOVL %[2]s, (at+%[1]d)(SI)")
	})

	f.Func(m.name+"Scalar(p *pass)", scalarFrame, 8)
	f.Emit(`
		MOVQ p+0(FP), AX
		MOVQ pass_states(AX), SI
		MOVQ pass_table(AX), BX
		MOVQ BX, %s
		MOVQ pass_steps(AX), BX
		MOVQ BX, %s
		MOVL pass_mask(AX), BX
		MOVL BX, %s`, tableSlot, stepsSlot, maskSlot)
	each("MOVL (64+%d)(SI), %s")

	f.Emit("step:\nMOVL %s, AX\nTESTL AX, AX\nJNZ lookUp\nMOVQ %s, AX", maskSlot, tableSlot)
	for at := 0; at < entrySize; at += pieceSize {
		f.Line(func() { f.Emit("MOVOU %[1]d(SI), X0\nMOVOU X0, %[1]d(AX)", at) })
	}
	f.Emit("ADDQ $%d, %s\nJMP mix", entrySize, tableSlot)

	f.Emit("lookUp:\nANDL %s, AX\nSHLQ $7, AX\nADDQ %s, AX", homes[0], tableSlot)
	each("XORL (64+%[1]d)(AX), %[2]s\nMOVL %[2]s, (64+%[1]d)(SI)\nXORL %[1]d(AX), %[2]s")

	f.Emit("mix:")
	half(0)
	half(blockSize)
	f.Emit("DECQ %s\nJNZ step\nRET", stepsSlot)
}
