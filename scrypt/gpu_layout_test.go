package scrypt

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/testing/conformance"
)

func card(units int, maxAlloc int64, gap int) *gpu.Card {
	return &gpu.Card{
		Props: driver.Props{GPU: true, PTX: 90, Warp: 32, Units: units, UnitShared: 228 << 10, MaxGroup: 1024, MaxAlloc: maxAlloc},
		Setup: engine.Setup{Config: powhash.Config{LookupGap: gap}, Spec: &engine.Spec{}},
	}
}

func TestLayoutOnAnH100(t *testing.T) {
	const units = 132
	for _, c := range []struct {
		n             int64
		asked         int
		gap, eachUnit int64
	}{
		{n: 1024, gap: 1, eachUnit: 768},
		{n: 1 << 18, gap: 8, eachUnit: 128},
		{n: 1 << 17, asked: 5, gap: 5, eachUnit: 128}, // 160 fit
		{n: 16384, gap: 1, eachUnit: 256},
		{n: 32768, gap: 2, eachUnit: 256},
		{n: 32768, asked: 1, gap: 1, eachUnit: 128},
		{n: 1 << 22, gap: 8, eachUnit: 8},
	} {
		// As CUDA sees the card, and as OpenCL does.
		for free, maxAlloc := range map[int64]int64{80300 << 20: 81000 << 20, 75900 << 20: 20250 << 20} {
			l, err := chooseLayout(card(units, maxAlloc, c.asked), c.n, free)
			if err != nil || l.gap != c.gap || l.hashes() != c.eachUnit*units {
				t.Errorf("%+v in %d bytes: got %+v, %v", c, free, l, err)
			}
		}
	}
}

// The rates are an H100's, through CUDA. The most hashes are not always the fastest.
func TestGapWidensOnlyForAGain(t *testing.T) {
	const units = 132
	for _, c := range []struct{ n, freeMiB, gap, eachUnit int64 }{
		{32768, 14000, 6, 128}, // 93.5 kH/s; 192 hashes fit at a gap of 8, and give 88.1
		{32768, 15600, 5, 128}, // 105.8; 192 fit at a gap of 7, and give 97.4
		{32768, 20900, 7, 256}, // 131.1; 128 fit at a gap of 4, and give 122.2
		{32768, 2440, 7, 30},   // 19.8; 32 fit at a gap of 8, and give 19.0
		{1024, 1180, 2, 128},   // 6.68 MH/s; 256 fit at a gap of 4, and give 5.79
		{1024, 1360, 2, 128},   // 224 fit at a gap of 3, and give 5.97
		{1024, 1550, 3, 256},   // 6.81
	} {
		l, err := chooseLayout(card(units, 81000<<20, 0), c.n, c.freeMiB<<20)
		if err != nil || l.gap != c.gap || l.hashes() != c.eachUnit*units {
			t.Errorf("%+v: got %+v, %v", c, l, err)
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, n := range []uint64{1024, 32768, 1 << 20} {
		params := Params{N: n}
		a, err := NewAlgorithm(params)
		if err != nil {
			t.Fatal(err)
		}
		conformance.LayoutCase{Algorithm: a, NewProgram: params.newProgram, Busy: func(program gpu.Program) gpu.Grid {
			p := program.(*gpuProgram)
			return gpu.Grid{Groups: int(p.groups), GroupSize: int(p.groupHashes), Shared: p.groupSize * threadShared}
		}}.Run(t)
	}
}

func TestLayoutsFit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		n, free := int64(2)<<random.IntN(31), 1024+random.Int64N(1<<(11+random.IntN(27)))
		d := card(1+random.IntN(200), 1024+free/(1+random.Int64N(12)), random.IntN(12))
		d.GPU, d.PTX = random.IntN(4) > 0, 90*random.IntN(2)

		l, err := chooseLayout(d, n, free)
		widest := int64(d.Setup.LookupGap)
		if widest == 0 {
			widest = 8
		}
		least := (n + widest - 1) / widest * 128
		if min(widest, n) == 2 {
			least += 128
		}
		if fits := least+overhead <= free && least <= d.MaxAlloc; !fits {
			if !errors.Is(err, powhash.ErrMemory) {
				t.Fatalf("N %d in %d bytes of %+v: got %v", n, free, d.Props, err)
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		groupBytes := l.groupHashes * l.scratchpadSize()
		parts := gpu.Groups(l.groups, d.MaxAlloc/groupBytes)
		used := l.groups*groupBytes + l.hashes()*overhead
		if l.hashes() < 1 || l.groupHashes > int64(groupSize(d)) || parts > maxParts || used > free || 2*l.rows()*l.groupHashes >= 1<<32 {
			t.Fatalf("N %d in %d bytes of %+v: %+v takes %d in %d parts", n, free, d.Props, l, used, parts)
		}
	}
}
