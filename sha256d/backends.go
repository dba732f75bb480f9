package sha256d

import (
	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/sha2"
)

// backends returns those that this machine can run, fastest first.
func backends() []engine.Backend {
	var list []engine.Backend
	for _, m := range methods() {
		if m.available {
			list = append(list, engine.Backend{
				Name:   m.name,
				Widths: []int{sha2.Lanes},
				New:    func(int, []byte) engine.Kernel { return newKernel(m) },
				Sum:    digester(m.single),
			})
		}
	}
	return append(list, engine.Backend{
		Name: "reference",
		New:  func(int, []byte) engine.Kernel { return refKernel{} },
		Sum:  refDigest,
	})
}

// refKernel is no Scanner, so that its search takes no shortcut.
type refKernel struct{}

func (refKernel) Hash(stop engine.Stop, b engine.Batch) error {
	for i, w := range b.Work {
		if err := stop.Err(); err != nil {
			return err
		}
		b.Out[i] = powhash.Result{Digest: refDigest(w.Header)}
	}
	return nil
}

func refDigest(header []byte) powhash.Digest { return powhash.DigestFromLE(refSum(header)) }
