package scrypt

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// A large N picks other kernels than the conformance suite's. They are right for
// any N, so this runs them on a small one.
func TestKernelsOfEveryN(t *testing.T) {
	for _, p := range []Params{{N: 2}, {N: 32}, {N: 2, Jane: true}, {N: 32, Jane: true}} {
		random := rand.NewChaCha8([32]byte{})
		work, want := make([]powhash.Work, 35), make([]powhash.Result, 35)
		for i := range work {
			if work[i].Header = make([]byte, 80); p.Jane && i%3 == 0 {
				work[i].Header = make([]byte, 84)
			}
			_, _ = random.Read(work[i].Header)
		}
		if err := newRefKernel(p, make([]entry, p.N)).Hash(t.Context(), engine.Batch{Work: work, Out: want}); err != nil {
			t.Fatal(err)
		}

		for _, b := range slices.Concat(p.backends(p.usable()), p.backends(Params{N: maxN}.usable())) {
			for _, width := range b.Widths {
				kernel := b.New(width, bytes.Repeat([]byte{0xff}, int(b.Scratch(width))))
				for n := 1; n <= width+2; n++ {
					got := make([]powhash.Result, n)
					if err := kernel.Hash(t.Context(), engine.Batch{Work: work[:n], Out: got}); err != nil || !slices.Equal(got, want[:n]) {
						t.Fatalf("%+v on %s, %d wide: a batch of %d is wrong, or %v", p, b.Name, width, n, err)
					}
				}
			}
		}
	}
}

func TestPresetsComeBack(t *testing.T) {
	for _, preset := range []*Algorithm{Litecoin, Vertcoin, Verium, YACoin} {
		if a, err := NewAlgorithm(preset.Params()); a != preset || err != nil {
			t.Errorf("%s: %v", preset.Name(), err)
		}
	}
}
