package main

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
)

// In every kernel:
//
//	R0  the pass
//	R1  the states of the current group
//	R2  its entries in the current row, which for a lookup is row 0
//	R3  the bytes in a row
//	R4  the mask, which is zero for a fill
//	R5  the steps left
//	R6  the groups left in this step
//	R7  the current row
//	R8  the double rounds left
//	R9 and R10  addresses

// list is four registers as VLD1 and VST1 take them.
func list(r asm.Regs) string {
	return fmt.Sprintf("[%s.S4, %s.S4, %s.S4, %s.S4]", r[0], r[1], r[2], r[3])
}

func xor(f *asm.File, to, a, b asm.Regs) {
	times(f, len(to), func(i int) { f.Emit("VEOR %s.B16, %s.B16, %s.B16", a[i], b[i], to[i]) })
}

func add(f *asm.File, to, a asm.Regs) {
	times(f, len(to), func(i int) { f.Emit("VADD %s.S4, %[2]s.S4, %[2]s.S4", a[i], to[i]) })
}

// singleNEON emits a kernel for one hash, which stays in registers.
func singleNEON(f *asm.File, m cipher) {
	sets := newSets("V", 1, asm.Range("V", 30, 2))
	work, state, entry := sets[0].Block, asm.Range("V", 4, 8), asm.Range("V", 12, 8)
	blocks := [2]asm.Regs{state[:4], state[4:]}

	m.declare(f, "neon", 1)
	f.Emit(`
		MOVD p+0(FP), R0
		MOVD pass_states(R0), R1
		MOVD pass_scratchpad(R0), R2
		MOVD pass_steps(R0), R5
		MOVWU pass_mask(R0), R4
		ADD $64, R1, R10
		VLD1 (R1), %[1]s
		VLD1 (R10), %[2]s
	step:
		CBNZ R4, lookUp
		VST1.P %[1]s, 64(R2)
		VST1.P %[2]s, 64(R2)
		B mix
	lookUp:
		VMOV %[3]s.S[0], R9
		AND R4, R9
		ADD R9<<7, R2, R9
		VLD1.P 64(R9), %[4]s
		VLD1 (R9), %[5]s`, list(blocks[0]), list(blocks[1]), blocks[1][0], list(entry[:4]), list(entry[4:]))
	xor(f, state, state, entry)
	f.Emit("mix:")
	for i, block := range blocks {
		f.Section("BlockMix: B%d = core(B0 ^ B1).", i)
		xor(f, work, blocks[0], blocks[1])
		xor(f, block, blocks[0], blocks[1])
		f.Emit("MOVD $4, R8\nrounds%d:", i)
		m.Double(sets...)
		f.Emit("SUB $1, R8\nCBNZ R8, rounds%d", i)
		add(f, block, work)
	}
	f.Emit("SUB $1, R5\nCBNZ R5, step\nVST1 %s, (R1)\nVST1 %s, (R10)\nRET", list(blocks[0]), list(blocks[1]))
}

// groupedNEON emits a kernel that mixes one group of hashes after another. Seven lanes leave
// four registers, which serve both the rounds and the code between them.
func groupedNEON(f *asm.File, m cipher, lanes int) {
	sets := newSets("V", lanes, asm.Range("V", 30, 2))
	own := asm.Range("V", 28, 4)

	// load and xorIn read one block of a lane's X, and store overwrites the block that was read last.
	load := func(lane, block int, to asm.Regs) {
		f.Emit("ADD $%d, R1, R10\nVLD1 (R10), %s", lane*entrySize+block*blockSize, list(to))
	}
	xorIn := func(lane, block int, to asm.Regs) {
		load(lane, block, own)
		xor(f, to, to, own)
	}
	store := func(from asm.Regs) { f.Emit("VST1 %s, (R10)", list(from)) }
	address := func(lane int) {
		f.Line(func() {
			f.Emit("MOVWU %d(R1), R9\nAND R4, R9\nMADD R3, R2, R9, R9\nADD $%d, R9", lane*entrySize+blockSize, lane*entrySize)
		})
	}

	m.declare(f, "neon", lanes)
	f.Emit(`
		MOVD p+0(FP), R0
		MOVD pass_scratchpad(R0), R7
		MOVD pass_steps(R0), R5
		MOVWU pass_mask(R0), R4
		MOVD pass_lanes(R0), R3
		LSL $7, R3
	step:
		MOVD pass_states(R0), R1
		MOVD pass_groups(R0), R6
		MOVD R7, R2
	group:
		CBNZ R4, lookUp
		MOVD R2, R9`)
	for lane, set := range sets {
		load(lane, 1, set.Block)
		load(lane, 0, own)
		f.Emit("VST1.P %s, 64(R9)\nVST1.P %s, 64(R9)", list(own), list(set.Block))
		xor(f, set.Block, set.Block, own)
		store(set.Block)
	}
	f.Emit("B mix\nlookUp:")
	for lane, set := range sets {
		address(lane)
		f.Emit("ADD $%d, R9, R10\nVLD1 (R10), %s", blockSize, list(set.Block))
		xorIn(lane, 1, set.Block)
		store(set.Block)
		f.Emit("VLD1 (R9), %s", list(own))
		xor(f, set.Block, set.Block, own)
		xorIn(lane, 0, set.Block)
		store(set.Block)
	}

	f.Emit("mix:")
	for block := range 2 {
		f.Section("BlockMix: B%d = core(B0 ^ B1). The xor is in registers, and in B%[1]d.", block)
		f.Emit("MOVD $4, R8\nrounds%d:", block)
		m.Double(sets...)
		f.Emit("SUB $1, R8\nCBNZ R8, rounds%d", block)
		for lane, set := range sets {
			load(lane, block, own)
			add(f, set.Block, own)
			store(set.Block)
			if block == 0 {
				xorIn(lane, 1, set.Block)
				store(set.Block)
			}
		}
	}

	f.Section("Prefetch the next entries, which arrive while the other groups are mixed.")
	f.Emit("CBZ R4, next")
	for lane := range sets {
		address(lane)
		f.Emit("PRFM (R9), PLDL1KEEP\nPRFM 64(R9), PLDL1KEEP")
	}
	f.Emit(`
	next:
		ADD $%[1]d, R1
		ADD $%[1]d, R2
		SUB $1, R6
		CBNZ R6, group
		ADD R3, R7, R9
		CMP $0, R4
		CSEL EQ, R9, R7, R7
		SUB $1, R5
		CBNZ R5, step
		RET`, lanes*entrySize)
}
