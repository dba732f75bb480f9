package asm

import "fmt"

// Vec16 emits amd64 code for 16 lanes of 32 bits: one register with AVX-512, and
// two halves with AVX2.
type Vec16 struct {
	*File
	ISA  string // as in a function's name
	Wide bool   // it is AVX-512
}

// GenerateVec16 writes the files <prefix>_avx2_amd64.s and <prefix>_avx512_amd64.s.
func GenerateVec16(prefix string, body func(Vec16)) {
	Generate(prefix+"_avx2_amd64.s", func(f *File) { body(Vec16{f, "AVX2", false}) })
	Generate(prefix+"_avx512_amd64.s", func(f *File) { body(Vec16{f, "AVX512", true}) })
}

// Reg returns the name of vector register n.
func (x Vec16) Reg(n int) string {
	if x.Wide {
		return fmt.Sprint("Z", n)
	}
	return fmt.Sprint("Y", n)
}

// Halves returns the offsets in memory of the registers that make up 16 lanes.
func (x Vec16) Halves() []int {
	if x.Wide {
		return []int{0}
	}
	return []int{0, 32}
}

// Op emits an instruction whose AVX-512 mnemonic has a suffix for the element size, such as VPXORD.
func (x Vec16) Op(mnemonic, format string, args ...any) {
	switch {
	case x.Wide && mnemonic == "VMOVDQU":
		mnemonic += "32"
	case x.Wide:
		mnemonic += "D"
	}
	x.Emit(mnemonic+" "+format, args...)
}

// Move copies a vector.
func (x Vec16) Move(from, to string) { x.Op("VMOVDQU", "%s, %s", from, to) }

// Xor sets to to a ^ b.
func (x Vec16) Xor(a, b, to string) { x.Op("VPXOR", "%s, %s, %s", a, b, to) }

// Splat copies the first word of a [File.Table] to every lane.
func (x Vec16) Splat(name, to string) { x.Emit("VPBROADCASTD %s<>(SB), %s", name, to) }

// Broadcast copies a general register to every lane of vector n.
func (x Vec16) Broadcast(from string, n int) {
	if x.Wide {
		x.Emit("VPBROADCASTD %s, %s", from, x.Reg(n))
	} else {
		x.Emit("VMOVD %s, X%d\nVPBROADCASTD X%[2]d, %s", from, n, x.Reg(n))
	}
}
