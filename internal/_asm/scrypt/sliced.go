package main

import (
	asm "github.com/powhash/powhash/internal/_asm"
)

// sliced emits the AVX-512 kernel that has one word of 16 hashes in each vector.
// Its rounds need no shuffles, which saves more than the transpositions cost.
func sliced(f *asm.File, m mix) {
	const lanes = 16
	words, spare := asm.Range("Z", 0, 16), asm.Range("Z", 16, 16)
	home := func(block, word int) int { return (16*block + word) * 4 * lanes }

	f.Doc("Transpose Z0 to Z15 as a matrix of words, through the other registers.")
	transpose := f.Define("TRANSPOSE", func() {
		stage := func(from, to asm.Regs, apart int, low, high string) {
			for first := 0; first < 16; first += 4 {
				times(f, 4, func(i int) {
					// Rows pair up with those that are apart from them.
					row := first + i
					op := low
					if row&apart != 0 {
						op = high
					}
					f.Emit("%s %s, %s, %s", op, from[row|apart], from[row&^apart], to[row])
				})
			}
		}
		// The first two stages leave the middle rows of each four exchanged.
		exchanged := make(asm.Regs, 16)
		for row := range exchanged {
			exchanged[row] = words[row&^3|row&1<<1|row&2>>1]
		}
		stage(words, spare, 1, "VPUNPCKLDQ", "VPUNPCKHDQ")
		stage(spare, exchanged, 2, "VPUNPCKLQDQ", "VPUNPCKHQDQ")
		stage(words, spare, 4, "VSHUFI32X4 $0x88,", "VSHUFI32X4 $0xdd,")
		stage(spare, words, 8, "VSHUFI32X4 $0x88,", "VSHUFI32X4 $0xdd,")
	})
	each := func(emit func(i int)) {
		for first := 0; first < 16; first += 4 {
			times(f, 4, func(i int) { emit(first + i) })
		}
	}

	g := group{
		lanes:  lanes,
		index:  func(lane int) int { return home(1, 0) + 4*lane },
		regs:   words,
		home:   home,
		double: func() { slicedDouble(f, m, words, spare) },
	}
	g.fill = func() {
		for block := range 2 {
			each(func(i int) { f.Emit("VMOVDQU32 %d(SI), %s", home(block, i), words[i]) })
			transpose()
			each(func(lane int) { f.Emit("VMOVDQU32 %s, %d(DX)", words[lane], lane*entrySize+block*blockSize) })
		}
	}
	g.lookUp = func() {
		for block := range 2 {
			each(func(lane int) {
				g.address(f, lane, "AX")
				f.Emit("VMOVDQU32 %d(AX), %s", lane*entrySize+block*blockSize, words[lane])
			})
			transpose()
			each(func(i int) { f.Emit("VPXORD %d(SI), %[2]s, %[2]s", home(block, i), words[i]) })
			each(func(i int) { f.Emit("VMOVDQU32 %s, %d(SI)", words[i], home(block, i)) })
		}
	}
	m.declare(f, avx512.name, lanes)
	g.emit(f, avx512)
}

// slicedDouble takes the four quarter rounds of each round in turn at every step.
func slicedDouble(f *asm.File, m mix, words, temps asm.Regs) {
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
