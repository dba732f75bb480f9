// Command sha2 writes the assembly of internal/sha2.
package main

//go:generate go run .

import (
	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/rounds"
)

// rowBytes is the size of a sha2.Row: one word of every lane.
const rowBytes = 64

func main() {
	const dir = "../../sha2/"
	asm.Generate(dir+"compress_avx2_amd64.s", func(f *asm.File) { compressVector(f, "AVX2", rounds.AVX2) })
	asm.Generate(dir+"compress_avx512_amd64.s", func(f *asm.File) { compressVector(f, "AVX512", rounds.AVX512) })
	asm.Generate(dir+"compress_shani_amd64.s", func(f *asm.File) {
		s := rounds.NewSHANI(f)
		blocksSHANI(f, s)
		compressSHANI(f, s)
	})
	asm.Generate(dir+"compress_sha2_arm64.s", func(f *asm.File) {
		a := rounds.NewARM(f)
		blocksARM(f, a)
		compressARM(f, a)
	})
}
