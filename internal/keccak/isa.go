package keccak

// An ISA is an instruction set to permute with. Its methods do not check for that set, so the
// caller must know from package cpu that the machine has it. They use no later set.
type ISA uint8

// The instruction sets. The zero ISA is portable Go.
const (
	Generic ISA = iota
	AVX2
	AVX512
)

// None of these is inlined: a stack check lets the goroutine yield, and a generic
// call inlined into another package would move the state to the heap.

// Permute applies Keccak-f[1600] to s.
//
//go:noinline
func (isa ISA) Permute(s *State) { isa.permute(s) }

// PermuteLanes applies Keccak-f[1600] to the first n lanes of s, at most [Lanes].
// It may permute the others too.
//
//go:noinline
func (isa ISA) PermuteLanes(s *States, n int) { isa.permuteLanes(s, n) }

// Permute800 applies Keccak-f[800] to s, in portable Go.
//
//go:noinline
func Permute800(s *State800) { permuteGeneric(s) }

// PermuteLanes800 is [ISA.PermuteLanes] for Keccak-f[800].
//
//go:noinline
func (isa ISA) PermuteLanes800(s *States800, n int) { isa.permuteLanes800(s, n) }
