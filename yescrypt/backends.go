package yescrypt

import (
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
)

// A fastBackend is a backend other than the reference: the BlockMix kernels of one
// instruction set.
type fastBackend struct {
	name      string
	available bool

	// blockMixSalsa is the step that fills the S-boxes: scrypt's BlockMix, on
	// blocks of two sub-blocks.
	blockMixSalsa func(st *state, salsaRounds int)

	// The kernels of each version: for one hash, and perhaps for two and for three.
	blockMix05, blockMix10 []blockMixFunc
}

// A blockMixFunc sets st.out to BlockMix(st.in ^ st.vj), with pwxform, on blocks of
// size bytes. If writeBack is set, it also sets st.vj to st.in ^ st.vj.
//
// A kernel for more hashes does the same for the states that follow st in memory.
// It uses st's s0, s1, s2 and w for all, since each hash's S-boxes are at a
// constant distance from the first's.
type blockMixFunc func(st *state, size int, writeBack bool)

func (b *fastBackend) blockMixes(v Version) []blockMixFunc {
	if v == Version05 {
		return b.blockMix05
	}
	return b.blockMix10
}

// backends returns the backends that this machine can run, fastest first.
func (p Params) backends(core cpu.Core) []engine.Backend {
	var list []engine.Backend
	for _, b := range fastBackends(core) {
		if !b.available {
			continue
		}
		list = append(list, engine.Backend{
			Name:    b.name,
			Widths:  p.Version.widths(len(b.blockMixes(p.Version)), cpu.L1, cpu.L2),
			Scratch: p.scratch,
			New:     func(width int, scratch []byte) engine.Kernel { return newKernel(p, b, width, scratch) },
		})
	}
	return append(list, p.refBackend())
}

// widths returns each number of hashes in flight, from `most` down to 1, whose S-boxes fit the
// cache that the version is designed for: L1 for 0.5, and L2 for 1.0. A size of zero is
// unknown, and is taken to be enough.
func (v Version) widths(most, l1, l2 int) (widths []int) {
	cache := l1
	if v == Version10 {
		cache = l2
	}
	for width := most; width > 1; width-- {
		if cache == 0 || cache >= width*v.sboxesBytes() {
			widths = append(widths, width)
		}
	}
	return append(widths, 1)
}
