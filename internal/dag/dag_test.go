package dag

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/testing/conformance"
)

func TestPrimeUpTo(t *testing.T) {
	for _, n := range []uint32{3, 4, 9, 25, 26, 120, 121, 126, 46337 * 46337, 1 << 31} {
		want := int64(n)
		for !big.NewInt(want).ProbablyPrime(0) {
			want--
		}
		if got := primeUpTo(n); int64(got) != want {
			t.Errorf("primeUpTo(%d) = %d, want %d", n, got, want)
		}
	}
}

func TestDivisor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		n := max(random.Uint32()>>random.UintN(32), 2)
		top := math.MaxUint32 / n * n
		for _, x := range []uint32{0, n - 1, n, top - 1, top, math.MaxUint32, random.Uint32()} {
			if got := newDivisor(n).Mod(x); got != x%n {
				t.Fatalf("%d mod %d = %d", x, n, got)
			}
		}
	}
}

func TestAround(t *testing.T) {
	for _, c := range []struct{ height, length, want uint64 }{
		{0, 1, 0}, {0, 7500, 7499}, {7499, 7500, 7499}, {7500, 7500, 14999},
		{math.MaxUint64 - 1, 7500, math.MaxUint64}, {5, math.MaxUint64, math.MaxUint64 - 1},
	} {
		if first, got := Around(c.height, c.length); got != c.want || first%c.length != 0 || c.height-first >= c.length {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

// The families' suites cannot check the builders: their reference backend shares
// the process's light cache, whichever backend built it.
func TestBuildersAgreeWithTheReference(t *testing.T) {
	const first = math.MaxUint32 - MaxItems - 2 // up to the last item there is
	build := func(t *testing.T, backend string, rows uint32) []Row {
		b, cache := newBuilder(backend), &lightCache{rows: make([]Row, rows), count: newDivisor(rows)}
		var progress epoch.Progress
		err := b.fillCache(context.Background(), cache.rows, [32]byte{1, 31: 2}, &progress)
		items := make([]Row, MaxItems+3)
		err = errors.Join(err, b.Items(context.Background(), &Epoch{spec: &Spec{Parents: 16}, cache: cache}, first, items))
		if err != nil || progress.Done.Load() != cachePasses*uint64(rows) {
			t.Fatalf("%s counted %d rows of %d: %v", backend, progress.Done.Load(), rows, err)
		}
		return append(cache.rows, items...)
	}
	for _, isa := range isas {
		t.Run(isa.Name, func(t *testing.T) {
			if isa.Name == "avx512" && !cpu.AVX512 || isa.Name == "avx2" && !cpu.AVX2 {
				conformance.Skip(t, isa.Name, "this machine lacks it")
			}
			for _, rows := range []uint32{3, 257} {
				got, want := build(t, isa.Name, rows), build(t, engine.Reference, rows)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("a cache of %d rows, and then its items (-want +got), cut if long:\n%.2000s", rows, diff)
				}
			}
		})
	}
}
