package progpow

import (
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/keccak"
)

const referenceName = "reference"

// A method is the inner loops of a fast backend. generic.go shows what each does.
type method struct {
	name      string
	available bool
	keccak    keccak.ISA

	mixParents func(c *chains, n int, cache *lightCache, from, to int)
	fill       func(regs *registers, n int, z, w uint32)
	fold       func(regs *registers, n int)

	// runOne takes one hash through steps, of which there is at least one.
	// runTeam, if not nil, takes a team.
	runOne, runTeam func(regs []registers, entries []*entry, steps []step, t *table, r int)
}

// backends returns those that this machine can run, fastest first.
func (v *variant) backends() (list []engine.Backend) {
	for _, m := range methods {
		if m.available {
			list = append(list, engine.Backend{
				Name:   m.name,
				Widths: []int{width},
				New:    func(int, []byte) engine.Kernel { return newKernel(v, m) },
			})
		}
	}
	return append(list, engine.Backend{
		Name: referenceName,
		New:  func(int, []byte) engine.Kernel { return newRefKernel(v) },
	})
}

func (v *variant) newBuilder(backend string) builder {
	for _, m := range methods {
		if m.name == backend {
			return newKernel(v, m)
		}
	}
	return newRefKernel(v)
}
