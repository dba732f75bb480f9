//go:build !purego

package progpow

import (
	"github.com/klauspost/cpuid/v2"

	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/keccak"
)

// methods is every fast backend of this architecture, fastest first.
var methods = []*method{
	{
		name: "avx512", available: cpu.AVX512 && cpuid.CPU.Supports(cpuid.AVX512CD), keccak: keccak.AVX512,
		mixParents: mixParentsAVX512, fill: fillAVX512, fold: foldAVX512,
		runOne: runOneAVX512, runTeam: runTeamAVX512,
	},
	{
		name: "avx2", available: cpu.AVX2, keccak: keccak.AVX2,
		mixParents: mixParentsAVX2, fill: fillAVX2, fold: foldAVX2,
		runOne: runOneAVX2, runTeam: runTeamAVX2,
	},
	generic,
}

//go:noescape
func prefetchRow(p *row)

//go:noescape
func prefetchEntry(p *entry)

//go:noescape
func mixParentsAVX512(c *chains, n int, cache *lightCache, from, to int)

//go:noescape
func fillAVX512(regs *registers, n int, z, w uint32)

//go:noescape
func foldAVX512(regs *registers, n int)

//go:noescape
func runOneAVX512(regs []registers, entries []*entry, steps []step, t *table, r int)

//go:noescape
func runTeamAVX512(regs []registers, entries []*entry, steps []step, t *table, r int)

//go:noescape
func mixParentsAVX2(c *chains, n int, cache *lightCache, from, to int)

//go:noescape
func fillAVX2(regs *registers, n int, z, w uint32)

//go:noescape
func foldAVX2(regs *registers, n int)

//go:noescape
func runOneAVX2(regs []registers, entries []*entry, steps []step, t *table, r int)

//go:noescape
func runTeamAVX2(regs []registers, entries []*entry, steps []step, t *table, r int)
