//go:build !purego

package keccak

import "github.com/powhash/powhash/internal/cpu"

func (isa ISA) permute(s *State) {
	switch {
	case isa == AVX512 && (!cpu.Host.SlowVectors || !cpu.BMI2):
		permuteAVX512(s)
	case isa != Generic && cpu.BMI2:
		// A single state is bound by latency. Scalar code with BMI2's rotations then beats AVX2, and
		// beats AVX-512 too on a core whose vector instructions are slow.
		permuteBMI(s)
	default:
		permuteGeneric(s)
	}
}

func (isa ISA) permuteLanes(s *States, n int) {
	switch {
	case isa == AVX512 && n > 4:
		permute8AVX512(s)
	case isa == AVX512:
		permute4AVX512(s)
	case isa == AVX2:
		permute4AVX2(s, 0)
		if n > 4 {
			permute4AVX2(s, 4)
		}
	default:
		permuteLanesGeneric(s, n)
	}
}

func (isa ISA) permuteLanes800(s *States800, n int) {
	switch isa {
	case AVX512:
		permute800AVX512(s)
	case AVX2:
		permute800AVX2(s)
	default:
		permuteLanesGeneric(s, n)
	}
}
