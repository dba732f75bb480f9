package main

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
)

// This file emits the rounds, on words of 64 bits or, for Keccak-f[800], of 32.
// AX must point at the 64-bit round constants. It and CX are overwritten.

// rotations is ρ, by the index that a word has before π.
var rotations = [25]int{0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14}

// source returns the word that π moves to index i.
func source(i int) int { return (i%5+3*(i/5))%5 + 5*(i%5) }

// count returns the number of rounds for a word size, and the suffix of the instructions for that size.
func count(bits int) (rounds int, suffix string) {
	if bits == 32 {
		return 22, "D"
	}
	return 24, "Q"
}

// roundsInRegisters permutes the state in registers 0 to 24 with AVX-512. size is their
// prefix, such as "Z".
func roundsInRegisters(f *asm.File, size string, bits int) {
	rounds, q := count(bits)
	a, c, t := asm.Range(size, 0, 25), asm.Range(size, 25, 5), asm.Range(size, 30, 2)
	logic := func(table int, x, y, z string) { f.Emit("VPTERNLOG%s $0x%x, %s, %s, %s", q, table, z, y, x) }
	rotate := func(n int, from, to string) { f.Emit("VPROL%s $%d, %s, %s", q, n%bits, from, to) }
	move := func(from, to string) { f.Emit("VMOVDQA64 %s, %s", from, to) }
	const xor, chi = 0x96, 0xd2 // x ^ y ^ z, and x ^ ^y&z

	f.Emit("MOVL $%d, CX\nround:\n// θ", rounds)
	for x := range 5 {
		f.Line(func() {
			move(a[x], c[x])
			logic(xor, c[x], a[x+5], a[x+10])
			logic(xor, c[x], a[x+15], a[x+20])
		})
	}
	for x := range 5 {
		f.Line(func() {
			rotate(1, c.At(x+1), t[0])
			for y := range 5 {
				logic(xor, a[x+5*y], c.At(x-1), t[0])
			}
		})
	}
	f.Emit("// ρ and π, in place: π is a single cycle through all words but the first.")
	move(a[1], t[0])
	for line, i := 0, 1; line < 4; line++ {
		f.Line(func() {
			for range 6 {
				from := a[source(i)]
				if source(i) == 1 {
					from = t[0]
				}
				rotate(rotations[source(i)], from, a[i])
				i = source(i)
			}
		})
	}
	f.Emit("// χ and ι")
	for y := range 5 {
		row := append(asm.Range(size, 5*y, 5), t...)
		f.Line(func() {
			move(row[0], t[0])
			move(row[1], t[1])
			for x := range 5 {
				logic(chi, row[x], row[x+1], row[x+2])
			}
		})
	}
	f.Emit("VPXOR%s.BCST (AX), %[2]s, %[2]s\nADDQ $8, AX\nDECL CX\nJNZ round", q, a[0])
}

// An emitter writes the rounds for an instruction set that has too few registers for a
// state. Each operation's last operand is its destination.
type emitter struct {
	f         *asm.File
	bits      int
	b, d      asm.Regs // five each
	t         string
	move, xor func(from, to string)
	andNot    func(x, not, to string)
	rotate    func(n int, from, to string)
	constant  func(at, to string) // xors it in
}

// avx2 returns an emitter with a state in each element of its vectors.
func avx2(f *asm.File, bits int) emitter {
	_, q := count(bits)
	return emitter{
		f: f, bits: bits, b: asm.Range("Y", 0, 5), d: asm.Range("Y", 5, 5), t: "Y10",
		move:   func(from, to string) { f.Emit("VMOVDQU %s, %s", from, to) },
		xor:    func(from, to string) { f.Emit("VPXOR %s, %[2]s, %[2]s", from, to) },
		andNot: func(x, not, to string) { f.Emit("VPANDN %s, %s, %s", x, not, to) },
		rotate: func(n int, from, to string) {
			f.Emit("VPSRL%[1]s $%[2]d, %[4]s, Y11\nVPSLL%[1]s $%[3]d, %[4]s, %[5]s\nVPOR Y11, %[5]s, %[5]s", q, bits-n, n, from, to)
		},
		constant: func(at, to string) { f.Emit("VPBROADCAST%s %s, Y11\nVPXOR Y11, %[3]s, %[3]s", q, at, to) },
	}
}

// bmi returns an emitter with one state of 64-bit words.
func bmi(f *asm.File) emitter {
	xor := func(from, to string) { f.Emit("XORQ %s, %s", from, to) }
	return emitter{
		f: f, bits: 64, b: asm.Range("R", 8, 5), d: asm.Regs{"R13", "R14", "R15", "BX", "DX"}, t: "BP",
		move:     func(from, to string) { f.Emit("MOVQ %s, %s", from, to) },
		xor:      xor,
		andNot:   func(x, not, to string) { f.Emit("ANDNQ %s, %s, %s", x, not, to) },
		rotate:   func(n int, from, to string) { f.Emit("RORXQ $%d, %s, %s", 64-n, from, to) },
		constant: xor,
	}
}

// rounds permutes the state at DI, whose words are stride bytes apart. Each round
// reads one of the buffers at DI and SI and writes the other. The last row also stays in
// the registers d, so that the next round need not wait to read it back.
func (m emitter) rounds(stride int) {
	f := m.f
	rounds, _ := count(m.bits)
	word := func(base string, i int) string { return fmt.Sprintf("%d(%s)", i*stride, base) }

	f.Line(func() {
		for x, d := range m.d {
			m.move(word("DI", x+20), d)
		}
	})
	f.Emit("MOVL $%d, CX\nround:\n// θ", rounds)
	for x := range 5 {
		f.Line(func() {
			m.move(word("DI", x), m.b[x])
			for y := 1; y < 4; y++ {
				m.xor(word("DI", x+5*y), m.b[x])
			}
			m.xor(m.d[x], m.b[x])
		})
	}
	for x := range 5 {
		f.Line(func() {
			m.rotate(1, m.b.At(x+1), m.d[x])
			m.xor(m.b.At(x-1), m.d[x])
		})
	}
	for y := range 5 {
		f.Emit("// Row %d, by ρ and π, then χ.", y)
		for x, b := range m.b {
			f.Line(func() {
				from := source(x + 5*y)
				m.move(word("DI", from), b)
				m.xor(m.d[from%5], b)
				if from != 0 {
					m.rotate(rotations[from]%m.bits, b, b)
				}
			})
		}
		for x := range 5 {
			to := m.t
			if y == 4 {
				to = m.d[x]
			}
			f.Line(func() {
				m.andNot(m.b.At(x+2), m.b.At(x+1), to)
				m.xor(m.b[x], to)
				if x+y == 0 {
					m.constant("(AX)", to)
				}
				m.move(to, word("SI", x+5*y))
			})
		}
	}
	f.Emit("XCHGQ SI, DI\nADDQ $8, AX\nDECL CX\nJNZ round")
}
