package main

import (
	"fmt"
	"slices"

	asm "github.com/powhash/powhash/internal/_asm"
)

// An interpreter emits code that runs a ProgPoW program on one or more hashes at once. Vectors
// from 0 on hold the value that a step makes. SI points at the step, and DI at the first hash,
// whose registers a, b and dst are at the offsets in AX, BX and DX.
type interpreter struct {
	x86
	lookUp  asm.Macro
	hashes  int
	t, u    string // temporaries
	c, d, e string // constants
}

// A part is one vector of one hash.
type part struct {
	hash, half int
	x          string
}

func (p part) offset() string { return fmt.Sprintf("%d*const_registersSize+%d", p.hash, p.half) }

func (p part) of(base string) string { return fmt.Sprintf("(%s)(DI)(%s*1)", p.offset(), base) }

// each emits a line for every part.
func (in interpreter) each(body func(p part)) {
	n := 0
	for hash := range in.hashes {
		for _, half := range in.Halves() {
			in.Line(func() { body(part{hash, half, in.Reg(n)}) })
			n++
		}
	}
}

func (x x86) interpreter(hashes int, lookUp asm.Macro) interpreter {
	return interpreter{x, lookUp, hashes, x.Reg(8), x.Reg(9), x.Reg(12), x.Reg(13), x.Reg(14)}
}

func (in interpreter) enter(name string) {
	in.Func(name+in.ISA+runDecl, 0, 88)
	in.Emit(`
		MOVQ regs_base+0(FP), DI
		MOVQ entries_base+24(FP), R8
		MOVQ steps_base+48(FP), SI
		MOVQ steps_len+56(FP), CX
		MOVQ t+72(FP), R9
		MOVQ r+80(FP), R10
		MOVQ $~((const_tableWords-1)*0x100000001), R13`)
}

func (in interpreter) decode() {
	in.Emit("MOVWLZX step_aAt(SI), AX\nMOVWLZX step_bAt(SI), BX\nMOVWLZX step_dstAt(SI), DX")
}

// runQuad dispatches a step's op and then its merge, each through a tree of branches. That
// keeps its code small, and four hashes share the cost of the branches.
func (in interpreter) runQuad() {
	in.enter("runQuad")
	in.Emit("step:")
	in.decode()
	below := func(constant, label string) { in.Emit("CMPL R11, %s\nJLT %s", constant, label) }
	in.Emit("MOVBLZX step_op(SI), R11")
	dispatch(in.File, in.ops(), below, "merge")
	in.Emit("merge:\nMOVBLZX step_merge(SI), R11")
	dispatch(in.File, in.merges(), below, "next")
	in.Emit("next:\nADDQ $step__size, SI\nDECQ CX\nJNZ step\nVZEROUPPER\nRET")
}

// runOne is threaded code, with one indirect jump for each step. Each pair of an op and a
// merge has a function, which jumps to the next step's through a table at R12.
func (in interpreter) runOne() {
	ops, merges := in.ops(), in.merges()
	in.Doc("The halves of a step of one hash.")
	for _, h := range slices.Concat(ops, merges) {
		in.Define("do_"+h.name, h.body)
	}
	in.Doc("Jump to the function of the step at SI.")
	jump := in.Define("JUMP", func() {
		in.decode()
		in.Emit("MOVBLZX step_kind(SI), R11\nJMP (R12)(R11*8)")
	})
	in.Doc("Define the function of a step, and enter it in the table.")
	step := in.Define("STEP(kind, name, first, second)", func() {
		in.Emit("DATA functions<>+(8*kind)(SB)/8, $name<>(SB)\nTEXT name<>(SB), NOSPLIT, $0\nfirst\nsecond")
		in.Emit("ADDQ $step__size, SI\nDECQ CX\nJZ done")
		jump()
		in.Emit("done: VZEROUPPER\nRET")
	})
	in.Doc("The steps.")
	for i := range len(ops) * len(merges) {
		op, merge := ops[i/len(merges)].name, merges[i%len(merges)].name
		step(i, op+"_"+merge, "do_"+op, "do_"+merge)
	}
	in.Emit("GLOBL functions<>(SB), RODATA|NOPTR, $%d", 8*len(ops)*len(merges))

	in.enter("runOne")
	in.Emit("LEAQ functions<>(SB), R12")
	jump()
}

