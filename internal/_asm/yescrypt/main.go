// Command yescrypt writes the assembly of the package yescrypt: the kernels that its
// backends.go describes, in the terms that its smix.go explains.
//
// A kernel is named for its version and its ways, the hashes that it interleaves:
// blockMix10x2SSE2 is version 1.0, two ways.
package main

//go:generate go run .

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/salsa"
)

// These are how many bytes ahead a kernel prefetches V[j], and a three-way kernel its output.
// On Zen 3 no other distance or hint is faster.
const prefetchBytes, prefetchOutBytes = 256, 512

// A version is the constants in which yescrypt 0.5 and yespower 1.0 differ.
type version struct {
	name                   string
	pwxRounds, salsaRounds int
	mask                   int  // of an offset in an S-box
	writesSBoxes           bool // as pwxform does in version 1.0
}

var versions = []version{
	{name: "05", pwxRounds: 6, salsaRounds: 8, mask: 0x0ff0},
	{name: "10", pwxRounds: 3, salsaRounds: 2, mask: 0x7ff0, writesSBoxes: true},
}

// sboxWrite returns where a lane's result is written after a round, if it is: in S0
// or S1, and how many bytes past w.
func (v version) sboxWrite(round, lane int) (sbox, offset int, ok bool) {
	if round == 0 {
		return lane % 2, 16 * (lane / 2), v.writesSBoxes
	}
	return lane, 16 * (round + 1), v.writesSBoxes && lane < 2
}

// sboxDistance returns the bytes from the first way's S-boxes to those of a way.
func (v version) sboxDistance(way int) string {
	if way == 0 {
		return "0"
	}
	return fmt.Sprintf("const_sLen%s*%d", v.name, 64*way)
}

// field returns the offset of a field of a way's state, from the first way's state.
func field(name string, way int) string {
	if way == 0 {
		return "state_" + name
	}
	return fmt.Sprintf("(state_%s+%d*state__size)", name, way)
}

func startBlockMix(f *asm.File, v version, ways int, isa string) {
	f.Func(fmt.Sprintf("blockMix%sx%d%s(st *state, size int, writeBack bool)", v.name, ways, isa), 0, 17)
}

func startBlockMixSalsa(f *asm.File, isa string) {
	f.Func("blockMixSalsa"+isa+"(st *state, rounds int)", 0, 16)
}

func main() {
	const dir = "../../../yescrypt/"
	asm.Generate(dir+"blockmix_sse2_amd64.s", func(f *asm.File) { writeAMD64(f, "SSE2", salsa.SSE2) })
	asm.Generate(dir+"blockmix_avx512_amd64.s", func(f *asm.File) { writeAMD64(f, "AVX512", salsa.AVX512) })
	asm.Generate(dir+"blockmix_neon_arm64.s", writeARM64)
}
