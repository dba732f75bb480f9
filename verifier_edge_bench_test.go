package powhash_test

import (
	"context"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/cuda"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/waitgroup"
	"github.com/powhash/powhash/opencl"
)

// The benchmarks in this file are of epochs at the chains' real heights. Use -benchtime 1x.

func atRealEdges(b *testing.B, run func(b *testing.B, a powhash.Algorithm, edge uint64)) {
	for _, chain := range []struct {
		name string
		edge uint64 // the first height of an epoch
	}{{"kawpow", 4_500_000}, {"etchash", 25_800_000}} {
		b.Run(chain.name, func(b *testing.B) {
			a, _ := powhash.Lookup(chain.name)
			run(b, a, chain.edge)
		})
	}
}

// BenchmarkFirstVerdict times Follow and one share, from a light cache and with FullDataset.
func BenchmarkFirstVerdict(b *testing.B) {
	atRealEdges(b, func(b *testing.B, a powhash.Algorithm, height uint64) {
		first := func(full bool) float64 {
			h := conformance.Open(b, a, powhash.Config{FullDataset: full})
			defer h.Close()
			v, start := powhash.NewVerifier(h), time.Now()
			followErr := v.Follow(height, height+1)
			_, err := v.Verify(context.Background(), distinctShares(a, height+1, 1)[0])
			if err := errors.Join(followErr, err); err != nil {
				b.Fatal(err)
			}
			return time.Since(start).Seconds()
		}
		var light, full []float64
		for range 3 {
			light, full = append(light, first(false)), append(full, first(true))
		}
		b.ReportMetric(median(light), "light-s")
		b.ReportMetric(median(full), "full-s")
		b.ReportMetric(0, "ns/op")
	})
}

// BenchmarkEdge follows a chain from a cold start across the edge of an epoch, with the default
// MaxMemory. From the first verdict on, shares with a deadline of a second come at half the rate
// that the CPU reaches with lone hashes, or with a device at 1.1 times that rate. It reports:
//
//	offered/s      that load
//	shares, lost   from the first verdict on
//	worst-ms       the longest that a share took
//	fill-s         from the window's leaving the old epoch until the new dataset was full
//	batched        shares of the new epoch that went through HashBatch
//	lone-µs        the time of a Verify at the end
//	batch-µs       a core's time for a share of a VerifyBatch at the end
func BenchmarkEdge(b *testing.B) {
	configs := map[string]powhash.Config{"light": {}, "full": {FullDataset: true}}
	for name, list := range map[string]func() ([]powhash.Device, error){"opencl": opencl.Devices, "cuda": cuda.Devices} {
		if devices, _ := list(); len(devices) > 0 && devices[0].GPU {
			configs[name] = powhash.Config{Device: devices[0], Threads: max(runtime.GOMAXPROCS(0)/2, 1)}
		}
	}
	atRealEdges(b, func(b *testing.B, a powhash.Algorithm, edge uint64) {
		for name, config := range configs {
			b.Run(name, func(b *testing.B) { crossEdge(b, a, config, edge) })
		}
	})
}

// A batchCounter counts the inputs of HashBatch from a height on.
type batchCounter struct {
	powhash.Hasher
	from    uint64
	batched atomic.Int64
}

func (h *batchCounter) HashBatch(ctx context.Context, work []powhash.Work, out []powhash.Result) error {
	if work[0].Height >= h.from {
		h.batched.Add(int64(len(work)))
	}
	return h.Hasher.HashBatch(ctx, work, out)
}

