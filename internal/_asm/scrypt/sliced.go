package main

import (
	asm "github.com/powhash/powhash/internal/_asm"
)

// sliced returns the word-sliced AVX-512 group: each vector has the same word of 16
// hashes. Its rounds need no shuffles, which saves more than it costs to transpose
// entries to and from the scratchpad. It transposes eight words at a time, in the
// registers that the rounds leave free. AVX2 leaves none, and on Zen 3 transposing
// between the rounds costs more than slicing saves.
func sliced(f *asm.File, m cipher) *group {
	const lanes = 16
	words, temps := asm.Range("Z", 0, 16), asm.Range("Z", 16, 4)
	location := func(word int) int { return word * 4 * lanes }

	g := &group{
		f: f, m: m, x: avx512, lanes: lanes,
		setUp:       "MOVL $0xcc, AX\nKMOVB AX, K1\nKNOTB K1, K2 // the odd pieces of a vector, and the even",
		index:       func(lane int) int { return location(16) + 4*lane },
		regs:        words,
		location:    func(block, word int) int { return location(16*block + word) },
		doubleRound: func() { slicedDoubleRound(f, m, words, temps) },
	}
	g.fill = func() {
		for first := 0; first < 32; first += 8 {
			t := newTransposer(f)
			times(f, 8, func(i int) { f.Emit("VMOVDQU32 %d(SI), %s", location(first+i), t.rows[i]) })
			t.withinPieces()
			for i := range 4 {
				p, q := t.rows[i], t.rows[4+i]
				f.Line(func() {
					f.Emit("VMOVDQA64 %[1]s, %[3]s\nVPERMQ $0x44, %[2]s, K1, %[1]s\nVPERMQ $0xee, %[3]s, K2, %[2]s", p, q, t.spare)
				})
				for k, reg := range []string{p, q} {
					at := (4*k+i)*entrySize + 4*first
					f.Line(func() {
						f.Emit("VMOVDQU32 Y%s, %d(DX)\nVEXTRACTI64X4 $1, %s, %d(DX)", reg[1:], at, reg, at+8*entrySize)
					})
				}
			}
		}
	}
	g.lookUp = func() {
		for _, first := range []int{0, 8, 24, 16} { // Integerify reads word 16, so word 16 must change last
			t := newTransposer(f)
			for i, reg := range t.rows {
				lane := i + i&4
				f.Line(func() {
					g.address(lane, "AX")
					f.Emit("VMOVDQU32 %d(AX), Y%s", lane*entrySize+4*first, reg[1:])
					g.address(lane+4, "AX")
					f.Emit("VINSERTI64X4 $1, %d(AX), %[2]s, %[2]s", (lane+4)*entrySize+4*first, reg)
				})
			}
			t.withinPieces()
			for i := range 4 {
				t.pair(i, 4+i, "VSHUFI32X4 $0x88,", "VSHUFI32X4 $0xdd,")
				times(f, 2, func(k int) {
					f.Emit("VPXORD %[1]d(SI), %[2]s, %[2]s\nVMOVDQU32 %[2]s, %[1]d(SI)", location(first+4*k+i), t.rows[4*k+i])
				})
			}
		}
	}
	return g
}

// A transposer is eight rows in registers, which it renames as it goes.
type transposer struct {
	f     *asm.File
	rows  asm.Regs
	spare string
}

func newTransposer(f *asm.File) *transposer { return &transposer{f, asm.Range("Z", 20, 8), "Z28"} }

// pair replaces two rows with two shuffles of both.
func (t *transposer) pair(i, j int, low, high string) {
	t.f.Line(func() {
		t.f.Emit("%[1]s %[4]s, %[3]s, %[5]s\n%[2]s %[4]s, %[3]s, %[4]s", low, high, t.rows[i], t.rows[j], t.spare)
	})
	t.rows[i], t.spare = t.spare, t.rows[i]
}

// withinPieces transposes each square of four rows by four words.
func (t *transposer) withinPieces() {
	for i := 0; i < 8; i += 4 {
		t.pair(i, i+1, "VPUNPCKLDQ", "VPUNPCKHDQ")
		t.pair(i+2, i+3, "VPUNPCKLDQ", "VPUNPCKHDQ")
		t.pair(i, i+2, "VPUNPCKLQDQ", "VPUNPCKHQDQ")
		t.pair(i+1, i+3, "VPUNPCKLQDQ", "VPUNPCKHQDQ")
		t.rows[i+1], t.rows[i+2] = t.rows[i+2], t.rows[i+1]
	}
}

// slicedDoubleRound emits a double round, with the four quarter rounds of each round
// interleaved.
func slicedDoubleRound(f *asm.File, m cipher, words, temps asm.Regs) {
	c, isChaCha := m.core.(*chacha)
	for round := range 2 {
		for step := range 4 {
			times(f, 4, func(quarter int) {
				regs := make(asm.Regs, 4)
				for i := range regs {
					switch {
					case isChaCha:
						regs[i] = words[4*i+(quarter+round*i)%4]
					case round == 0:
						regs[i] = words[(quarter+i)%4*4+quarter]
					default:
						regs[i] = words[4*quarter+(quarter+i)%4]
					}
				}
				if isChaCha {
					c.step(regs.At(2*step+3), regs.At(2*step), regs.At(2*step+1), []int{16, 12, 8, 7}[step])
				} else {
					f.Emit("SALSA_STEP(%s, %s, %s, %d, %s)", regs.At(step+1), regs[step], regs.At(step-1), []int{7, 9, 13, 18}[step], temps[quarter])
				}
			})
		}
	}
}
