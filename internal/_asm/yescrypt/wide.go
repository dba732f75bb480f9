package main

import "fmt"

// mixWide is the AVX-512 kernel for a lone hash of a version that never writes its
// S-boxes. Scouts find the offsets, so no round waits for the vector unit, and Z0
// holds the whole cell, which leaves them the most room.
//
// DI, SI and CX are as in mix, and R8 is the complement of the mask.
func (g amd64) mixWide(v version) {
	g.Doc("Set AX and BX to the offsets that u picks, and take u through the round.")
	scout := g.Define("WIDE_SCOUT(u, s0, s1)", func() {
		g.Emit(`
			ANDNL u, R8, AX
			MOVL u, DX
			SHRQ $32, u
			ANDNL u, R8, BX
			IMULQ DX, u
			ADDQ s0(AX*1), u
			XORQ s1(BX*1), u`)
	})
	s0, s1 := "(CX)", fmt.Sprintf("%d(CX)", v.mask+16)
	g.Doc("One round of the cell. Masks K1 to K3 select its later lanes.")
	round := g.Define("WIDE_ROUND", func() {
		for lane, u := range scoutRegs {
			scout(u, s0, s1)
			if lane == 0 {
				g.Emit("VMOVDQA %s(AX*1), X13\nVMOVDQA %s(BX*1), X14", s0, s1)
			} else {
				g.Emit("VBROADCASTI32X4 %[1]s(AX*1), K%[3]d, Z13\nVBROADCASTI32X4 %[2]s(BX*1), K%[3]d, Z14", s0, s1, lane)
			}
		}
		g.Emit("VPSHUFD $0xb1, Z0, Z15\nVPMULUDQ Z15, Z0, Z0\nVPADDQ Z13, Z0, Z0\nVPXORQ Z14, Z0, Z0")
	})

	startMix(g.File, v, 1, g.isa)
	g.Emit("MOVQ c+0(FP), DI\nMOVQ size+8(FP), SI\nMOVL $~%#x, R8\nMOVQ chain_s0(DI), CX", v.mask)
	for lane := 1; lane < 4; lane++ {
		g.Line(func() { g.Emit("MOVL $%#x, AX\nKMOVW AX, K%d", 0xf<<(4*lane), lane) })
	}
	g.inputs(0)
	for lane, u := range scoutRegs {
		g.Line(func() { g.Emit("MOVQ %[1]d(AX)(SI*1), %[2]s\nXORQ %[1]d(BX)(SI*1), %[2]s", 16*lane-64, u) })
	}
	g.Emit("VMOVDQU64 -64(AX)(SI*1), Z0\nVPXORQ -64(BX)(SI*1), Z0, Z0")
	g.prefetchStart()
	g.Emit("XORL SI, SI\nPCALIGN $32\ncell:")

	g.inputs(0)
	g.absorbScouts()
	g.prefetchAhead()
	g.Emit(`
		VMOVDQU64 (AX)(SI*1), Z15
		VPXORQ (BX)(SI*1), Z15, Z15
		VPXORQ Z15, Z0, Z0
		CMPB save+16(FP), $0
		JEQ rounds
		VMOVDQU64 Z15, (BX)(SI*1)
		rounds:`)
	for range v.pwxRounds {
		round()
	}
	g.output(0)
	g.Emit("VMOVDQU64 Z0, (AX)(SI*1)\nADDQ $64, SI\nCMPQ SI, size+8(FP)\nJB cell")

	for lane := 1; lane < 4; lane++ {
		g.Emit("VEXTRACTI32X4 $%[1]d, Z0, X%[1]d", lane)
	}
	g.Emit("VZEROUPPER")
	g.core(1, fmt.Sprint("$", v.salsaRounds))
	g.Emit("RET")
}