func crossEdge(b *testing.B, a powhash.Algorithm, config powhash.Config, edge uint64) {
	filled := make(chan struct{}, 2)
	config.Progress = func(p powhash.Progress) {
		if p.Task == "dataset" && p.Done == p.Total {
			filled <- struct{}{}
		}
	}
	h := &batchCounter{Hasher: conformance.Open(b, a, config), from: edge}
	v := powhash.NewVerifier(h)
	var tip atomic.Uint64
	follow := func(height uint64) {
		if err := v.Follow(height-1, height); err != nil {
			b.Fatal(err)
		}
		tip.Store(height)
	}
	settle := func() {
		if config.FullDataset {
			<-filled
		}
		time.Sleep(3 * time.Second)
	}

	// An honest mix is not known here, and with none a device's acceptances stand.
	shares := distinctShares(a, 0, 1<<16)
	shareAt := func(i int, height uint64) powhash.Share {
		s := shares[i%len(shares)]
		s.Height, s.NoMix = height, true
		return s
	}
	follow(edge - 1)
	if _, err := v.Verify(context.Background(), shareAt(0, edge-1)); err != nil {
		b.Fatal(err)
	}
	load := 0.5
	if config.Device.GPU {
		load = 1.1 // a device gets shares only when every thread is busy
	}
	rate := load * loneRate(b, h, shareAt(0, edge-1).Work)
	b.ReportMetric(rate, "offered/s")

	var mu sync.Mutex
	var worst time.Duration
	offerWhile(rate, func(ctx context.Context, i int) {
		start := time.Now()
		_, _ = v.Verify(ctx, shareAt(i, tip.Load()))
		mu.Lock()
		defer mu.Unlock()
		worst = max(worst, time.Since(start))
	}, func() {
		settle()
		follow(edge)
		time.Sleep(3 * time.Second)
		follow(edge + 1)
		left := time.Now()
		if settle(); config.FullDataset {
			b.ReportMetric(time.Since(left).Seconds()-3, "fill-s")
		}
	})
	stats := v.Stats()
	b.ReportMetric(float64(stats.Accepted), "shares")
	b.ReportMetric(float64(stats.Busy+stats.Errors), "lost")
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
	b.ReportMetric(float64(h.batched.Load()), "batched")
	reportCosts(b, v, h.Info(), edge+1)
}

// loneRate is the hashes a second of the CPU, with a caller of Hash on each thread.
func loneRate(b *testing.B, h powhash.Hasher, w powhash.Work) float64 {
	const span = 500 * time.Millisecond
	var hashes atomic.Uint64
	var callers waitgroup.Group
	start := time.Now()
	for range h.Info().Threads {
		callers.Go(func() {
			own := powhash.Work{Header: slices.Clone(w.Header), Height: w.Height}
			for time.Since(start) < span {
				binary.LittleEndian.PutUint64(own.Header, hashes.Add(1))
				if _, err := h.Hash(context.Background(), own); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	callers.Wait()
	return float64(hashes.Load()) / time.Since(start).Seconds()
}

// reportCosts times shares at a height that is ready.
func reportCosts(b *testing.B, v *powhash.Verifier, info powhash.Info, height uint64) {
	shares := distinctShares(info.Algorithm, height, 1<<16)
	for i := range shares {
		shares[i].NoMix = true
	}
	out := make([]powhash.Outcome, len(shares))
	// each returns the median time of a share, in runs of 50 ms or more.
	each := func(judge func(n int) error) float64 {
		var micros []float64
		for n := 16; len(micros) < 9; {
			start := time.Now()
			if err := judge(n); err != nil {
				b.Fatal(err)
			}
			if took := time.Since(start); took < 50*time.Millisecond && n < len(shares) {
				n *= 2
			} else {
				micros = append(micros, took.Seconds()*1e6/float64(n))
			}
		}
		return median(micros)
	}
	b.ReportMetric(each(func(n int) (err error) {
		for i := 0; i < n && err == nil; i++ {
			_, err = v.Verify(context.Background(), shares[i])
		}
		return err
	}), "lone-µs")
	b.ReportMetric(float64(info.Threads)*each(func(n int) error { return v.VerifyBatch(context.Background(), shares[:n], out) }), "batch-µs")
	b.ReportMetric(0, "ns/op")
}
