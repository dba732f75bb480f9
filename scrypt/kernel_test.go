package scrypt

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// A large N selects kernels that the conformance suite does not reach. Those kernels
// work for any N, so this test runs them with a small N.
func TestKernelsOfEveryN(t *testing.T) {
	for _, p := range []Params{{N: 2}, {N: 32}, {N: 2, Jane: true}, {N: 32, Jane: true}} {
		random := rand.NewChaCha8([32]byte{})
		work, want := make([]powhash.Work, 35), make([]powhash.Result, 35)
		for i := range work {
			work[i].Header = make([]byte, 80)
			if p.Jane && i%3 == 0 {
				work[i].Header = make([]byte, 84)
			}
			_, _ = random.Read(work[i].Header)
		}
		if err := newRefKernel(p, make([]entry, p.N)).Hash(context.Background(), engine.Batch{Work: work, Out: want}); err != nil {
			t.Fatal(err)
		}

		for _, b := range slices.Concat(p.backends(p.usable(cpu.Host)), p.backends(Params{N: maxN}.usable(cpu.Host))) {
			for _, width := range b.Widths {
				kernel := b.New(width, bytes.Repeat([]byte{0xff}, int(b.Scratch(width))))
				for n := 1; n <= width+2; n++ {
					got := make([]powhash.Result, n)
					if err := kernel.Hash(context.Background(), engine.Batch{Work: work[:n], Out: got}); err != nil {
						t.Fatalf("%+v on %s, %d wide: a batch of %d: %v", p, b.Name, width, n, err)
					}
					if !slices.Equal(got, want[:n]) {
						t.Fatalf("%+v on %s, %d wide: a batch of %d (-want +got):\n%s", p, b.Name, width, n, cmp.Diff(want[:n], got, conformance.CmpHashes))
					}
				}
			}
		}
	}
}

// A countdown is a Stop that says stop at the given call.
type countdown int

func (c *countdown) Err() error {
	*c--
	if *c == 0 {
		return context.Canceled
	}
	return nil
}

func TestKernelsStopInsideEitherLoop(t *testing.T) {
	for _, backend := range (Params{N: 4096}).spec().Backends(cpu.Host) {
		kernel := backend.New(1, make([]byte, backend.Scratch(1)))
		batch := engine.Batch{Work: []powhash.Work{{Header: make([]byte, 80)}}, Out: make([]powhash.Result, 1)}
		var never countdown
		if err := kernel.Hash(&never, batch); err != nil || -never < 8 {
			t.Errorf("%s asked whether to stop %d times: %v", backend.Name, -never, err)
		}
		for _, stop := range []countdown{2, -never} {
			if err := kernel.Hash(&stop, batch); !errors.Is(err, context.Canceled) || stop != 0 {
				t.Errorf("%s gave %v, and asked %d more times", backend.Name, err, -stop)
			}
		}
	}
}

func TestScratchRoundsUpToHugePages(t *testing.T) {
	for width, want := range map[int]int64{1: 128 << 10, 8: 1 << 20, 12: 2 << 20, 16: 2 << 20, 17: 17 << 17, 24: 4 << 20} {
		if got := Litecoin.params.scratch(width); got != want {
			t.Errorf("%d scratchpads take %d bytes, want %d", width, got, want)
		}
	}
}
