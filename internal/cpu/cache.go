package cpu

import "github.com/klauspost/cpuid/v2"

// L1 and L2 are the bytes of each data cache that a thread can count on when
// every thread of its core is busy, or zero if that is unknown.
var (
	L1 = perThread(cpuid.CPU.Cache.L1D)
	L2 = perThread(cpuid.CPU.Cache.L2)
)

func perThread(size int) int { return max(size, 0) / max(cpuid.CPU.ThreadsPerCore, 1) }
