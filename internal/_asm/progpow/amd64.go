package main

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
)

// x86 emits AVX-512 if it is wide, and otherwise AVX2, where the 16 lanes are two halves.
type x86 struct {
	*asm.File
	isa, size string
	wide      bool
}

func (x x86) reg(n int) string { return fmt.Sprint(x.size, n) }

// halves returns the offsets of the registers that make up 16 lanes.
func (x x86) halves() []int {
	if x.wide {
		return []int{0}
	}
	return []int{0, 32}
}

// op emits an instruction that AVX-512 spells with a size.
func (x x86) op(mnemonic, format string, args ...any) {
	switch {
	case x.wide && mnemonic == "VMOVDQU":
		mnemonic += "32"
	case x.wide:
		mnemonic += "D"
	}
	x.Emit(mnemonic+" "+format, args...)
}

func (x x86) move(from, to string)  { x.op("VMOVDQU", "%s, %s", from, to) }
func (x x86) xor(a, b, to string)   { x.op("VPXOR", "%s, %s, %s", a, b, to) }
func (x x86) splat(name, to string) { x.Emit("VPBROADCASTD %s<>(SB), %s", name, to) }

// spread copies a general register to every lane of vector n.
func (x x86) spread(from string, n int) {
	if x.wide {
		x.Emit("VPBROADCASTD %s, %s", from, x.reg(n))
	} else {
		x.Emit("VMOVD %s, X%d\nVPBROADCASTD X%[2]d, %s", from, n, x.reg(n))
	}
}

func (x x86) constants() {
	x.Doc("Constants.")
	x.Table("laneNumbers", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
	x.Table("nibbleOnes", 0x02010100, 0x03020201, 0x03020201, 0x04030302)
	for _, c := range []struct {
		name  string
		value uint32
	}{
		{"prime", fnvPrime}, {"basis", fnvBasis}, {"congFactor", 69069}, {"congTerm", 1234567},
		{"lowNibbles", 0x0f0f0f0f}, {"everyByte", 0x01010101},
	} {
		x.Table(c.name, c.value)
	}
	if !x.wide {
		x.Table("n31", 31)
		x.Table("n32", 32)
		x.Table("topExponent", 127+31)
	}
}

func (x x86) mixParents() {
	x.Func("mixParents"+x.isa+mixParentsDecl, 0, 40)
	x.Emit(`
		MOVQ c+0(FP), DI
		MOVQ cache+16(FP), AX
		MOVQ lightCache_rows(AX), SI
		MOVQ (lightCache_count+divisor_reciprocal)(AX), R8
		MOVL (lightCache_count+divisor_n)(AX), R9
		MOVQ from+24(FP), R10`)
	x.splat("prime", x.reg(1))
	x.Emit(`
		parent:
		INCQ R10
		MOVL R10, R11
		ANDL $15, R11
		XORL CX, CX
		LEAQ chains_mix(DI), BX
		chain:
		MOVL chains_parent(DI)(CX*4), R12
		SHLQ $6, R12
		ADDQ SI, R12
		// The next parent depends on one word, which need not wait for the vector.
		MOVL chains_item(DI)(CX*4), AX
		XORL R10, AX
		IMUL3L $const_fnvPrime, AX, AX
		IMUL3L $const_fnvPrime, (BX)(R11*4), DX
		XORL DX, AX
		XORL (R12)(R11*4), AX
		IMULQ R8, AX
		MULQ R9
		MOVL DX, chains_parent(DI)(CX*4)
		SHLQ $6, DX
		// A prefetch that stops at L2 frees its miss buffer early, so twice as many fly.
		// A few chains have buffers to spare, and would only wait longer.
		CMPQ n+8(FP), $16
		JLE few
		PREFETCHT1 (SI)(DX*1)
		JMP fetching
		few:
		PREFETCHT0 (SI)(DX*1)
		fetching:`)
	for _, half := range x.halves() {
		x.Emit("VPMULLD %d(BX), %s, %s", half, x.reg(1), x.reg(0))
		x.xor(fmt.Sprintf("%d(R12)", half), x.reg(0), x.reg(0))
		x.move(x.reg(0), fmt.Sprintf("%d(BX)", half))
	}
	x.Emit(`
		ADDQ $64, BX
		INCQ CX
		CMPQ CX, n+8(FP)
		JLT chain
		CMPQ R10, to+32(FP)
		JLT parent
		VZEROUPPER
		RET`)
}

func (x x86) fill() {
	shared, t, prime, factor, term := x.reg(4), x.reg(5), x.reg(6), x.reg(7), x.reg(8)
	x.Func("fill"+x.isa+"(regs *registers, n int, z, w uint32)", 0, 24)
	x.Emit("MOVQ regs+0(FP), DI\nMOVQ n+8(FP), CX\nMOVL z+16(FP), R8\nMOVL w+20(FP), R9")
	x.splat("prime", prime)
	x.splat("congFactor", factor)
	x.splat("congTerm", term)
	x.spread("R9", 4)
	each := func(body func(half int, jsr, jcong string)) {
		for i, half := range x.halves() {
			body(half, x.reg(2*i), x.reg(2*i+1))
		}
	}
	each(func(half int, jsr, jcong string) {
		for _, step := range [][2]string{{shared, jsr}, {jsr, jcong}} {
			x.xor(fmt.Sprintf("laneNumbers<>+%d(SB)", half), step[0], step[1])
			x.Emit("VPMULLD %s, %[2]s, %[2]s", prime, step[1])
		}
	})
	x.Emit("draw:")
	for i, factor := range []int{36969, 18000} {
		x.Emit("MOVWLZX R%[1]d, AX\nIMUL3L $%[2]d, AX, AX\nSHRL $16, R%[1]d\nADDL AX, R%[1]d", 8+i, factor)
	}
	x.Emit("MOVL R8, AX\nSHLL $16, AX\nADDL R9, AX")
	x.spread("AX", 4)
	each(func(half int, jsr, jcong string) {
		for _, shift := range []string{"VPSLLD $17", "VPSRLD $13", "VPSLLD $5"} {
			x.Line(func() {
				x.Emit("%s, %s, %s", shift, jsr, t)
				x.xor(t, jsr, jsr)
			})
		}
		x.Emit("VPMULLD %s, %[3]s, %[3]s\nVPADDD %[2]s, %[3]s, %[3]s", factor, term, jcong)
		x.xor(shared, jcong, t)
		x.Emit("VPADDD %s, %[2]s, %[2]s", jsr, t)
		x.move(t, fmt.Sprintf("%d(DI)", half))
	})
	x.Emit("ADDQ $64, DI\nDECQ CX\nJNZ draw\nVZEROUPPER\nRET")
}

func (x x86) fold() {
	prime := x.reg(2)
	x.Func("fold"+x.isa+"(regs *registers, n int)", 0, 16)
	x.Emit("MOVQ regs+0(FP), DI\nMOVQ DI, SI\nMOVQ n+8(FP), CX")
	x.splat("prime", prime)
	for i := range x.halves() {
		x.splat("basis", x.reg(i))
	}
	x.Emit("register:")
	for i, half := range x.halves() {
		x.xor(fmt.Sprintf("%d(SI)", half), x.reg(i), x.reg(i))
		x.Emit("VPMULLD %s, %[2]s, %[2]s", prime, x.reg(i))
	}
	x.Emit("ADDQ $64, SI\nDECQ CX\nJNZ register")
	for i, half := range x.halves() {
		x.move(x.reg(i), fmt.Sprintf("%d(DI)", half))
	}
	x.Emit("VZEROUPPER\nRET")
}
