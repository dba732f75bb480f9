package ethash

import (
	"context"
	"errors"
	"math/big"
	"strings"
	"testing"

	"github.com/powhash/powhash"
)

func TestPresets(t *testing.T) {
	for name, a := range map[string]*Algorithm{"Ethash": Ethash, "ETCHASH": Etchash, "etchash-mordor": EtchashMordor} {
		found, err := powhash.Lookup(name)
		made, madeErr := NewAlgorithm(a.Params())
		if found != a || made != a || !strings.HasPrefix(a.Diff1().String(), "00000000ffff0000") {
			t.Errorf("%s: %v, %v, or the difficulty-1 target %v", name, err, madeErr, a.Diff1())
		}
	}
}

func TestZeroAlgorithm(t *testing.T) {
	var a Algorithm
	_, seedErr := a.EpochSeed(5)
	_, claimErr := a.ClaimedDigest(NewWork([32]byte{}, 0, 0), [32]byte{})
	_, newErr := a.New(context.Background(), powhash.Config{})
	if !errors.Is(seedErr, powhash.ErrHeight) || claimErr == nil || newErr == nil || a.Params() != (Params{}) {
		t.Errorf("it has the parameters %+v, and gave %v, %v and %v", a.Params(), seedErr, claimErr, newErr)
	}
}

func TestBadParams(t *testing.T) {
	for field, changes := range map[string][]func(*Params){
		"EpochLength": {func(p *Params) { p.EpochLength = 0 }, func(p *Params) { p.EpochLength = 1 << 63 }},
		"DatasetSize": {func(p *Params) { p.DatasetSize = -128 }, func(p *Params) { p.DatasetSize += 64 }, func(p *Params) { p.DatasetSize = 1 << 39 }},
		"DoubleFrom":  {func(p *Params) { p.DoubleFrom = 2 }, func(p *Params) { p.DoubleFrom = 30000 }},
	} {
		for _, change := range changes {
			p := Ethash.Params()
			change(&p)
			if _, err := NewAlgorithm(p); err == nil || !strings.Contains(err.Error(), field) {
				t.Errorf("%+v: %v, want an error about %s", p, err, field)
			}
		}
	}
}

func TestTargetFromDifficulty(t *testing.T) {
	all := new(big.Int).Lsh(big.NewInt(1), 256)
	for difficulty, want := range map[*big.Int]string{
		big.NewInt(1):              strings.Repeat("f", 64),
		big.NewInt(2):              "8" + strings.Repeat("0", 63),
		big.NewInt(3):              strings.Repeat("5", 64),
		big.NewInt(62413376722602): "00000000000482858a2f3f7131b8d47ffbd7ec076736f87700246300e4a5b88d", // Ethereum Classic's block 1,920,000
		all:                        strings.Repeat("0", 63) + "1",
	} {
		before := difficulty.String()
		if got, err := TargetFromDifficulty(difficulty); err != nil || got.String() != want || difficulty.String() != before {
			t.Errorf("%v: %v, %v", before, got, err)
		}
	}
	for _, difficulty := range []*big.Int{nil, big.NewInt(0), big.NewInt(-1), new(big.Int).Add(all, big.NewInt(1))} {
		if _, err := TargetFromDifficulty(difficulty); err == nil {
			t.Errorf("it took %v", difficulty)
		}
	}
}
