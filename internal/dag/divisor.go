package dag

import (
	"math"
	"math/bits"
)

// A Divisor takes remainders by two multiplications, exactly for every 32-bit dividend. See
// Lemire, Kaser and Kurz, "Faster remainder by direct computation".
type Divisor struct {
	reciprocal uint64
	n          uint32
}

func newDivisor(n uint32) Divisor { return Divisor{math.MaxUint64/uint64(n) + 1, n} }

// N returns the number that d divides by.
func (d Divisor) N() uint32 { return d.n }

// Reciprocal returns 2^64 / d.N(), rounded up, for the assembly's version of Mod.
func (d Divisor) Reciprocal() uint64 { return d.reciprocal }

// Mod returns x % d.N().
func (d Divisor) Mod(x uint32) uint32 {
	remainder, _ := bits.Mul64(d.reciprocal*uint64(x), uint64(d.n))
	return uint32(remainder)
}

// DeviceDivisor returns the GPU kernels' Divisor for n, as an argument of a launch.
func DeviceDivisor(n uint32) []uint32 { return []uint32{-n, uint32(1 << 32 / uint64(n))} }
