package powhash_test

import (
	"context"
	"encoding/binary"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/waitgroup"
	"github.com/powhash/powhash/progpow"
	"github.com/powhash/powhash/sha256d"
)

// BenchmarkVerifier reports two ratios for each family: the rate of 1000
// goroutines that call Verify over that of VerifyBatch, or for sha256d of Sum on
// every core, and the time of a lone Verify over that of a Hash. Each is the
// median of alternating runs. Use -benchtime 1x.
func BenchmarkVerifier(b *testing.B) {
	for _, family := range []struct {
		name   string
		height uint64
		count  int // hashes in a run
	}{{"sha256d", 0, 3_000_000}, {"scrypt", 0, 16_000}, {"yescrypt", 0, 1000}, {"kawpow", 4_500_000, 1000}} {
		b.Run(family.name, func(b *testing.B) {
			a, _ := powhash.Lookup(family.name)
			h := conformance.Open(b, a, powhash.Config{})
			v, ctx := steadyVerifier(b, h, family.height), context.Background()
			check := func(err error) {
				if err != nil {
					b.Error(err)
				}
			}
			shares := distinctShares(a, family.height, min(family.count, 1<<14))
			share := func(i int) powhash.Share { return shares[i%len(shares)] }

			verify := func(i int) { _, err := v.Verify(ctx, share(i)); check(err) }
			hash := func(i int) { _, err := h.Hash(ctx, share(i).Work); check(err) }
			baseline := func() { check(v.VerifyBatch(ctx, shares, make([]powhash.Outcome, len(shares)))) }
			if a == powhash.Algorithm(sha256d.Bitcoin) {
				baseline = spread(runtime.GOMAXPROCS(0), family.count, func(i int) { sha256d.Sum(share(i).Header) })
			}
			b.ResetTimer()
			for range b.N {
				base, crowd, ratio := race(baseline, spread(1000, family.count, verify))
				b.ReportMetric(float64(family.count)/base, "batch/s")
				b.ReportMetric(float64(family.count)/crowd, "crowd/s")
				b.ReportMetric(1/ratio, "crowd/batch")
				n := family.count / 25
				_, lone, ratio := race(spread(1, n, hash), spread(1, n, verify))
				b.ReportMetric(lone/float64(n)*1e9, "ns/op")
				b.ReportMetric(ratio, "lone/hash")
			}
		})
	}
}

// steadyVerifier returns once the next epoch's cache is built too, which would take a core.
func steadyVerifier(b *testing.B, h powhash.Hasher, height uint64) *powhash.Verifier {
	v := newVerifier(b, h, height, height)
	if a := h.Info().Algorithm; a.UsesHeight() {
		const kawPowEpoch = 7500
		if _, err := h.Hash(context.Background(), distinctShares(a, height+kawPowEpoch, 1)[0].Work); err != nil {
			b.Fatal(err)
		}
	}
	return v
}

func distinctShares(a powhash.Algorithm, height uint64, n int) []powhash.Share {
	size := 80
	if a.UsesHeight() {
		size = 40
	}
	shares := make([]powhash.Share, n)
	for i := range shares {
		shares[i] = powhash.Share{Work: powhash.Work{Header: make([]byte, size), Height: height}, Target: easiest}
		binary.LittleEndian.PutUint32(shares[i].Header, uint32(i))
	}
	return shares
}

// spread returns a function that makes n calls, shared evenly among goroutines.
func spread(goroutines, n int, call func(int)) func() {
	return func() {
		var callers waitgroup.Group
		for g := range goroutines {
			callers.Go(func() {
				for i := g * n / goroutines; i < (g+1)*n/goroutines; i++ {
					call(i)
				}
			})
		}
		callers.Wait()
	}
}

// race returns the median seconds of each, and the median of second over first.
func race(first, second func()) (a, b, ratio float64) {
	const runs = 9
	var as, bs, ratios []float64
	for range runs {
		start := time.Now()
		first()
		middle := time.Now()
		second()
		a, b := middle.Sub(start).Seconds(), time.Since(middle).Seconds()
		as, bs, ratios = append(as, a), append(bs, b), append(ratios, b/a)
	}
	return median(as), median(bs), median(ratios)
}

func median(list []float64) float64 { return slices.Sorted(slices.Values(list))[len(list)/2] }

func BenchmarkAbsurdHeight(b *testing.B) {
	h := conformance.Open(b, progpow.KawPow, powhash.Config{})
	v := powhash.NewVerifier(h)
	for name, height := range map[string]uint64{"2^32": 1 << 32, "2^64-1": math.MaxUint64} {
		s := powhash.Share{Work: progpow.NewWork([32]byte{}, 0, height), Target: easiest}
		for call, refuse := range map[string]func() error{
			"Verify":     func() error { _, err := v.Verify(context.Background(), s); return err },
			"Hash":       func() error { _, err := h.Hash(context.Background(), s.Work); return err },
			"SetHeights": func() error { return v.SetHeights(context.Background(), 0, height) },
		} {
			b.Run(call+"/"+name, func(b *testing.B) {
				for range b.N {
					if refuse() == nil {
						b.Fatal("the height was taken")
					}
				}
			})
		}
	}
}
