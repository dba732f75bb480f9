//go:build !purego

package yescrypt

import "github.com/powhash/powhash/internal/cpu"

// fastBackends returns every fast backend of this architecture, fastest first.
func fastBackends(core cpu.Core) []fastBackend {
	// A single hash is bound by the latency of its S-box lookups. The ScalarIndex
	// kernels shorten it: they compute the offsets in integer registers, which costs
	// more instructions but saves a move out of a vector in every round.
	//
	// Version 0.5 gains from that only where vector instructions are slow. Version 1.0
	// waits on the L2 cache, so it gains unless the extra instructions take ports
	// from the vector ones.
	single05 := blockMix05x1AVX512
	single10, single10SSE2 := blockMix10x1ScalarIndexAVX512, blockMix10x1ScalarIndexSSE2
	if core.SlowVectors {
		single05 = blockMix05x1ScalarIndexAVX512
	}
	if core.SharedPorts {
		single10, single10SSE2 = blockMix10x1AVX512, blockMix10x1SSE2
	}
	// A third hash of version 1.0 hides more of the wait for L2 on Zen 5, which can keep more cache
	// misses outstanding. A third gains nothing on a Xeon and costs Zen 3 a tenth, and a fourth
	// slows both. Version 0.5 gains nothing from a third.
	var third10 []blockMixFunc
	if core.ManyMisses {
		third10 = []blockMixFunc{blockMix10x3SSE2}
	}
	return []fastBackend{
		{
			name: "avx512", available: cpu.AVX512, blockMixSalsa: blockMixSalsaAVX512,
			blockMix05: []blockMixFunc{single05, blockMix05x2AVX512},
			blockMix10: append([]blockMixFunc{single10, blockMix10x2AVX512}, third10...),
		},
		{
			name: "sse2", available: true, blockMixSalsa: blockMixSalsaSSE2,
			blockMix05: []blockMixFunc{blockMix05x1SSE2, blockMix05x2SSE2},
			blockMix10: append([]blockMixFunc{single10SSE2, blockMix10x2SSE2}, third10...),
		},
		generic,
	}
}
