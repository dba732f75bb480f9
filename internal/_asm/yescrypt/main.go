// Command yescrypt writes the assembly of the package yescrypt.
package main

//go:generate go run .

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/salsa"
)

// prefetchBytes is how far ahead a kernel asks for the other row.
const prefetchBytes = 256

// A version is what tells the two functions apart.
type version struct {
	name                   string
	pwxRounds, salsaRounds int
	mask                   int  // of an offset in an S-box
	writes                 bool // whether pwxform overwrites the S-boxes
}

var versions = []version{
	{name: "05", pwxRounds: 6, salsaRounds: 8, mask: 0x0ff0},
	{name: "10", pwxRounds: 3, salsaRounds: 2, mask: 0x7ff0, writes: true},
}

// written returns where a lane's result goes after a round: in which S-box, and
// how far past the cursor.
func (v version) written(round, lane int) (box, offset int, ok bool) {
	if round == 0 {
		return lane % 2, 16 * (lane / 2), v.writes
	}
	return lane, 16 * (round + 1), v.writes && lane < 2
}

// neighbour is the distance from the first chain's S-boxes to those of another.
func (v version) neighbour(way int) string {
	if way == 0 {
		return "0"
	}
	return fmt.Sprintf("const_boxesCells%s*64", v.name)
}

// field is the offset of a field in the chain of a way.
func field(name string, way int) string {
	if way == 0 {
		return "chain_" + name
	}
	return fmt.Sprintf("(chain_%s+chain__size)", name)
}

func startMix(f *asm.File, v version, ways int, isa string) {
	f.Func(fmt.Sprintf("mix%sx%d%s(c *chain, size int, save bool)", v.name, ways, isa), 0, 17)
}

func startFill(f *asm.File, isa string) {
	f.Func("fill"+isa+"(c *chain, rounds int)", 0, 16)
}

func main() {
	const dir = "../../../yescrypt/"
	asm.Generate(dir+"mix_sse2_amd64.s", func(f *asm.File) { writeAMD64(f, "SSE2", salsa.SSE2) })
	asm.Generate(dir+"mix_avx512_amd64.s", func(f *asm.File) { writeAMD64(f, "AVX512", salsa.AVX512) })
	asm.Generate(dir+"mix_neon_arm64.s", writeARM64)
}
