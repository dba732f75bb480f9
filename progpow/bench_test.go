package progpow

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/cuda"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/opencl"
)

// benchHeight is the first of KawPow's epoch 600, whose cache outgrows most L3s.
const benchHeight = 4_500_000

// benchHashes times one hash, in batches of each size, with no nonce used twice.
func benchHashes(b *testing.B, h powhash.Hasher, height uint64, sizes ...int) {
	nonce := uint64(0)
	for _, size := range sizes {
		b.Run(fmt.Sprint(h.Info().Backend, "/", size), func(b *testing.B) {
			work, out := make([]powhash.Work, size), make([]powhash.Result, size)
			b.ResetTimer()
			for range b.N {
				for i := range work {
					nonce++
					work[i] = NewWork([32]byte{1}, nonce, height)
				}
				if err := h.HashBatch(context.Background(), work, out); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*size), "µs/hash")
		})
	}
}

func BenchmarkLight(b *testing.B) {
	for _, backend := range KawPow.Backends() {
		benchHashes(b, conformance.OpenReady(b, KawPow, powhash.Config{Backend: backend, Threads: 1}, benchHeight), benchHeight, 1, width)
	}
}

// BenchmarkCache opens a Hasher and has it build its cache, or read it.
func BenchmarkCache(b *testing.B) {
	open := func(b *testing.B, c powhash.Config) {
		if err := conformance.OpenReady(b, KawPow, c, benchHeight).Close(); err != nil {
			b.Fatal(err)
		}
	}
	for _, backend := range KawPow.Backends() {
		b.Run("build/"+backend, func(b *testing.B) {
			for range b.N {
				open(b, powhash.Config{Backend: backend})
			}
		})
	}
	b.Run("reopen", func(b *testing.B) {
		c := powhash.Config{CacheDir: b.TempDir()}
		open(b, c)
		b.ResetTimer()
		for range b.N {
			open(b, c)
		}
	})
}

func BenchmarkScreen(b *testing.B) {
	share := powhash.Share{Work: NewWork([32]byte{1}, 2, 3), Target: conformance.Hardest}
	b.ResetTimer()
	for range b.N {
		KawPow.Screen(share)
	}
}

func BenchmarkRefusal(b *testing.B) {
	h := conformance.Open(b, KawPow, powhash.Config{})
	for _, c := range []struct {
		name   string
		lo, hi uint64
	}{{"overflow", 1<<64 - 1, 1<<64 - 1}, {"memory", 2e8, 2e8}, {"range", 0, 2e8}} {
		b.Run(c.name, func(b *testing.B) {
			for range b.N {
				if h.Prepare(context.Background(), c.lo, c.hi) == nil {
					b.Fatal("it was not refused")
				}
			}
		})
	}
}

// BenchmarkDevice times the load of a dataset whose cache is built, a search in
// each of five periods, and the change from one to the next. Run it with -benchtime 1x.
func BenchmarkDevice(b *testing.B) {
	const periods, nonces = 5, 400 << 20
	for _, list := range []func() ([]powhash.Device, error){cuda.Devices, opencl.Devices} {
		devices, _ := list()
		if len(devices) == 0 || !devices[0].GPU {
			continue
		}
		conformance.OpenReady(b, KawPow, powhash.Config{}, benchHeight)
		b.Run(devices[0].Backend, func(b *testing.B) {
			for range b.N {
				h := conformance.Open(b, KawPow, powhash.Config{Device: devices[0]})
				timeSearch := func(height, count uint64) float64 {
					start := time.Now()
					conformance.Solve(b, h, powhash.Job{Work: NewWork([32]byte{1}, 0, height), Target: conformance.Hardest, Count: count})
					return time.Since(start).Seconds()
				}
				b.ReportMetric(timeSearch(benchHeight, 1), "s/dataset")
				timeSearch(benchHeight, nonces) // until the card's power has settled
				var rate, change float64
				for k := range uint64(periods) {
					change += timeSearch(benchHeight+3*k, 1)
					rate += nonces / timeSearch(benchHeight+3*k, nonces)
				}
				b.ReportMetric(rate/periods/1e6, "MH/s")
				b.ReportMetric(change/(periods-1)*1e3, "ms/change")
				_ = h.Close()
			}
		})
	}
}
