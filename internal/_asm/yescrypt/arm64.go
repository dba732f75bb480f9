package main

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/salsa"
)

// R0 is the first chain, R1 the bytes left in the rows, R2 is save, R3 is s2 and
// R4 the cursor. Way w holds its cell in V4w to V4w+3.
type arm64 struct {
	*asm.File
	salsa *salsa.Rounds
	lane  asm.Macro
}

// armWays is the pointers of each way.
var armWays = [2]struct {
	in, other, out string
	boxes          asm.Regs
}{
	{"R5", "R6", "R7", asm.Regs{"R8", "R9"}},
	{"R10", "R11", "R12", asm.Regs{"R13", "R14"}},
}

var inCell, otherCell = asm.Range("V", 16, 4), asm.Range("V", 20, 4)

func cellV(way int) asm.Regs { return asm.Range("V", 4*way, 4) }

// list writes a cell as the operand of a load or a store.
func list(cell asm.Regs) string {
	return fmt.Sprintf("[%s.S4, %s.S4, %s.S4, %s.S4]", cell[0], cell[1], cell[2], cell[3])
}

func writeARM64(f *asm.File) {
	g := arm64{File: f, salsa: salsa.New(f, salsa.NEON)}
	f.Doc("One round of one lane.")
	g.lane = f.Define("LANE(x, s0, s1, mask)", func() {
		f.Emit(`
			VMOV x.D[0], R19
			LSR $32, R19, R20
			AND $(mask), R19
			AND $(mask), R20
			ADD s0, R19
			ADD s1, R20
			FMOVQ (R19), F24
			FMOVQ (R20), F25
			VUZP1 x.S4, x.S4, V26.S4
			VUZP2 x.S4, x.S4, V27.S4`)
		f.UMLAL("V26", "V27", "V24")
		f.Emit("VEOR V24.B16, V25.B16, x.B16")
	})

	g.fill()
	for _, v := range versions {
		g.mix(v, 1)
		g.mix(v, 2)
	}
}

func (g arm64) xor(to, a, b asm.Regs) {
	g.Line(func() {
		for i := range to {
			g.Emit("VEOR %s.B16, %s.B16, %s.B16", a[i], b[i], to[i])
		}
	})
}

// start loads a way's pointers, and the XOR of the cells that lie R19 bytes on.
func (g arm64) start(way int) {
	w := armWays[way]
	g.Emit("MOVD %s(R0), %s", field("in", way), w.in)
	g.Emit("MOVD %s(R0), %s", field("other", way), w.other)
	g.Emit("MOVD %s(R0), %s", field("out", way), w.out)
	g.Emit("ADD R19, %s, R20\nVLD1 (R20), %s", w.in, list(inCell))
	g.Emit("ADD R19, %s, R20\nVLD1 (R20), %s", w.other, list(otherCell))
	g.xor(cellV(way), inCell, otherCell)
}

// absorb XORs the next cells of both rows into a way's, and leaves their XOR in inCell.
func (g arm64) absorb(way int) {
	g.Emit("VLD1.P 64(%s), %s", armWays[way].in, list(inCell))
	g.Emit("VLD1.P 64(%s), %s", armWays[way].other, list(otherCell))
	g.xor(inCell, inCell, otherCell)
	g.xor(cellV(way), cellV(way), inCell)
}

// core runs R19 rounds of Salsa20 on cells that have just been stored.
func (g arm64) core(ways int) {
	var sets []salsa.Set
	for way := range ways {
		sets = append(sets, salsa.Set{Block: cellV(way), Temps: asm.Range("V", 24, 2)})
	}
	g.Emit("salsa:")
	g.salsa.Double(sets...)
	g.Emit("SUBS $2, R19\nBGT salsa")
	for way := range ways {
		g.Emit("SUB $64, %s, R20\nVLD1 (R20), %s", armWays[way].out, list(inCell))
		g.Line(func() {
			for i, x := range cellV(way) {
				g.Emit("VADD %s.S4, %[2]s.S4, %[2]s.S4", inCell[i], x)
			}
		})
		g.Emit("VST1 %s, (R20)", list(cellV(way)))
	}
}

func (g arm64) fill() {
	startFill(g.File, "NEON")
	g.Emit("MOVD c+0(FP), R0\nMOVD $128, R1\nMOVD $64, R19")
	g.start(0)
	g.Emit("cell:")
	g.absorb(0)
	g.Emit("VST1.P %s, 64(%s)\nMOVD rounds+8(FP), R19", list(cellV(0)), armWays[0].out)
	g.core(1)
	g.Emit("SUBS $64, R1\nBGT cell\nRET")
}

func (g arm64) mix(v version, ways int) {
	first := armWays[0].boxes
	startMix(g.File, v, ways, "NEON")
	g.Emit("MOVD c+0(FP), R0\nMOVD size+8(FP), R1\nMOVBU save+16(FP), R2\nSUB $64, R1, R19")
	g.Emit("LDP chain_s0(R0), (%s)", first)
	if v.writes {
		g.Emit("LDP chain_s2(R0), (R3, R4)")
	}
	for way := range ways {
		g.start(way)
		g.Line(func() {
			for at := 0; at < prefetchBytes; at += 64 {
				g.Emit("PRFM %d(%s), PLDL1KEEP", at, armWays[way].other)
			}
		})
	}

	g.Emit("cell:")
	for way, w := range armWays[:ways] {
		g.Emit("PRFM %d(%s), PLDL1KEEP", prefetchBytes, w.other)
		g.absorb(way)
		g.Emit("CBZ R2, absorbed%d\nSUB $64, %s, R20\nVST1 %s, (R20)\nabsorbed%[1]d:", way, w.other, list(inCell))
		if way > 0 {
			g.Emit("ADD $(%[1]s), %[2]s, %[3]s\nADD $(%[1]s), %[4]s, %[5]s", v.neighbour(way), first[0], w.boxes[0], first[1], w.boxes[1])
		}
	}
	g.pwxform(v, ways)
	for way, w := range armWays[:ways] {
		g.Emit("VST1.P %s, 64(%s)", list(cellV(way)), w.out)
	}
	g.Emit("SUBS $64, R1\nBGT cell")

	if v.writes {
		g.Emit("STP (%s), chain_s0(R0)\nSTP (R3, R4), chain_s2(R0)", first)
	}
	g.Emit("MOVD $%d, R19", v.salsaRounds)
	g.core(ways)
	g.Emit("RET")
}

func (g arm64) pwxform(v version, ways int) {
	for round := range v.pwxRounds {
		g.Section("Round %d.", round)
		for way, w := range armWays[:ways] {
			for lane, x := range cellV(way) {
				g.lane(x, w.boxes, fmt.Sprintf("%#x", v.mask))
				if box, offset, ok := v.written(round, lane); ok {
					g.Line(func() { g.Emit("ADD R4, %s, R19\nFMOVQ F%s, %d(R19)", w.boxes[box], x[1:], offset) })
				}
			}
		}
	}
	if v.writes {
		s := armWays[0].boxes
		g.Section("The S-boxes change roles.")
		g.Emit("MOVD R3, R19\nMOVD %[2]s, R3\nMOVD %[1]s, %[2]s\nMOVD R19, %[1]s", s[0], s[1])
		g.Emit("ADD $64, R4\nAND $%#x, R4", v.mask)
	}
}
