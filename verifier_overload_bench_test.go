package powhash_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/toy"
	"github.com/powhash/powhash/internal/waitgroup"
)

// BenchmarkOverload offers shares at a multiple of the Verifier's capacity, each with a
// deadline of a second. Use -benchtime 1x. It reports:
//
//	load          the multiple that the generator managed to offer
//	verdicts/s    while the overload lasts
//	of-capacity   verdicts, over the rate of VerifyBatch on an idle machine
//	of-left       the same, over its rate beside the generator alone
//	%early        refusals that came before the deadline
//	patient-s     the longest wait of a call with no deadline
//	MiB, MiB-end  live heap and stacks, half-way and at the end
func BenchmarkOverload(b *testing.B) {
	onEachFamily(b, func(b *testing.B, o overload) {
		for _, load := range []float64{1.5, 2, 4, 10} {
			b.Run(fmt.Sprint(load), func(b *testing.B) {
				o.B = b
				o.measure(load)
			})
		}
	})
}

// BenchmarkBurst counts the shares that are lost, each with a deadline of a second: of five
// bursts that take 0.4 s to verify, and of a load of 0.3 of the capacity in which the Hasher and
// the miners both stall for 0.5 s, five times. Use -benchtime 1x.
func BenchmarkBurst(b *testing.B) {
	onEachFamily(b, func(b *testing.B, o overload) {
		capacity := o.batchRate()
		var lost atomic.Int64
		verify := func(ctx context.Context, i int) {
			if _, err := o.verifier.Verify(ctx, o.shares[i%len(o.shares)]); err != nil {
				lost.Add(1)
			}
		}
		withinASecond := func(i int) {
			ctx, cancel := context.WithTimeout(context.Background(), time.Second)
			defer cancel()
			verify(ctx, i)
		}
		burst := int(0.4 * capacity)
		for range 5 {
			spread(burst, burst, withinASecond)()
		}
		b.ReportMetric(float64(5*burst), "in-bursts")
		b.ReportMetric(float64(lost.Swap(0)), "lost-of-bursts")

		offerWhile(0.3*capacity, func(_ context.Context, i int) {
			o.hasher.pass()
			withinASecond(i)
		}, func() {
			for range 5 {
				o.hasher.stall.Lock()
				time.Sleep(500 * time.Millisecond)
				o.hasher.stall.Unlock()
				time.Sleep(time.Second)
			}
		})
		b.ReportMetric(float64(lost.Load()), "lost-of-stalls")
		b.ReportMetric(0, "ns/op")
	})
}

// A stalling Hasher returns no result while its lock is held.
type stalling struct {
	powhash.Hasher
	stall sync.RWMutex
}

func (h *stalling) pass() {
	h.stall.RLock()
	defer h.stall.RUnlock()
}

func (h *stalling) Hash(ctx context.Context, w powhash.Work) (powhash.Result, error) {
	defer h.pass()
	return h.Hasher.Hash(ctx, w)
}

func (h *stalling) HashBatch(ctx context.Context, work []powhash.Work, out []powhash.Result) error {
	defer h.pass()
	return h.Hasher.HashBatch(ctx, work, out)
}

func onEachFamily(b *testing.B, run func(*testing.B, overload)) {
	for _, family := range []struct {
		name   string
		height uint64
		batch  int // shares that take a core about a fifth of a second
	}{{"kawpow", 4_500_000, 128}, {"yespower", 0, 32}, {"scrypt", 0, 2400}} {
		b.Run(family.name, func(b *testing.B) {
			a, _ := powhash.Lookup(family.name)
			o := overload{B: b, shares: distinctShares(a, family.height, family.batch*runtime.GOMAXPROCS(0))}
			o.hasher = &stalling{Hasher: conformance.Open(b, a, powhash.Config{})}
			o.verifier = steadyVerifier(b, o.hasher, family.height)
			run(b, o)
		})
	}
}

type overload struct {
	*testing.B
	hasher   *stalling
	verifier *powhash.Verifier
	shares   []powhash.Share
}

func (o overload) check(err error) {
	if err != nil {
		o.Error(err)
	}
}

func (o overload) batchRate() float64 {
	judged, start := 0, time.Now()
	for ; time.Since(start) < time.Second; judged += len(o.shares) {
		o.check(o.verifier.VerifyBatch(context.Background(), o.shares, make([]powhash.Outcome, len(o.shares))))
	}
	return float64(judged) / time.Since(start).Seconds()
}

// growStack returns n. A connection's goroutine has a grown stack from parsing the submit, so
// that cost belongs to the generator.
//
//go:noinline
func growStack(n int) int {
	var frame [256]int
	frame[n%len(frame)] = n
	return frame[n%len(frame)] + frame[(n+1)%len(frame)]
}

// offerWhile starts calls at a rate, each on a goroutine of its own, until during returns.
func offerWhile(rate float64, call func(ctx context.Context, i int), during func()) (offered float64) {
	var stop atomic.Bool
	var calls waitgroup.Group
	calls.Go(func() {
		i, start := 0, time.Now()
		for ; !stop.Load(); time.Sleep(time.Millisecond) {
			for due := int(rate * time.Since(start).Seconds()); i < due && !stop.Load(); i++ {
				n := i
				calls.Go(func() {
					ctx, cancel := context.WithTimeout(context.Background(), time.Second)
					defer cancel()
					call(ctx, growStack(n))
				})
			}
		}
		offered = float64(i) / time.Since(start).Seconds()
	})
	during()
	stop.Store(true)
	calls.Wait()
	return offered
}

