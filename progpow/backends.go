package progpow

import (
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
)

// A fastBackend is a backend other than the reference. generic.go shows what each of
// its inner loops does.
type fastBackend struct {
	isa       *dag.ISA
	available bool

	fill func(regs *registers, n int, z, w uint32)
	fold func(regs *registers, n int)

	// runOne takes one hash through steps, of which there is at least one.
	// runQuad, if not nil, takes four hashes through the same steps.
	runOne, runQuad func(regs []registers, entries []*entry, steps []step, t *table, r int)
}

// backends returns the backends that this machine can run, fastest first.
func (v *variant) backends(cpu.Core) (list []engine.Backend) {
	for _, b := range fastBackends {
		if b.available {
			list = append(list, engine.Backend{
				Name:   b.isa.Name,
				Widths: []int{width},
				New:    func(int, []byte) engine.Kernel { return newKernel(v, b) },
			})
		}
	}
	return append(list, engine.Backend{
		Name: engine.Reference,
		New:  func(int, []byte) engine.Kernel { return newRefKernel(v) },
	})
}
