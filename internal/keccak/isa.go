package keccak

import "github.com/powhash/powhash/internal/cpu"

// An ISA is an instruction set to permute with. Its methods use that set and no
// later one, so the caller must know that it is [ISA.Available].
type ISA uint8

// The instruction sets. The zero ISA is portable Go.
const (
	Generic ISA = iota
	AVX2
	AVX512
)

var isas = [...]struct {
	name      string
	width     int
	available bool
}{
	Generic: {"generic", 1, true},
	AVX2:    {"avx2", 4, cpu.AVX2},
	AVX512:  {"avx512", 8, cpu.AVX512},
}

func (isa ISA) String() string { return isas[isa].name }

// Available reports whether this machine and this build can run isa.
func (isa ISA) Available() bool { return isas[isa].available }

// Width returns how many lanes [ISA.PermuteLanes] advances for the price of one.
func (isa ISA) Width() int { return isas[isa].width }

// Permute applies Keccak-f[1600] to s.
func (isa ISA) Permute(s *State) { isa.permute(s) }

// PermuteLanes permutes the first n lanes of s, at most [Lanes]. It may permute
// more, up to the next multiple of [ISA.Width].
func (isa ISA) PermuteLanes(s *States, n int) {
	if n > Lanes {
		panic("keccak: too many lanes")
	}
	for lane := 0; lane < n; lane += isa.Width() {
		isa.permuteLanes(s, lane, n-lane)
	}
}
