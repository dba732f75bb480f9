package main

import (
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash/examples/internal/cli"
)

func TestPowerIsOfASettledCard(t *testing.T) {
	var worked atomic.Int64
	search := func(least time.Duration) (cli.Rate, error) {
		worked.Add(int64(least))
		return 8e9, nil
	}
	watts := func() float64 {
		if worked.Load() < int64(time.Second) {
			return 70 // idle
		}
		return 500
	}
	r := row{Device: "card"}
	if err := r.measureSearch(time.Millisecond, search, watts); err != nil || r.Search != 8e9 || r.remarks() != "card, 500 W, 16.00 MH/J" {
		t.Errorf("%v: %+v", err, r)
	}

	worked.Store(0)
	r = row{Device: "card"}
	if err := r.measureSearch(time.Millisecond, search, math.NaN); err != nil || worked.Load() != 1e6 {
		t.Errorf("with no sensor: %v, after %v", err, time.Duration(worked.Load()))
	}
	if diff := cmp.Diff(row{Device: "card", Search: 8e9}, r); diff != "" {
		t.Errorf("the row with no sensor (-want +got):\n%s", diff)
	}
}
