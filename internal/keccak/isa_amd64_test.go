//go:build !purego

package keccak

import (
	"testing"

	"github.com/powhash/powhash/internal/cpu"
)

// A core with slow vectors does not choose this kernel, so TestPermute may not reach it.
func TestPermuteAVX512(t *testing.T) {
	if !cpu.AVX512 {
		t.Skip("no avx512 on this machine")
	}
	var got, want State
	for i := range 4 {
		permuteAVX512(&got)
		permuteGeneric(&want)
		if got != want {
			t.Fatalf("permutation %d of the zero state: %x, want %x", i+1, got, want)
		}
	}
}
