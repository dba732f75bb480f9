package main

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
)

// An x86 is an instruction set's names for what the kernels do.
type x86 struct{ name, move, xor, insert string }

var (
	avx2   = x86{"avx2", "VMOVDQU", "VPXOR", "VINSERTI128"}
	avx512 = x86{"avx512", "VMOVDQU32", "VPXORD", "VINSERTI32X4"}
)

// In every kernel:
//
//	DI  the pass
//	SI  the states of the group at hand
//	DX  its entries in the row at hand, which for a lookup is row 0
//	R8  the bytes in a row
//	R9  the mask, which is zero for a fill
//	CX  the steps left
//	BX  the groups left in this step
//	R10 the row at hand
//	R11 the double rounds left

// addresses are the registers that point at entries.
var addresses = asm.Regs{"AX", "R11", "R12", "R13"}

// single emits a kernel for one hash, which stays in registers.
func single(f *asm.File, m mix, x x86) {
	sets := newSets("X", 1, asm.Range("X", 12, 2))
	work, state := sets[0].Block, asm.Range("X", 4, 8)

	f.Doc("block = core(block ^ other), where X0 to X3 hold other, and then block.")
	half := f.Define("HALF(a, b, c, d)", func() {
		block := asm.Regs{"a", "b", "c", "d"}
		times(f, 4, func(i int) { f.Emit("VPXOR %s, %[2]s, %[2]s", block[i], work[i]) })
		times(f, 4, func(i int) { f.Emit("VMOVDQA %s, %s", work[i], block[i]) })
		for range 4 {
			m.Double(sets...)
		}
		times(f, 4, func(i int) { f.Emit("VPADDD %s, %[2]s, %[2]s", block[i], work[i]) })
		times(f, 4, func(i int) { f.Emit("VMOVDQA %s, %s", work[i], block[i]) })
	})

	m.declare(f, x.name, 1)
	m.begin("X")
	f.Emit(`
		MOVQ p+0(FP), DI
		MOVQ pass_states(DI), SI
		MOVQ pass_table(DI), DX
		MOVQ pass_steps(DI), CX
		MOVL pass_mask(DI), R9`)
	times(f, 8, func(i int) { f.Emit("VMOVDQU %d(SI), %s", i*pieceSize, state[i]) })
	f.Emit("step:\nTESTL R9, R9\nJNZ lookUp")
	times(f, 8, func(i int) { f.Emit("VMOVDQU %s, %d(DX)", state[i], i*pieceSize) })
	f.Emit("ADDQ $%d, DX\nJMP mix", entrySize)
	f.Emit("lookUp:\nVMOVD %s, AX\nANDL R9, AX\nSHLQ $7, AX", state[4])
	times(f, 8, func(i int) { f.Emit("VPXOR %d(DX)(AX*1), %[2]s, %[2]s", i*pieceSize, state[i]) })
	f.Emit("mix:")
	times(f, 4, func(i int) { f.Emit("VMOVDQA %s, %s", state[4+i], work[i]) })
	half(state[:4])
	half(state[4:])
	f.Emit("DECQ CX\nJNZ step")
	times(f, 8, func(i int) { f.Emit("VMOVDQU %s, %d(SI)", state[i], i*pieceSize) })
	f.Emit("RET")
}

// A group is the parts of a kernel that takes groups of hashes in turn.
type group struct {
	lanes int
	index func(lane int) int // where the word that picks a row is

	fill, lookUp func()

	// The registers that a core works on, and where each is kept between steps.
	regs asm.Regs
	home func(block, reg int) int

	double func()
}

// address points reg at the row that a lane picks, where the group's entries are.
func (g *group) address(f *asm.File, lane int, reg string) {
	f.Emit("ROW(%d, %s)", g.index(lane), reg)
}

func defineRow(f *asm.File) {
	f.Doc("Point r into the row that the word at the given offset picks.")
	f.Define("ROW(word, r)", func() { f.Emit("MOVL word(SI), r\nANDL R9, r\nIMULQ R8, r\nADDQ DX, r") })
}