func (in interpreter) ops() []handler {
	plain := func(mnemonic, sized string) func() {
		return func() {
			if !in.Wide {
				sized = ""
			}
			in.each(func(p part) {
				in.Move(p.of("AX"), p.x)
				in.Emit("%s%s %s, %[4]s, %[4]s", mnemonic, sized, p.of("BX"), p.x)
			})
		}
	}
	rotate := func(mnemonic, toward, back string) func() {
		if in.Wide {
			return plain(mnemonic, "")
		}
		return func() { in.rotateByShifts(toward, back) }
	}
	return []handler{
		{"opAdd", plain("VPADDD", "")},
		{"opMul", plain("VPMULLD", "")},
		{"opMulHi", in.mulHi},
		{"opMin", plain("VPMINUD", "")},
		{"opRotl", rotate("VPROLVD", "VPSLLVD", "VPSRLVD")},
		{"opRotr", rotate("VPRORVD", "VPSRLVD", "VPSLLVD")},
		{"opAnd", plain("VPAND", "D")},
		{"opOr", plain("VPOR", "D")},
		{"opXor", plain("VPXOR", "D")},
		{"opClz", in.clz},
		{"opPopcount", in.popcount},
		{"opCache", in.cache},
		{"opDataset", in.dataset},
	}
}

// mulHi multiplies the even lanes and the odd lanes separately.
func (in interpreter) mulHi() {
	if in.Wide {
		in.Emit("MOVL $0x5555, R11\nKMOVW R11, K1")
	}
	in.each(func(p part) {
		in.Move(p.of("AX"), in.t)
		in.Emit("VPMULUDQ %s, %[2]s, %[2]s", p.of("BX"), in.t)
		in.Emit("VMOVSHDUP %s, %s\nVMOVSHDUP %s, %s\nVPMULUDQ %[4]s, %[2]s, %[2]s", p.of("AX"), p.x, p.of("BX"), in.u)
		if in.Wide {
			in.Emit("VPSHUFD $0xf5, %s, K1, %s", in.t, p.x)
		} else {
			in.Emit("VPSRLQ $32, %[1]s, %[1]s\nVPBLENDD $0x55, %[1]s, %[2]s, %[2]s", in.t, p.x)
		}
	})
}

func (in interpreter) rotateByShifts(toward, back string) {
	in.Splat("n31", in.c)
	in.Splat("n32", in.d)
	in.each(func(p part) {
		in.Move(p.of("AX"), p.x)
		in.Emit("VPAND %s, %s, %[3]s\nVPSUBD %[3]s, %s, %s", p.of("BX"), in.c, in.t, in.d, in.u)
		in.Emit("%[1]s %[3]s, %[5]s, %[3]s\n%[2]s %[4]s, %[5]s, %[5]s\nVPOR %[3]s, %[5]s, %[5]s", toward, back, in.t, in.u, p.x)
	})
}

// clz in AVX2 converts the word to a float and reads its exponent. It first clears a bit below
// the top set bit, so that the conversion cannot round up. If bit 31 is set, the float's sign
// bit saturates the count to zero.
func (in interpreter) clz() {
	if !in.Wide {
		in.Splat("topExponent", in.c)
		in.Splat("n32", in.d)
	}
	count := func(from, to string) {
		if in.Wide {
			in.Emit("VPLZCNTD %s, %s", from, to)
			return
		}
		in.Emit(`
			VMOVDQU %[1]s, %[2]s
			VPSRLD $8, %[2]s, %[3]s
			VPANDN %[2]s, %[3]s, %[2]s
			VCVTDQ2PS %[2]s, %[2]s
			VPSRLD $23, %[2]s, %[2]s
			VPSUBUSW %[2]s, %[4]s, %[2]s
			VPMINUD %[5]s, %[2]s, %[2]s`, from, to, in.u, in.c, in.d)
	}
	in.each(func(p part) {
		count(p.of("AX"), p.x)
		count(p.of("BX"), in.t)
		in.Emit("VPADDD %s, %[2]s, %[2]s", in.t, p.x)
	})
}

// popcount looks up nibbles, since the first AVX-512 cores cannot count bits.
func (in interpreter) popcount() {
	if in.Wide {
		in.Emit("VBROADCASTI32X4 nibbleOnes<>(SB), %s", in.c)
	} else {
		in.Emit("VBROADCASTI128 nibbleOnes<>(SB), %s", in.c)
	}
	in.Splat("lowNibbles", in.d)
	in.Splat("everyByte", in.e)
	count := func(from, to string) {
		in.Move(from, to)
		in.Emit("VPSRLD $4, %s, %s", to, in.u)
		for _, nibbles := range []string{to, in.u} {
			in.Op("VPAND", "%s, %[2]s, %[2]s", in.d, nibbles)
			in.Emit("VPSHUFB %[2]s, %[1]s, %[2]s", in.c, nibbles)
		}
		in.Emit("VPADDD %s, %[2]s, %[2]s", in.u, to)
	}
	in.each(func(p part) {
		count(p.of("AX"), p.x)
		count(p.of("BX"), in.t)
		in.Emit("VPADDD %s, %[3]s, %[3]s\nVPMULLD %[2]s, %[3]s, %[3]s\nVPSRLD $24, %[3]s, %[3]s", in.t, in.e, p.x)
	})
}

