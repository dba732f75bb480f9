// Package cpu says which of the assembly kernels this machine can run.
//
// Each flag covers everything that kernels of that name may use, including the
// operating system's support for the registers. All are false in a purego build.
package cpu

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

const (
	amd64 = assembly && runtime.GOARCH == "amd64"
	arm64 = assembly && runtime.GOARCH == "arm64"
)

var (
	// AVX2 is AVX, AVX2 and BMI1.
	AVX2 = amd64 && cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.BMI1)

	// AVX512 is AVX2 and the F, BW, DQ and VL parts of AVX-512.
	AVX512 = AVX2 && cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL)

	// AVX512CD is AVX512 and the CD part, which counts leading zeros.
	AVX512CD = AVX512 && cpuid.CPU.Supports(cpuid.AVX512CD)

	// BMI2 is BMI1 and BMI2.
	BMI2 = amd64 && cpuid.CPU.Supports(cpuid.BMI1, cpuid.BMI2)

	// SHANI is the x86 SHA extensions and SSE up to 4.1. It does not imply AVX.
	SHANI = amd64 && cpuid.CPU.Supports(cpuid.SHA, cpuid.SSSE3, cpuid.SSE4)

	// SHA2 is the SHA-256 instructions of arm64.
	SHA2 = arm64 && hasSHA2()

	// AMD is set on an amd64 CPU made by AMD.
	AMD = amd64 && cpuid.CPU.VendorID == cpuid.AMD
)
