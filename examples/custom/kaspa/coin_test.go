package main

import (
	"slices"
	"strings"
	"testing"
)

var zeros = strings.Repeat("00", 32)

// solved has the other two headers of powkit's tests, with their digests.
var solved = map[string]string{
	"9785c4d0e244b3564115fd110e8e608a688b8803baab9fa6948e9f7ba0540f4c" + "a594ac8c84010000" + zeros + "0fd0fd0f0000842f": "000000000943f66d7c28611e552e5523bbeb5e61c52d38b86924ca6268269331",
	"2f6cea927f6dca4357c9aab4ac8b7957e3a349cc317d4631f26593b90f327256" + "b58dae8c84010000" + zeros + "982bd5050000842f": "0000000018c4ec84524ee859f660392858fa50b12c1419f36f480fedcd6ee3d8",
}

func TestZeroSeed(t *testing.T) {
	// The zero matrix leaves the first hash as it is.
	header := make([]byte, headerSize)
	first := cSHAKE256("ProofOfWorkHash", header)
	if got, want := sum(header).LE(), cSHAKE256("HeavyHash", first[:]); got != want {
		t.Errorf("got %x, want %x", got, want)
	}
	if job := precompute(header); len(job) != len(precompute(coin.KnownHeader)) || slices.Max(job) != 0 {
		t.Errorf("the job is %x", job)
	}
}

// Almost every random matrix has full rank, so no header at hand reaches this.
func TestRank(t *testing.T) {
	m := newMatrix([32]byte(coin.KnownHeader))
	for j := range m[0] {
		m[1][j] &= 7
		m[2][j] &= 7
	}
	if !m.hasFullRank() {
		t.Error("rows with smaller elements lowered the rank")
	}
	for j := range m[0] {
		m[63][j] = m[1][j] + m[2][j]
	}
	if m.hasFullRank() {
		t.Error("a row that is the sum of two others did not")
	}
}