// cache reads the table with a scalar load for each word. Gathers are slower on AMD, and on
// Intel's older cores since their microcode was patched.
func (in interpreter) cache() {
	insert := "VINSERTI128"
	if in.Wide {
		insert = "VINSERTI32X4"
	}
	in.Emit("ADDQ DI, AX")
	in.each(func(p part) {
		in.lookUp(p.offset(), "X"+p.x[1:])
		for q := 1; q < 4/len(in.Halves()); q++ {
			in.lookUp(fmt.Sprintf("%s+%d", p.offset(), 16*q), "X8")
			in.Emit("%s $%d, X8, %[3]s, %[3]s", insert, q, p.x)
		}
	})
}

// defineLookUp defines the loading of four words of the table.
func (x x86) defineLookUp() asm.Macro {
	x.Doc("Load the words of the table that the four at an offset from AX pick.\nR13 has the bits that a pair of indices lacks.")
	return x.Define("LOOK_UP(offset, to)", func() {
		x.Emit(`
			ANDNQ (offset)(AX), R13, R11
			ANDNQ (offset+8)(AX), R13, BX
			MOVL R11, R14
			SHRQ $32, R11
			VMOVD (R9)(R14*4), to
			VPINSRD $1, (R9)(R11*4), to, to
			MOVL BX, R14
			SHRQ $32, BX
			VPINSRD $2, (R9)(R14*4), to, to
			VPINSRD $3, (R9)(BX*4), to, to`)
	})
}

func (in interpreter) dataset() {
	in.Broadcast("R10", 12)
	in.Xor("laneNumbers<>(SB)", in.c, in.c)
	if !in.Wide {
		in.Emit("// Bit 3 of the round swaps the halves.\nMOVL R10, BX\nANDL $8, BX\nLEAQ (AX)(BX*4), AX\nMOVQ AX, BX\nXORQ $32, BX")
	}
	in.each(func(p part) {
		offset := "AX"
		if p.half > 0 {
			offset = "BX"
		}
		in.Emit("MOVQ %d(R8), R11\nVPERMD (R11)(%s*1), %s, %s", 8*p.hash, offset, in.c, p.x)
	})
}

func (in interpreter) merges() []handler {
	merge := func(body func(d, x string)) {
		in.each(func(p part) {
			in.Move(p.of("DX"), in.t)
			body(in.t, p.x)
			in.Move(in.t, p.of("DX"))
		})
	}
	times33 := func(d string) { in.Emit("VPSLLD $5, %[1]s, %[2]s\nVPADDD %[2]s, %[1]s, %[1]s", d, in.u) }
	rotate := func(mnemonic, toward, back string) func() {
		return func() {
			in.Emit("MOVBLZX step_rot(SI), R11")
			in.Broadcast("R11", 12)
			if !in.Wide {
				in.Splat("n32", in.d)
				in.Emit("VPSUBD %s, %[2]s, %[2]s", in.c, in.d)
			}
			merge(func(d, x string) {
				if in.Wide {
					in.Emit("%s %s, %[3]s, %[3]s", mnemonic, in.c, d)
				} else {
					in.Emit("%[1]s %[3]s, %[5]s, %[6]s\n%[2]s %[4]s, %[5]s, %[5]s\nVPOR %[6]s, %[5]s, %[5]s", toward, back, in.c, in.d, d, in.u)
				}
				in.Xor(x, d, d)
			})
		}
	}
	return []handler{
		{"mergeMulAdd", func() { merge(func(d, x string) { times33(d); in.Emit("VPADDD %s, %[2]s, %[2]s", x, d) }) }},
		{"mergeXorMul", func() { merge(func(d, x string) { in.Xor(x, d, d); times33(d) }) }},
		{"mergeRotlXor", rotate("VPROLVD", "VPSLLVD", "VPSRLVD")},
		{"mergeRotrXor", rotate("VPRORVD", "VPSRLVD", "VPSLLVD")},
	}
}
