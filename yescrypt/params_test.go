package yescrypt_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/conformance"
	"github.com/powhash/powhash/internal/driver/drivertest"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
	"github.com/powhash/powhash/yescrypt"
)

func algorithm(t *testing.T, p yescrypt.Params) *yescrypt.Algorithm {
	t.Helper()
	a, err := yescrypt.NewAlgorithm(p)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// The digests are from Openwall's yespower-ref.c, for a header whose byte i is 3i.
// The lengths of Pers lie on each side of where SHA-256 needs another block.
func TestOtherParams(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	var vectors []conformance.Vector
	for _, c := range []struct {
		params yescrypt.Params
		size   int
		digest string
	}{
		{yescrypt.Params{Version: yescrypt.Version05, N: 1024, R: 9, Pers: x(55)}, 80, "08e3f498d0dd1ae5fb6ab08577db4cdc410e5b1f40d570c3ddbf2692799270b1"},
		{yescrypt.Params{Version: yescrypt.Version05, N: 1024, R: 31, Pers: x(56)}, 80, "d956f1688b80cbb5cc62773aabe3e38d6e3ec4727a6c41e367c12d5163678186"},
		{yescrypt.Params{Version: yescrypt.Version05, N: 8192, R: 8, Pers: x(512), Sapling: true}, 112, "5e26737eeed3e0e9151c923c45d83576d459649d1e9fcc7aea9e4823a632475c"},
		{yescrypt.Params{Version: yescrypt.Version10, N: 1024, R: 9, Pers: x(51)}, 80, "0f1406e41ff9d07358b9bc03a989c88404e1ed12c36206bcdeb2623bb0f0ad09"},
		{yescrypt.Params{Version: yescrypt.Version10, N: 1024, R: 31, Pers: x(52)}, 80, "46376fb8a4bf849942ecd97f8756749557930198350b826999bdea4e8decdb08"},
		{yescrypt.Params{Version: yescrypt.Version10, N: 1024, R: 8, Pers: x(512)}, 80, "997d3d1d2e340915dedc9eb33827575a72323c2468c573c59cbaf89cb2e39625"},
		{yescrypt.Params{Version: yescrypt.Version10, N: 1024, R: 10, PersIsHeader: true, Sapling: true}, 112, "2ad7588ec9df8c946c9fe517dd0030f08649a3a6b970d3cdec4766e109210c94"},
	} {
		vectors = append(vectors, counting(t, c.params, c.size, c.digest))
	}
	runVectors(t, vectors)
}

// counting returns the vector of a header whose byte i is 3i.
func counting(t *testing.T, p yescrypt.Params, size int, digest string) conformance.Vector {
	v := conformance.Vector{Algorithm: algorithm(t, p)}
	for i := range size {
		v.Header = append(v.Header, byte(3*i))
	}
	if err := v.Digest.UnmarshalText([]byte(digest)); err != nil {
		t.Fatal(err)
	}
	return v
}

// The largest table passes 2 GiB, where a signed 32-bit offset would overflow.
func TestLargest(t *testing.T) {
	if testing.Short() || math.MaxInt == math.MaxInt32 {
		t.Skip("it takes seconds, and 2 GiB")
	}
	v := counting(t, yescrypt.Params{Version: yescrypt.Version10, N: 524288, R: 32}, 80,
		"097efe11bb12bd675407c1725d6f0606b3c42929ec7616f9ad1456c1761b64ae")
	h := conformance.Open(t, v.Algorithm, powhash.Config{Threads: 1, MaxMemory: 3 << 30})

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := h.Hash(ctx, v.Work); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a deadline inside a hash gave %v", err)
	}
	if got, err := h.Hash(t.Context(), v.Work); err != nil || got != v.Result {
		t.Errorf("got %v, %v; want %v", got.Digest, err, v.Digest)
	}
}

func TestBadParams(t *testing.T) {
	type params = yescrypt.Params
	for _, c := range []struct {
		spoil func(*params)
		want  string
	}{
		{func(p *params) { p.Version = 0 }, "version is 0"},
		{func(p *params) { p.Version = 11 }, "version is 11"},
		{func(p *params) { p.N = 0 }, "N is 0"},
		{func(p *params) { p.N = 512 }, "N is 512"},
		{func(p *params) { p.N = 3072 }, "N is 3072"},
		{func(p *params) { p.N = 1 << 20 }, "N is 1048576"},
		{func(p *params) { p.N = math.MinInt }, "N is -"},
		{func(p *params) { p.R = 7 }, "R is 7"},
		{func(p *params) { p.R = 33 }, "R is 33"},
		{func(p *params) { p.Pers = strings.Repeat("x", 513) }, "513 bytes"},
		{func(p *params) { p.PersIsHeader = true }, "not both"},
		{func(p *params) { p.Pers = "" }, "needs Pers or PersIsHeader"},
	} {
		p := yescrypt.YescryptR8.Params()
		c.spoil(&p)
		if a, err := yescrypt.NewAlgorithm(p); a != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want an error with %q", p, err, c.want)
		}
	}
}

