//go:build !purego

package keccak

import "github.com/klauspost/cpuid/v2"

// Four lanes of AVX2 do nothing for one state, but the scalar instructions that
// came with them do.
var hasBMI = cpuid.CPU.Supports(cpuid.BMI1, cpuid.BMI2)

// The stack check of permute lets the goroutine yield.
//
//go:noinline
func (isa ISA) permute(s *State) {
	switch {
	case isa == AVX512:
		permuteAVX512(s)
	case isa == AVX2 && hasBMI:
		permuteBMI(s)
	default:
		permuteGeneric(s)
	}
}

// permuteLanes advances isa.Width() lanes from the given one on, or at least n.
func (isa ISA) permuteLanes(s *States, lane, n int) {
	switch {
	case isa == AVX512 && n > 4:
		permute8AVX512(s, lane)
	case isa == AVX512:
		permute4AVX512(s, lane)
	case isa == AVX2:
		permute4AVX2(s, lane)
	default:
		permuteLaneGeneric(s, lane)
	}
}

//go:noescape
func permuteAVX512(s *State)

//go:noescape
func permuteBMI(s *State)

//go:noescape
func permute8AVX512(s *States, lane int)

//go:noescape
func permute4AVX512(s *States, lane int)

//go:noescape
func permute4AVX2(s *States, lane int)
