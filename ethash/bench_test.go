package ethash

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/cuda"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/opencl"
)

// benchHeight is the first of Ethereum Classic's epoch 430.
const benchHeight = 25_800_000

// BenchmarkCache opens a Hasher and has it build its cache.
func BenchmarkCache(b *testing.B) {
	for range b.N {
		conformance.OpenReady(b, Etchash, powhash.Config{}, benchHeight).Close()
	}
}

func BenchmarkWrongSeed(b *testing.B) {
	for range b.N {
		if _, err := Etchash.HeightOfSeed([32]byte{1}); err == nil {
			b.Fatal("it was not refused")
		}
	}
}

func onGPUs(b *testing.B, run func(*testing.B, powhash.Device)) {
	for _, list := range []func() ([]powhash.Device, error){cuda.Devices, opencl.Devices} {
		if devices, _ := list(); len(devices) > 0 && devices[0].GPU {
			b.Run(devices[0].Backend, func(b *testing.B) { run(b, devices[0]) })
		}
	}
}

// BenchmarkDeviceDataset times the build of epoch 400 from its first launch to the end
// of its last, and the whole load with the upload and the checks.
func BenchmarkDeviceDataset(b *testing.B) {
	const height = 400 * 30000
	conformance.OpenReady(b, Ethash, powhash.Config{}, height)
	onGPUs(b, func(b *testing.B, d powhash.Device) {
		var kernel, whole time.Duration
		for range b.N {
			var began, ended time.Time
			spy := &drivertest.Spy{Before: func(step string) error {
				if step == "launch" && began.IsZero() {
					began = time.Now()
				}
				if step == "download" && ended.IsZero() { // of the samples, after a wait for the build
					ended = time.Now()
				}
				return nil
			}}
			h := conformance.Open(b, Ethash, powhash.Config{Device: spy.On(d)})
			start := time.Now()
			if err := h.Prepare(context.Background(), height, height); err != nil {
				b.Fatal(err)
			}
			kernel, whole = kernel+ended.Sub(began), whole+time.Since(start)
			h.Close()
		}
		b.ReportMetric(kernel.Seconds()/float64(b.N), "s/kernel")
		b.ReportMetric(whole.Seconds()/float64(b.N), "s/load")
	})
}

// readsSource reads as many random pages as a hash does, in the same teams, but with no
// dependence between them and no other work. Its rate is the ceiling of a search.
const readsSource = `
KERNEL(128) scan(GLOBAL const u32x4 *pages, u32 count, u32 start, GLOBAL u32 *hits) {
	u32 x = (start + thread_id() / 8) * 0x9e3779b1, sum = 0;
#pragma unroll 8
	for (int i = 0; i < 8 * 64; i++) {
		x = (x ^ x >> 15) * 0x85ebca6b + i;
		u32x4 read = pages[(u64)mulhi32(x, count) * 8 + thread_id() % 8];
		sum += read.x ^ read.y ^ read.z ^ read.w;
	}
	if (sum == x && start == x) hits[1] = sum; // so that the reads are kept
}`

// A readsProgram scans with readsSource in place of Ethash, but for its self-test.
type readsProgram struct {
	*gpuProgram
	reads *gpu.Module
}

func (p readsProgram) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	grid := gpu.Grid{Groups: int(gpu.Groups(r.Count, 128)), GroupSize: 128}
	s.Launch(p.reads, "scan", grid, p.dataset.Parts[0], uint32(p.dataset.RowsPerPart), uint32(r.Start), hits)
}

func bareReads() powhash.Algorithm {
	spec := *engine.SpecOf(Etchash)
	spec.OpenDevice = gpu.Opener(func(card *gpu.Card) (gpu.Program, error) {
		p, err := Etchash.variant.newProgram(card)
		if err != nil {
			return nil, err
		}
		reads, err := card.Build(readsSource)
		return readsProgram{p.(*gpuProgram), reads}, err
	})
	a := engine.NewAlgorithm(Etchash, spec)
	return &a
}

func searchRate(b *testing.B, h powhash.Hasher) float64 {
	job := powhash.Job{Work: NewWork([32]byte{1}, 0, benchHeight), Target: conformance.Hardest, Count: 1 << 29}
	start := time.Now()
	conformance.Solve(b, h, job)
	return float64(job.Count) / time.Since(start).Seconds() / 1e6
}

// BenchmarkDeviceSearch alternates a search with bare reads of its dataset, and reports
// the medians. Use -benchtime 3x.
func BenchmarkDeviceSearch(b *testing.B) {
	conformance.OpenReady(b, Etchash, powhash.Config{}, benchHeight)
	onGPUs(b, func(b *testing.B, d powhash.Device) {
		search, bare := conformance.Open(b, Etchash, powhash.Config{Device: d}), conformance.Open(b, bareReads(), powhash.Config{Device: d})
		var searches, reads []float64
		for range 1 + b.N { // the first builds the datasets
			searches, reads = append(searches, searchRate(b, search)), append(reads, searchRate(b, bare))
		}
		median := func(rates []float64) float64 { return slices.Sorted(slices.Values(rates[1:]))[b.N/2] }
		b.ReportMetric(median(searches), "MH/s")
		b.ReportMetric(median(reads), "bare-MH/s")
	})
}