func (g *group) emit(f *asm.File, x x86) {
	f.Emit(`
		MOVQ p+0(FP), DI
		MOVQ pass_table(DI), R10
		MOVQ pass_steps(DI), CX
		MOVL pass_mask(DI), R9
		MOVQ pass_lanes(DI), R8
		SHLQ $7, R8
	step:
		MOVQ pass_states(DI), SI
		MOVQ pass_groups(DI), BX
		MOVQ R10, DX
	group:
		TESTL R9, R9
		JNZ lookUp`)
	g.fill()
	f.Emit("JMP mix\nlookUp:")
	g.lookUp()

	each := func(block int, format string) {
		for first := 0; first < len(g.regs); first += 4 {
			times(f, 4, func(i int) { f.Emit(format, fmt.Sprintf("%d(SI)", g.home(block, first+i)), g.regs[first+i]) })
		}
	}
	f.Emit("mix:")
	each(1, x.move+" %s, %s")
	for block := range 2 {
		f.Section("Block %d becomes the core of both.", block)
		each(block, x.xor+" %s, %[2]s, %[2]s")
		each(block, x.move+" %[2]s, %[1]s")
		f.Emit("MOVL $4, R11\nrounds%d:", block)
		g.double()
		f.Emit("DECL R11\nJNZ rounds%d", block)
		each(block, "VPADDD %s, %[2]s, %[2]s")
		each(block, x.move+" %[2]s, %[1]s")
	}

	f.Section("The next entries arrive while the other groups are mixed.")
	f.Emit("TESTL R9, R9\nJZ next")
	for lane := range g.lanes {
		f.Line(func() {
			g.address(f, lane, "AX")
			f.Emit("PREFETCHT0 %d(AX)\nPREFETCHT0 %d(AX)", lane*entrySize, lane*entrySize+blockSize)
		})
	}
	f.Emit(`
	next:
		ADDQ $%[1]d, SI
		ADDQ $%[1]d, DX
		DECQ BX
		JNZ group
		LEAQ (R10)(R8*1), AX
		TESTL R9, R9
		CMOVQEQ AX, R10
		DECQ CX
		JNZ step
		VZEROUPPER
		RET`, g.lanes*entrySize)
}

// grouped emits a kernel whose groups are some sets of vectors, with so many
// hashes side by side in each.
func grouped(f *asm.File, m mix, x x86, perVector, setCount int) {
	prefix := map[int]string{2: "Y", 4: "Z"}[perVector]
	sets := newSets(prefix, setCount, asm.Range(prefix, 12, 2))
	vector := func(set, piece int) int { return (set*8 + piece) * perVector * pieceSize }
	piece := func(lane, piece int) int { return vector(lane/perVector, piece) + lane%perVector*pieceSize }

	g := group{
		lanes:  perVector * setCount,
		index:  func(lane int) int { return piece(lane, 4) },
		regs:   asm.Range(prefix, 0, 4*setCount),
		home:   func(block, reg int) int { return vector(reg/4, 4*block+reg%4) },
		double: func() { m.Double(sets...) },
	}
	g.fill = func() {
		for lane := range g.lanes {
			times(f, 8, func(i int) { f.Emit("VMOVDQU %d(SI), X%d", piece(lane, i), i) })
			times(f, 8, func(i int) { f.Emit("VMOVDQU X%d, %d(DX)", i, lane*entrySize+i*pieceSize) })
		}
	}
	g.lookUp = func() {
		for set := range setCount {
			times(f, perVector, func(part int) { g.address(f, set*perVector+part, addresses[part]) })
			for i := range 8 {
				from := func(part int) string {
					return fmt.Sprintf("%d(%s)", (set*perVector+part)*entrySize+i*pieceSize, addresses[part])
				}
				f.Line(func() {
					f.Emit("VMOVDQU %s, X0", from(0))
					for part := 1; part < perVector; part++ {
						f.Emit("%s $%d, %s, %[4]s0, %[4]s0", x.insert, part, from(part), prefix)
					}
					f.Emit("%[1]s %[3]d(SI), %[4]s0, %[4]s0\n%[2]s %[4]s0, %[3]d(SI)", x.xor, x.move, vector(set, i), prefix)
				})
			}
		}
	}
	m.declare(f, x.name, g.lanes)
	m.begin(prefix)
	g.emit(f, x)
}
