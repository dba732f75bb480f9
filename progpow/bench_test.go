package progpow

import (
	"fmt"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/conformance"
)

// benchHeight is the first of KawPow's epoch 600, whose cache outgrows most L3s.
const benchHeight = 4_500_000

func prepared(t testing.TB, a powhash.Algorithm, c powhash.Config, height uint64) powhash.Hasher {
	t.Helper()
	h := conformance.Open(t, a, c)
	if err := h.Prepare(t.Context(), height, height); err != nil {
		t.Fatal(err)
	}
	return h
}

// benchHashes times one hash, in batches of each size, with no nonce used twice.
func benchHashes(b *testing.B, h powhash.Hasher, height uint64, sizes ...int) {
	nonce := uint64(0)
	for _, size := range sizes {
		b.Run(fmt.Sprint(h.Info().Backend, "/", size), func(b *testing.B) {
			work, out := make([]powhash.Work, size), make([]powhash.Result, size)
			for b.Loop() {
				for i := range work {
					nonce++
					work[i] = NewWork([32]byte{1}, nonce, height)
				}
				if err := h.HashBatch(b.Context(), work, out); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*size), "µs/hash")
		})
	}
}

func BenchmarkLight(b *testing.B) {
	for _, backend := range KawPow.Backends() {
		benchHashes(b, prepared(b, KawPow, powhash.Config{Backend: backend, Threads: 1}, benchHeight), benchHeight, 1, width)
	}
}

// BenchmarkCache opens a Hasher and has it build its cache, or read it.
func BenchmarkCache(b *testing.B) {
	open := func(b *testing.B, c powhash.Config) {
		if err := prepared(b, KawPow, c, benchHeight).Close(); err != nil {
			b.Fatal(err)
		}
	}
	for _, backend := range KawPow.Backends() {
		b.Run("build/"+backend, func(b *testing.B) {
			for b.Loop() {
				open(b, powhash.Config{Backend: backend})
			}
		})
	}
	b.Run("reopen", func(b *testing.B) {
		c := powhash.Config{CacheDir: b.TempDir()}
		open(b, c)
		for b.Loop() {
			open(b, c)
		}
	})
}

func BenchmarkScreen(b *testing.B) {
	share := powhash.Share{Work: NewWork([32]byte{1}, 2, 3), Target: conformance.Hardest}
	for b.Loop() {
		KawPow.Screen(share)
	}
}
