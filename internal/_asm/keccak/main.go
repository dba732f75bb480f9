// Command keccak writes the assembly of internal/keccak.
package main

//go:generate go run .

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/keccak/round"
)

// rowBytes is the size of one word of every lane of a keccak.States.
const rowBytes = 64

func main() {
	const dir = "../../keccak/"
	asm.Generate(dir+"permute_avx512_amd64.s", func(f *asm.File) {
		inRegisters(f, "permuteAVX512(s *State)", "X", "VMOVQ", 8)
		inRegisters(f, "permute4AVX512(s *States, lane int)", "Y", "VMOVDQU64", rowBytes)
		inRegisters(f, "permute8AVX512(s *States, lane int)", "Z", "VMOVDQU64", rowBytes)
	})
	asm.Generate(dir+"permute_avx2_amd64.s", func(f *asm.File) {
		inMemory(f, "permute4AVX2(s *States, lane int)", round.AVX2(f, 64), rowBytes)
	})
	asm.Generate(dir+"permute_bmi_avx2_amd64.s", func(f *asm.File) {
		inMemory(f, "permuteBMI(s *State)", round.BMI(f), 8)
	})
}

// enter points DI at the first word of the state, whose words are stride apart.
func enter(f *asm.File, decl string, stride, frame int) {
	if stride == 8 {
		f.Func(decl, frame, 8)
		f.Emit("MOVQ s+0(FP), DI")
	} else {
		f.Func(decl, frame, 16)
		f.Emit("MOVQ s+0(FP), DI\nMOVQ lane+8(FP), CX\nLEAQ (DI)(CX*8), DI")
	}
	f.Emit("LEAQ ·RoundConstants(SB), AX")
}

func inRegisters(f *asm.File, decl, size, move string, stride int) {
	enter(f, decl, stride, 0)
	each := func(format string) {
		for y := range 5 {
			f.Line(func() {
				for i := 5 * y; i < 5*y+5; i++ {
					f.Emit(format, move, fmt.Sprintf("%d(DI)", i*stride), fmt.Sprint(size, i))
				}
			})
		}
	}
	each("%s %s, %s")
	round.InRegisters(f, size, 64)
	each("%[1]s %[3]s, %[2]s")
	f.Emit("VZEROUPPER\nRET")
}

func inMemory(f *asm.File, decl string, m round.Machine, stride int) {
	enter(f, decl, stride, 25*stride+64)
	f.AlignFrame("SI")
	m.InMemory(stride)
	f.Emit("VZEROUPPER\nRET")
}
