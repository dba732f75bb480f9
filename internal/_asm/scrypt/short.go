package main

import (
	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/salsa"
)

// A lone hash waits for each step in turn, and on Zen 4 a rotation takes twice as
// long as a shift. So these AVX-512 steps shift both ways at once, and join the
// halves in the xor: three cycles for each step, on Intel as well.

// short returns the core for a lone hash. Call it outside any function.
func (m mix) short(f *asm.File) core {
	f.Doc("x ^= t <<< n, in two cycles.")
	rotate := f.Define("XOR_ROTATED(x, t, n)", func() {
		f.Emit("VPSLLD $(n), t, X14\nVPSRLD $(32-n), t, X15\nVPTERNLOGD $0x96, X14, X15, x")
	})
	if c, ok := m.core.(*chacha); ok {
		short := *c
		f.Doc("CHACHA_STEP, with x rotated while it waits for p.")
		short.step = f.Define("SHORT_STEP(x, p, q, n)", func() {
			f.Emit("VPROLD $(n), x, x\nVPADDD q, p, p")
			rotate("x", "p", "n")
		})
		return &short
	}
	return shortSalsa{f, rotate}
}

type shortSalsa struct {
	f      *asm.File
	rotate asm.Macro
}

func (s shortSalsa) Double(sets ...salsa.Set) {
	block, sum := sets[0].Block, sets[0].Temps[0]
	for _, way := range []int{1, -1} {
		for i, n := range []int{7, 9, 13, 18} {
			s.f.Line(func() {
				s.f.Emit("VPADDD %s, %s, %s", block.At(way*i), block.At(way*(i-1)), sum)
				s.rotate(block.At(way*(i+1)), sum, n)
			})
		}
		s.f.Emit("SALSA_TURN(%s, %s, %s)", block.At(way), block[2], block.At(-way))
	}
}
