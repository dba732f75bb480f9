package progpow

import (
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
)

func TestPresets(t *testing.T) {
	for _, a := range presets {
		if found, err := powhash.Lookup(strings.ToUpper(a.Name())); found != a {
			t.Errorf("Lookup(%q) = %v, %v", a.Name(), found, err)
		}
		if made, err := NewAlgorithm(a.Params()); made != a {
			t.Errorf("NewAlgorithm with the parameters of %s: %v", a.Name(), err)
		}
		want := "00000000ff00" + strings.Repeat("0", 52)
		switch a {
		case FiroPoW:
			want = "00000000ffff" + strings.Repeat("0", 52)
		case ProgPoWZ:
			want = strings.Repeat("f", 64)
		}
		if got := a.Diff1().String(); got != want {
			t.Errorf("%s has the difficulty-1 target %s", a.Name(), got)
		}
	}
}

func TestOtherParamsHaveNoName(t *testing.T) {
	p := KawPow.Params()
	p.Period++
	a, err := NewAlgorithm(p)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(p, a.Params()); diff != "" {
		t.Fatalf("Params (-want +got):\n%s", diff)
	}
	if found, err := powhash.Lookup(a.Name()); err == nil {
		t.Errorf("Lookup(%q) gave %s", a.Name(), found.Name())
	}
}

func TestNamesOfOtherParams(t *testing.T) {
	// The first release printed this, and had neither Rounds nor MathOffset.
	const released = "progpow{Period:7 EpochLength:7500 Parents:512 DatasetSize:1073741824 Registers:16 CacheLoads:6 MathSteps:9 " +
		"Sealing:4 Text:MEOWCOINMEOWPOW FreezeFrom:300 FrozenEpoch:200 ScaleFrom:110 Scale:4}"
	unclosed := strings.TrimSuffix(released, "}")
	p := MeowPow.Params()
	p.Period, p.FreezeFrom, p.FrozenEpoch = 7, 300, 200
	for _, c := range []struct {
		rounds, mathOffset int
		want               string
	}{
		{0, 0, released},
		{64, 0, released},
		{1, 0, unclosed + " Rounds:1}"},
		{0, 1, unclosed + " MathOffset:1}"},
		{256, 10, unclosed + " Rounds:256 MathOffset:10}"},
	} {
		p.Rounds, p.MathOffset = c.rounds, c.mathOffset
		a, err := NewAlgorithm(p)
		if err != nil {
			t.Fatal(err)
		}
		if a.Name() != c.want {
			t.Errorf("got %s, want %s", a.Name(), c.want)
		}
	}
}

func TestUsualRoundsGiveThePreset(t *testing.T) {
	p := KawPow.Params()
	p.Rounds = 64
	if a, err := NewAlgorithm(p); a != KawPow {
		t.Errorf("it is not KawPow: %v", err)
	}
}

func TestZeroAlgorithm(t *testing.T) {
	var a Algorithm
	if _, err := a.EpochSeed(5); !errors.Is(err, powhash.ErrHeight) || a.Params() != (Params{}) {
		t.Errorf("it has the parameters %+v, and its seed gave %v", a.Params(), err)
	}
}

func TestClaimedDigestRefuses(t *testing.T) {
	for a, w := range map[*Algorithm]powhash.Work{{}: NewWork([32]byte{}, 0, 0), KawPow: {Header: make([]byte, 39)}} {
		if digest, err := a.ClaimedDigest(w, [32]byte{}); err == nil || a.Diff1().MetBy(digest) {
			t.Errorf("got %v, %v", digest, err)
		}
	}
	if _, err := KawPow.ClaimedDigest(NewWork([32]byte{}, 0, math.MaxUint64), [32]byte{}); err != nil {
		t.Errorf("it needs no epoch, but gave %v", err)
	}
}

func TestBadParams(t *testing.T) {
	for field, changes := range map[string][]func(*Params){
		"Period":      {func(p *Params) { p.Period = 0 }},
		"EpochLength": {func(p *Params) { p.EpochLength = 0 }},
		"Parents":     {func(p *Params) { p.Parents = 0 }, func(p *Params) { p.Parents = 100 }, func(p *Params) { p.Parents = 4112 }},
		"DatasetSize": {func(p *Params) { p.DatasetSize = -128 }, func(p *Params) { p.DatasetSize += 64 }, func(p *Params) { p.DatasetSize = 1 << 39 }},
		"Registers":   {func(p *Params) { p.Registers = 1 }, func(p *Params) { p.Registers = 33 }},
		"CacheLoads":  {func(p *Params) { p.CacheLoads = -1 }, func(p *Params) { p.CacheLoads = 65 }},
		"MathSteps":   {func(p *Params) { p.MathSteps = -1 }, func(p *Params) { p.MathSteps = 65 }},
		"Sealing":     {func(p *Params) { p.Sealing = 0 }, func(p *Params) { p.Sealing = 5 }},
		"Text":        {func(p *Params) { p.Text += "!" }, func(p *Params) { p.Sealing = SealZero }},
		"FrozenEpoch": {func(p *Params) { p.FrozenEpoch = 1 }, func(p *Params) { p.FreezeFrom, p.FrozenEpoch = 7, 7 }},
		"Scale":       {func(p *Params) { p.Scale = 1025 }, func(p *Params) { p.ScaleFrom = 1 }},
		"Rounds":      {func(p *Params) { p.Rounds = -1 }, func(p *Params) { p.Rounds = 257 }},
		"MathOffset":  {func(p *Params) { p.MathOffset = -1 }, func(p *Params) { p.MathOffset = 11 }},
	} {
		for _, change := range changes {
			p := KawPow.Params()
			change(&p)
			if _, err := NewAlgorithm(p); err == nil || !strings.Contains(err.Error(), field) {
				t.Errorf("%+v: %v, want an error about %s", p, err, field)
			}
		}
	}
}

