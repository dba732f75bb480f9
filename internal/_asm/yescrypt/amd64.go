package main

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/salsa"
)

// amd64 writes the kernels of one instruction set. Only Salsa20 differs between them.
// Wider vectors do nothing for pwxform, and Intel cores keep its indexed loads
// micro-fused only in the SSE encoding.
//
// DI is the first state, SI the offset in the blocks, CX and DX are S0 and S1, R8 has
// the S-box mask in both halves, and R15 is w. Way i holds its sub-block in X4i to
// X4i+3, one lane in each.
type amd64 struct {
	*asm.File
	isa                                     string
	salsa                                   *salsa.Rounds
	load, xorIn, xorInWriteBack, store, add asm.Macro
	index, scalarIndex, laneRound           asm.Macro
}

var (
	offsetRegs = asm.Regs{"AX", "BX", "R9", "R10", "R11", "R12", "R13", "R14"} // two for each lane
	scalarRegs = asm.Range("R", 9, 4)                                          // a copy of each lane's first 64 bits
)

func subBlockX(way int) asm.Regs { return asm.Range("X", 4*way, 4) }

func writeAMD64(f *asm.File, name string, isa salsa.ISA) {
	g := amd64{File: f, isa: name, salsa: salsa.New(f, isa)}
	perLane := func(doc, name, format string) asm.Macro {
		f.Doc(doc)
		return f.Define(name+"(at, a, b, c, d)", func() {
			for i, reg := range []string{"a", "b", "c", "d"} {
				f.Emit(format, fmt.Sprintf("(at+%d)", 16*i), reg)
			}
		})
	}
	g.load = perLane("Set a sub-block to in ^ V[j], which are at AX and BX.", "LOAD",
		"MOVO %[1]s(AX)(SI*1), %[2]s\nPXOR %[1]s(BX)(SI*1), %[2]s")
	g.xorIn = perLane("XOR in ^ V[j] into a sub-block.", "XOR_IN",
		"MOVO %[1]s(AX)(SI*1), X15\nPXOR %[1]s(BX)(SI*1), X15\nPXOR X15, %[2]s")
	g.xorInWriteBack = perLane("The same, and write in ^ V[j] back to V[j].", "XOR_IN_WRITE_BACK",
		"MOVO %[1]s(AX)(SI*1), X15\nPXOR %[1]s(BX)(SI*1), X15\nMOVO X15, %[1]s(BX)(SI*1)\nPXOR X15, %[2]s")
	g.store = perLane("Store a sub-block in the block at AX.", "STORE", "MOVO %[2]s, %[1]s(AX)(SI*1)")
	g.add = perLane("Add to a sub-block the one in the block at AX.", "ADD", "PADDL %[1]s(AX)(SI*1), %[2]s")

	f.Doc("Set a and b to a lane's offsets in S0 and S1. Both halves of R8 are the mask.")
	g.index = f.Define("INDEX(x, a, b)", func() {
		f.Emit("MOVQ x, b\nANDQ R8, b\nMOVL b, a\nSHRQ $32, b")
	})
	f.Doc(`Set AX and BX to the same offsets from u, a scalar copy of the lane's first 64
		bits, and take u through the round too. That is more instructions than INDEX,
		but the next round need not wait for a move out of a vector.`)
	g.scalarIndex = f.Define("SCALAR_INDEX(u, s0, s1)", func() {
		f.Emit(`
			MOVL u, AX
			SHRQ $32, u
			MOVL u, BX
			IMULQ AX, u
			ANDL R8, AX
			ANDL R8, BX
			ADDQ s0(AX*1), u
			XORQ s1(BX*1), u`)
	})
	f.Doc("One pwxform round of one lane, given its offsets.")
	g.laneRound = f.Define("LANE_ROUND(x, a, b, s0, s1)", func() {
		f.Emit("PSHUFD $0xb1, x, X15\nPMULULQ X15, x\nPADDQ s0(a*1), x\nPXOR s1(b*1), x")
	})

	g.blockMixSalsa()
	for _, v := range versions {
		g.blockMix(v, 1, false, name)
		// Version 0.5 gains from scalar indexes only on cores that have AVX-512.
		if v.writesSBoxes || isa == salsa.AVX512 {
			g.blockMix(v, 1, true, "ScalarIndex"+name)
		}
		g.blockMix(v, 2, false, name)
		if v.writesSBoxes && isa == salsa.SSE2 {
			g.blockMix(v, 3, false, name)
		}
	}
}

// inputs points AX at a way's in, and BX at its V[j].
func (g amd64) inputs(way int) {
	g.Emit("MOVQ %s(DI), AX\nMOVQ %s(DI), BX", field("in", way), field("vj", way))
}

// output points AX at a way's out.
func (g amd64) output(way int) { g.Emit("MOVQ %s(DI), AX", field("out", way)) }

// salsaLast applies Salsa20 to each way's last sub-block, which is both in its
// registers and stored just before offset SI of out.
func (g amd64) salsaLast(ways int, rounds any) {
	var sets []salsa.Set
	for way := range ways {
		sets = append(sets, salsa.Set{Block: subBlockX(way), Temps: asm.Range("X", 14, 2)})
	}
	g.Emit("MOVQ %v, CX\nsalsa:", rounds)
	g.salsa.Double(sets...)
	g.Emit("SUBQ $2, CX\nJG salsa")
	for way := range ways {
		g.output(way)
		g.add(-64, subBlockX(way))
		g.store(-64, subBlockX(way))
	}
}