func (o overload) measure(load float64) {
	capacity := o.batchRate()
	rateOffered := load * capacity
	var left float64
	measureLeft := func() { offerWhile(rateOffered, func(context.Context, int) {}, func() { left += o.batchRate() / 2 }) }
	measureLeft()

	var early, late atomic.Int64
	verify := func(ctx context.Context, i int) {
		_, err := o.verifier.Verify(ctx, o.shares[i%len(o.shares)])
		if errors.Is(err, powhash.ErrBusy) {
			early.Add(1)
		} else if err != nil {
			late.Add(1)
		}
	}
	var rate float64
	var patient time.Duration
	offered := offerWhile(rateOffered, verify, func() {
		time.Sleep(2 * time.Second) // until the queue is full
		before, start := verdicts(o.verifier), time.Now()
		for _, unit := range []string{"MiB", "MiB-end"} {
			for half := time.Now(); time.Since(half) < 2*time.Second; {
				called := time.Now()
				_, err := o.verifier.Verify(context.Background(), o.shares[0])
				o.check(err)
				patient = max(patient, time.Since(called))
			}
			o.ReportMetric(liveMiB(), unit)
		}
		rate = float64(verdicts(o.verifier)-before) / time.Since(start).Seconds()
	})
	measureLeft()
	capacity = (capacity + o.batchRate()) / 2
	o.ReportMetric(offered/capacity, "load")
	o.ReportMetric(rate, "verdicts/s")
	o.ReportMetric(rate/capacity, "of-capacity")
	o.ReportMetric(rate/left, "of-left")
	o.ReportMetric(100*float64(early.Load())/float64(early.Load()+late.Load()), "%early")
	o.ReportMetric(patient.Seconds(), "patient-s")
	o.ReportMetric(0, "ns/op")
}

func verdicts(v *powhash.Verifier) uint64 {
	s := v.Stats()
	return s.Accepted + s.BadMix
}

func liveMiB() float64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64()+samples[1].Value.Uint64()) / (1 << 20)
}

// BenchmarkCancelWaiting times the cancellation of many calls that wait behind a stuck hash.
func BenchmarkCancelWaiting(b *testing.B) {
	for _, backend := range []string{"wide", "reference"} {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(backend, "/", n), func(b *testing.B) {
				for range b.N {
					cancelWaiting(b, backend, n)
				}
			})
		}
	}
}

func cancelWaiting(b *testing.B, backend string, n int) {
	b.StopTimer()
	family := toy.New()
	h := conformance.Open(b, family, powhash.Config{Backend: backend, Threads: 1})
	v, gate := newVerifier(b, h, 0, 0), holdKernels(family)
	defer close(gate.pass)
	share := toy.Share(1, 0, easiest)
	go func() { _, _ = v.Verify(context.Background(), share) }()
	<-gate.arrived

	var calls waitgroup.Group
	cancels := make([]context.CancelFunc, n)
	for i := range cancels {
		var ctx context.Context
		ctx, cancels[i] = context.WithCancel(context.Background())
		calls.Go(func() { _, _ = v.Verify(ctx, share) })
	}
	conformance.Eventually(b, "they all wait", func() bool { return v.Stats().Queued > n-100 })
	runtime.GC()
	b.StartTimer()
	for _, cancel := range cancels {
		cancel()
	}
	calls.Wait()
}

// BenchmarkHeaderSync verifies headers in ascending order through ten epochs, as a node
// does. It reports the longest that one took in the first epoch, at the start of a later
// one, and anywhere after the first. Use -benchtime 1x.
func BenchmarkHeaderSync(b *testing.B) {
	const epochs, epochLength, stride = 10, 30000, 30 // 1000 headers of each epoch, which outlast a build
	v := powhash.NewVerifier(conformance.Open(b, ethash.Ethash, powhash.Config{}))
	var took []time.Duration
	for height := uint64(0); height < epochs*epochLength; height += stride {
		start := time.Now()
		followErr := v.Follow(height, height)
		_, err := v.Verify(context.Background(), powhash.Share{Work: ethash.NewWork([32]byte{1}, height, height), Target: easiest})
		if err := errors.Join(followErr, err); err != nil {
			b.Fatal(err)
		}
		took = append(took, time.Since(start))
	}
	var atEdge time.Duration
	later := took[epochLength/stride:]
	for epoch := range slices.Chunk(later, epochLength/stride) {
		atEdge = max(atEdge, epoch[0])
	}
	b.ReportMetric(took[0].Seconds()*1000, "first-ms")
	b.ReportMetric(atEdge.Seconds()*1000, "edge-ms")
	b.ReportMetric(slices.Max(later).Seconds()*1000, "worst-ms")
	b.ReportMetric(slices.Sorted(slices.Values(later))[len(later)/2].Seconds()*1000, "median-ms")
}
