package main

import (
	"fmt"
	"slices"

	asm "github.com/powhash/powhash/internal/_asm"
)

// The scalar kernels hold one hash in integer registers, but there are too few for a block's
// 16 words. So four words live in the frame: those that are c in a quarter round. They are c
// in both rounds of a double round, and their latency matters least.
//
// SI points at X. AX and BX are temporaries.
var wordRegs = asm.Regs{"CX", "DX", "DI", "BP", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

// The rest of the frame.
const (
	scratchpadSlot = "16(SP)"
	stepsSlot      = "24(SP)"
	maskSlot       = "32(SP)"
	scalarFrame    = 40
)

// A scalarCipher is a core's quarter round, and the words that it takes in a double round.
type scalarCipher struct {
	name, quarter string
	words         [8][4]int
}

var scalarCiphers = []scalarCipher{{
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

// locations returns where each word of the current block is.
func (m scalarCipher) locations() (locations [16]string) {
	for i, q := range m.words[:4] {
		locations[q[0]], locations[q[1]], locations[q[3]] = wordRegs[3*i], wordRegs[3*i+1], wordRegs[3*i+2]
		locations[q[2]] = fmt.Sprintf("%d(SP)", 4*i)
	}
	return locations
}

func (m scalarCipher) write(f *asm.File) {
	locations := m.locations()

	// each applies a format to every word: its offset in a block, and a register that holds it.
	each := func(format string) {
		for word, location := range locations {
			f.Line(func() {
				if slices.Contains(wordRegs, location) {
					f.Emit(format, 4*word, location)
					return
				}
				f.Emit("MOVL %s, BX", location)
				f.Emit(format, 4*word, "BX")
				f.Emit("MOVL BX, %s", location)
			})
		}
	}

	f.Doc("A quarter round, with c in memory.")
	quarter := f.Define("QUARTER(a, b, c, d)", func() { f.Emit("%s", m.quarter) })

	f.Doc("Half of BlockMix: the block at the offset and the current block both become the\ncore of their xor.")
	half := f.Define("HALF(at)", func() {
		each("XORL (at+%[1]d)(SI), %[2]s\nMOVL %[2]s, (at+%[1]d)(SI)")
		for range 4 {
			for _, q := range m.words {
				quarter(locations[q[0]], locations[q[1]], locations[q[2]], locations[q[3]])
			}
		}
		each("ADDL (at+%[1]d)(SI), %[2]s\nMOVL %[2]s, (at+%[1]d)(SI)")
	})

	f.Func(m.name+"Scalar(p *pass)", scalarFrame, 8)
	f.Emit(`
		MOVQ p+0(FP), AX
		MOVQ pass_states(AX), SI
		MOVQ pass_scratchpad(AX), BX
		MOVQ BX, %s
		MOVQ pass_steps(AX), BX
		MOVQ BX, %s
		MOVL pass_mask(AX), BX
		MOVL BX, %s`, scratchpadSlot, stepsSlot, maskSlot)
	each("MOVL (64+%d)(SI), %s")

	f.Emit("step:\nMOVL %s, AX\nTESTL AX, AX\nJNZ lookUp\nMOVQ %s, AX", maskSlot, scratchpadSlot)
	for at := 0; at < entrySize; at += pieceSize {
		f.Line(func() { f.Emit("MOVOU %[1]d(SI), X0\nMOVOU X0, %[1]d(AX)", at) })
	}
	f.Emit("ADDQ $%d, %s\nJMP mix", entrySize, scratchpadSlot)

	f.Emit("lookUp:\nANDL %s, AX\nSHLQ $7, AX\nADDQ %s, AX", locations[0], scratchpadSlot)
	each("XORL (64+%[1]d)(AX), %[2]s\nMOVL %[2]s, (64+%[1]d)(SI)\nXORL %[1]d(AX), %[2]s")

	f.Emit("mix:")
	half(0)
	half(blockSize)
	f.Emit("DECQ %s\nJNZ step\nRET", stepsSlot)
}