func (g amd64) blockMixSalsa() {
	startBlockMixSalsa(g.File, g.isa)
	g.Emit("MOVQ st+0(FP), DI\nXORL SI, SI")
	g.inputs(0)
	g.load(64, subBlockX(0))
	g.Emit("subBlock:")
	g.inputs(0)
	g.xorIn(0, subBlockX(0))
	g.output(0)
	g.store(0, subBlockX(0))
	g.Emit("ADDQ $64, SI")
	g.salsaLast(1, "rounds+8(FP)")
	g.Emit("CMPQ SI, $128\nJB subBlock\nRET")
}

// blockMix writes a blockMixFunc. If scalar is set, it uses SCALAR_INDEX for INDEX.
func (g amd64) blockMix(v version, ways int, scalar bool, name string) {
	startBlockMix(g.File, v, ways, name)
	g.Emit("MOVQ st+0(FP), DI\nMOVQ size+8(FP), SI\nMOVQ $%#x, R8", v.mask<<32|v.mask)
	g.Emit("MOVQ state_s0(DI), CX\nMOVQ state_s1(DI), DX")
	if v.writesSBoxes {
		g.Emit("MOVQ state_w(DI), R15")
	}
	for way := range ways {
		g.inputs(way)
		g.load(-64, subBlockX(way))
		g.Line(func() {
			for at := 0; at < prefetchBytes; at += 64 {
				g.Emit("PREFETCHT0 %d(BX)", at)
			}
		})
	}
	if scalar {
		for lane, u := range scalarRegs {
			g.Emit("MOVQ X%d, %s", lane, u)
		}
	}
	g.Emit("XORL SI, SI\nPCALIGN $32\nsubBlock:")

	g.Emit("CMPB writeBack+16(FP), $0\nJNE writingBack")
	g.xorInAll(ways, scalar, g.xorIn)
	g.Emit("rounds:")
	g.pwxform(v, ways, scalar)
	for way := range ways {
		g.output(way)
		g.store(0, subBlockX(way))
		if ways == 3 { // with two ways it gains nothing on a Xeon, and costs Zen 3 3%
			g.Emit("PREFETCHT0 %d(AX)(SI*1)", prefetchOutBytes)
		}
	}
	g.Emit("ADDQ $64, SI\nCMPQ SI, size+8(FP)\nJB subBlock")

	if v.writesSBoxes {
		g.Emit("MOVQ CX, state_s0(DI)\nMOVQ DX, state_s1(DI)\nMOVQ R15, state_w(DI)")
	}
	g.salsaLast(ways, fmt.Sprint("$", v.salsaRounds))
	g.Emit("RET\nwritingBack:")
	g.xorInAll(ways, scalar, g.xorInWriteBack)
	g.Emit("JMP rounds")
}

// xorInAll XORs the next sub-block of in ^ V[j] into each way, and into the scalar copies.
func (g amd64) xorInAll(ways int, scalar bool, xorIn asm.Macro) {
	for way := range ways {
		g.inputs(way)
		if scalar {
			for lane, u := range scalarRegs {
				g.Line(func() { g.Emit("XORQ %[1]d(AX)(SI*1), %[2]s\nXORQ %[1]d(BX)(SI*1), %[2]s", 16*lane, u) })
			}
		}
		xorIn(0, subBlockX(way))
		g.Emit("PREFETCHT0 %d(BX)(SI*1)", prefetchBytes)
	}
}

func (g amd64) pwxform(v version, ways int, scalar bool) {
	sboxRegs := asm.Regs{"CX", "DX"}
	for round := range v.pwxRounds {
		g.Section("Round %d.", round)
		for way := range ways {
			sboxes := asm.Regs{"(" + v.sboxDistance(way) + ")(CX)", "(" + v.sboxDistance(way) + ")(DX)"}
			if !scalar {
				g.Line(func() {
					for lane, x := range subBlockX(way) {
						g.index(x, offsetRegs[2*lane:][:2])
					}
				})
			}
			for lane, x := range subBlockX(way) {
				if scalar {
					g.scalarIndex(scalarRegs[lane], sboxes)
					g.laneRound(x, "AX, BX", sboxes)
				} else {
					g.laneRound(x, offsetRegs[2*lane:][:2], sboxes)
				}
				if sbox, offset, ok := v.sboxWrite(round, lane); ok {
					g.Emit("MOVO %s, (%s+%d)(%s)(R15*1)", x, v.sboxDistance(way), offset, sboxRegs[sbox])
				}
			}
		}
	}
	if v.writesSBoxes {
		g.Section("Rotate S0, S1 and S2, and advance w.")
		g.Emit(`
			MOVQ state_s2(DI), AX
			MOVQ DX, state_s2(DI)
			MOVQ CX, DX
			MOVQ AX, CX
			ADDL $64, R15
			ANDL R8, R15`)
	}
}
