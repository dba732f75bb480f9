package ethash

import (
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
)

// A fastBackend is a backend other than the reference.
type fastBackend struct {
	isa       *dag.ISA
	available bool
	mixPages  func(c *chains, n int, d *dataset, from, to int) // as mixPagesGeneric
}

// backends returns the backends that this machine can run, fastest first.
func backends(cpu.Core) (list []engine.Backend) {
	for _, b := range fastBackends {
		if b.available {
			list = append(list, engine.Backend{
				Name:   b.isa.Name,
				Widths: []int{width},
				New:    func(int, []byte) engine.Kernel { return newKernel(b) },
			})
		}
	}
	return append(list, engine.Backend{
		Name: engine.Reference,
		New:  func(int, []byte) engine.Kernel { return refKernel{dag.NewReferenceMixer()} },
	})
}
