//go:build !purego

package scrypt

import (
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/keccak"
	"github.com/powhash/powhash/internal/sha2"
)

// fastBackends returns every fast backend of this architecture, fastest first.
func fastBackends(core cpu.Core) []fastBackend {
	pair := romixImpl{salsa: salsaAVX2x2, chacha: chachaAVX2x2, ways: 2, perVector: 2, words: 4}
	narrowSHA2 := sha2.AVX2
	if cpu.SHANI {
		narrowSHA2 = sha2.SHANI // quicker than AVX2, especially when the width is not a multiple of 8
	}
	return []fastBackend{{
		name: "avx512", available: cpu.AVX512, sha2: sha2.AVX512, keccak: keccak.AVX512,
		widths: []int{32, 16, 8, 4, 2, 1},
		impls: []romixImpl{
			{salsa: salsaAVX512x32, chacha: chachaAVX512x32, ways: 32, perVector: 16, words: 1, needsCache: true},
			{salsa: salsaAVX512x16, chacha: chachaAVX512x16, ways: 16, perVector: 16, words: 1, needsCache: !core.ManyMisses},
			{salsa: salsaAVX512x8, chacha: chachaAVX512x8, ways: 8, perVector: 4, words: 4},
			{salsa: salsaAVX512x4, chacha: chachaAVX512x4, ways: 4, perVector: 4, words: 4},
			pair,
			singleImpl(core, salsaAVX512x1, chachaAVX512x1),
		},
	}, {
		// Tried, no faster: reordered rounds, fused loads, and eight sliced lanes, which lose 5%
		// on Zen 3 to their transposes.
		name: "avx2", available: cpu.AVX2, sha2: narrowSHA2, keccak: keccak.AVX2,
		widths: []int{12, 6, 4, 2, 1},
		impls: []romixImpl{
			{salsa: salsaAVX2x12, chacha: chachaAVX2x12, ways: 12, perVector: 2, words: 4, needsCache: true},
			{salsa: salsaAVX2x6, chacha: chachaAVX2x6, ways: 6, perVector: 2, words: 4},
			pair,
			singleImpl(core, salsaAVX2x1, chachaAVX2x1),
		},
	}, generic}
}

// singleImpl returns the ROMix for one hash. That is bound by latency, so it runs in
// integer registers on a core whose vector instructions are slow.
func singleImpl(core cpu.Core, salsa, chacha func(*pass)) romixImpl {
	if core.SlowVectors {
		return romixImpl{salsa: salsaScalar, chacha: chachaScalar, ways: 1, perVector: 1, words: entryWords}
	}
	return romixImpl{salsa: salsa, chacha: chacha, ways: 1, perVector: 1, words: 4}
}
