package main

import (
	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/rounds"
)

func blocksARM(f *asm.File, a *rounds.ARM) {
	f.Func("blocksSHA2(s *State, p []byte)", 0, 32)
	f.Emit(`
		MOVD s+0(FP), R1
		MOVD p_base+8(FP), R2
		MOVD p_len+16(FP), R3
		VLD1 (R1), [V0.S4, V1.S4]
	block:
		MOVD $·K(SB), R0
		VMOV V0.B16, V6.B16
		VMOV V1.B16, V7.B16
		VLD1.P 64(R2), [V2.B16, V3.B16, V4.B16, V5.B16]`)
	for _, reg := range a.Each[0].Quads {
		f.Emit("VREV32 %[1]s.B16, %[1]s.B16", reg)
	}
	a.Rounds(a.Each[:1], 0, 16)
	f.Emit(`
		VADD V6.S4, V0.S4, V0.S4
		VADD V7.S4, V1.S4, V1.S4
		SUBS $64, R3
		BGT block
		VST1 [V0.S4, V1.S4], (R1)
		RET`)
}

func compressARM(f *asm.File, a *rounds.ARM) {
	const rows = "V28, V29, V30, V31"
	var abcd, efgh asm.Regs
	for _, m := range a.Each {
		abcd, efgh = append(abcd, m.ABCD), append(efgh, m.EFGH)
	}

	f.Doc("Set e to h to the columns of a to d.")
	transpose := f.Define("TRANSPOSE(a, b, c, d, e, f, g, h)", func() {
		f.Emit(`
			VZIP1 c.S4, a.S4, V24.S4
			VZIP1 d.S4, b.S4, V25.S4
			VZIP2 c.S4, a.S4, V26.S4
			VZIP2 d.S4, b.S4, V27.S4
			VZIP1 V25.S4, V24.S4, e.S4
			VZIP2 V25.S4, V24.S4, f.S4
			VZIP1 V27.S4, V26.S4, g.S4
			VZIP2 V27.S4, V26.S4, h.S4`)
	})
	f.Doc("Load four lanes of the next four rows at p, one lane to a register.")
	load := f.Define("LOAD_LANES(p, a, b, c, d)", func() {
		for _, reg := range asm.Range("V", 28, 4) {
			f.Emit("VLD1.P (p)(R4), [%s.S4]", reg)
		}
		transpose(rows, "a, b, c, d")
	})
	f.Doc("Add four registers, one to a lane, to the next four rows at p.")
	add := f.Define("ADD_LANES(p, a, b, c, d)", func() {
		transpose("a, b, c, d", rows)
		for _, reg := range asm.Range("V", 28, 4) {
			f.Emit("VLD1 (p), [V24.S4]\nVADD %s.S4, V24.S4, V24.S4\nVST1.P [V24.S4], (p)(R4)", reg)
		}
	})

	f.Func("compressSHA2(s *States, b *Block, lane int)", 0, 24)
	f.Emit(`
		MOVD s+0(FP), R1
		MOVD b+8(FP), R2
		MOVD lane+16(FP), R3
		ADD R3<<2, R1
		ADD R3<<2, R2
		MOVD R1, R3
		MOVD $%d, R4
		MOVD $·K(SB), R0`, rowBytes)
	load("R1", abcd)
	load("R1", efgh)
	for q := range 4 {
		var quads asm.Regs
		for _, m := range a.Each {
			quads = append(quads, m.Quads[q])
		}
		load("R2", quads)
	}
	a.Rounds(a.Each, 0, 16)
	add("R3", abcd)
	add("R3", efgh)
	f.Emit("RET")
}