func TestMaxMemory(t *testing.T) {
	const oneHash = 8<<20 + 101<<10 // the table, the S-boxes and the state
	for _, backend := range yescrypt.Yespower.Backends() {
		c := powhash.Config{Backend: backend, MaxMemory: 8 << 20}
		if _, err := yescrypt.Yespower.New(t.Context(), c); !errors.Is(err, powhash.ErrMemory) {
			t.Errorf("%s with no room for S-boxes: %v", backend, err)
		}
		c.MaxMemory = oneHash
		if threads := conformance.Open(t, yescrypt.Yespower, c).Info().Threads; threads != 1 {
			t.Errorf("%s has %d threads in the room for one", backend, threads)
		}
	}
}

func TestSmallDevice(t *testing.T) {
	skipIfShort(t)
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		const reserve = 32 << 20 // that no program is given
		for _, spy := range []*drivertest.Spy{{MaxAlloc: 2 << 20}, {Memory: reserve + 2<<20}} {
			spy.Before = func(step string) error {
				if step == "alloc" {
					t.Error("it allocated before it refused")
				}
				return nil
			}
			if _, err := yescrypt.Yescrypt.New(t.Context(), powhash.Config{Device: spy.On(d)}); !errors.Is(err, powhash.ErrMemory) {
				t.Errorf("no room for one table: %v", err)
			}
		}

		job := powhash.Job{Work: powhash.Work{Header: make([]byte, 80)}, Target: conformance.Easiest, Count: 3}
		want := conformance.Solve(t, conformance.Open(t, yescrypt.Yescrypt, powhash.Config{}), job)
		for _, spy := range []*drivertest.Spy{{MaxAlloc: 3 << 20}, {Memory: reserve + 3<<20}} {
			if got := conformance.Solve(t, conformance.Open(t, yescrypt.Yescrypt, powhash.Config{Device: spy.On(d)}), job); !reflect.DeepEqual(got, want) {
				t.Errorf("with room for one table: %v, want %v", got, want)
			}
		}
	})
}

// A tally is a Stop that counts how often it is asked.
type tally int

func (n *tally) Err() error { *n++; return nil }

func TestEveryLoopLooksAtStop(t *testing.T) {
	const steps = 768 + 2048 + 684 // of the fill and the two loops
	for _, backend := range engine.SpecOf(yescrypt.Yespower).Backends {
		var looks tally
		scratch, err := mem.Map(backend.Scratch(1))
		if err != nil {
			t.Fatal(err)
		}
		err = backend.New(1, scratch.Bytes).Hash(&looks, engine.Batch{Work: []powhash.Work{{Header: make([]byte, 80)}}, Out: make([]powhash.Result, 1)})
		scratch.Free()
		if err != nil || looks < steps/32 {
			t.Errorf("%s looked %d times in %d steps: %v", backend.Name, looks, steps, err)
		}
	}
}

func TestNames(t *testing.T) {
	presets := powhash.Algorithms()
	if len(presets) != 19 {
		t.Errorf("%d presets, want 19", len(presets))
	}
	for _, preset := range presets {
		found, err := powhash.Lookup(strings.ToUpper(preset.Name()))
		if again := algorithm(t, preset.(*yescrypt.Algorithm).Params()); err != nil || found != preset || again != preset {
			t.Errorf("%s: Lookup and NewAlgorithm do not both give it: %v", preset.Name(), err)
		}
		if got, want := preset.Diff1().String(), "0000ffff"+strings.Repeat("0", 56); got != want {
			t.Errorf("%s: difficulty 1 is %s, want %s", preset.Name(), got, want)
		}
		share := powhash.Share{Work: powhash.Work{Header: make([]byte, 112)}}
		if malformed := preset.Screen(share) == powhash.Malformed; malformed == (preset == yescrypt.YescryptR8G) {
			t.Errorf("%s screens 112 bytes as %v", preset.Name(), preset.Screen(share))
		}
	}

	p := yescrypt.YespowerARWN.Params()
	p.Pers = "arwn"
	if found, err := powhash.Lookup(algorithm(t, p).Name()); err == nil {
		t.Errorf("another function's name gave %s", found.Name())
	}
}