func TestEpochs(t *testing.T) {
	for _, c := range []struct {
		a                   *Algorithm
		number, first, last uint64
		rows, pages         int64
	}{
		{KawPow, 0, 0, 7499, 262139, 8388593},
		{KawPow, 600, 4_500_000, 4_507_499, 1490941, 47710207},
		{MeowPow, 150, 150 * 7500, 151*7500 - 1, 1490941, 47710207},
	} {
		want := powhash.Epoch{Number: c.number, First: c.first, Last: c.last, CacheSize: 64 * c.rows, DatasetSize: 128 * c.pages}
		for _, height := range []uint64{c.first, c.last} {
			got, err := c.a.Epoch(height)
			if err != nil {
				t.Errorf("%s: Epoch(%d): %v", c.a.Name(), height, err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: Epoch(%d) (-want +got):\n%s", c.a.Name(), height, diff)
			}
			if _, entries := c.a.variant.dag.Counts(c.number); int64(entries) != c.pages/2 {
				t.Errorf("%s at %d: %d entries, want %d", c.a.Name(), height, entries, c.pages/2)
			}
		}
	}
	want, _ := FiroPoW.Epoch(650 * 1300)
	want.First, want.Last = 1_205_100, math.MaxUint64
	frozen, err := FiroPoW.Epoch(2_000_000)
	if err != nil || frozen.Number != 650 {
		t.Errorf("the frozen epoch is %d, %v; want 650", frozen.Number, err)
	}
	if diff := cmp.Diff(want, frozen); diff != "" {
		t.Errorf("the frozen epoch (-want +got):\n%s", diff)
	}
	for _, a := range []*Algorithm{KawPow, {}} {
		if _, err := a.Epoch(math.MaxUint64); !errors.Is(err, powhash.ErrHeight) {
			t.Errorf("the last height of %q: %v", a.Name(), err)
		}
	}
}

func TestEpochSeed(t *testing.T) {
	seed := func(a *Algorithm, height uint64) string {
		s, err := a.EpochSeed(height)
		if err != nil {
			t.Fatal(err)
		}
		return hex.EncodeToString(s[:])
	}
	// The seed of epoch 1 is the well-known Keccak-256 of 32 zero bytes.
	const zero, later = "0000000000000000000000000000000000000000000000000000000000000000", "290decd9548b62a8d60345a988386fc84ba6bc95484008f6362f93160ef3e563"
	for _, c := range []struct{ got, want string }{
		{seed(KawPow, 7499), zero},
		{seed(KawPow, 7500), later},
		{seed(MeowPow, 171*7500), seed(KawPow, 171*7500)},
		{seed(FiroPoW, 1_205_099), seed(KawPow, 926*7500)},
		{seed(FiroPoW, 1_205_100), seed(KawPow, 650*7500)},
		{seed(FiroPoW, math.MaxUint64), seed(KawPow, 650*7500)},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
	if _, err := KawPow.EpochSeed(math.MaxUint64); !errors.Is(err, powhash.ErrHeight) {
		t.Errorf("the last height: %v", err)
	}
}

func TestEpochsOfARange(t *testing.T) {
	v := newVariant(FiroPoW.Params(), FiroPoW.variant.dag.Sizes)
	v.EpochLength, v.FreezeFrom, v.FrozenEpoch = 3, 6, 2
	for lo := range uint64(30) {
		want := map[uint64]bool{}
		for hi := lo; hi < 30; hi++ {
			number, _, _ := v.SeedEpoch(hi)
			want[number] = true
			got := map[uint64]bool{}
			for number, err := range epoch.Between(&v.dag, lo, hi) {
				got[number] = err == nil
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("the epochs of heights %d to %d (-want +got):\n%s", lo, hi, diff)
			}
		}
	}
}

func TestParseHeaderRefusesOtherLengths(t *testing.T) {
	for _, size := range []int{0, 80, 119, 121} {
		if _, _, err := ParseHeader(make([]byte, size)); err == nil {
			t.Errorf("it took %d bytes", size)
		}
	}
}
