package dag

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/gpu"
)

const (
	// Samples is how many entries of each part are checked, its two ends among them.
	Samples = 32

	// hotBytes is how much of the light cache to keep in the L2 of an H100.
	hotBytes = 24 << 20

	reportEvery = 100 * time.Millisecond
)

// A deviceBuild is the kernels that build datasets, and the progress of the latest build.
type deviceBuild struct {
	module    *gpu.Module
	groupSize int
	sampled   *gpu.Buffer
	rate      gpu.RateEstimate

	cache *gpu.Buffer // the light cache, until the build is checked
	done  uint64      // entries built, so that a cancelled build resumes where it stopped
}

func (d *DeviceDataset) prepareBuilds() (err error) {
	b, chains := &d.build, 1
	switch {
	case !d.card.GPU:
		b.groupSize = 16
	case !d.card.HasWarpOps():
		b.groupSize = 64
	default:
		b.groupSize, chains = 128, 4
	}
	if b.module, err = d.card.Build(d.spec.buildSource(b.groupSize, chains)); err != nil {
		return err
	}
	b.sampled, err = d.card.Alloc(Samples * d.spec.entrySize())
	return err
}

func (d *DeviceDataset) report() {
	number := d.spec.Schedule.ChainEpoch(d.number)
	d.card.Setup.Progress(powhash.Progress{Task: "dataset", Epoch: number, Done: d.build.done, Total: uint64(d.Entries)})
}

func (d *DeviceDataset) buildEntries(s *gpu.Stream, e *Epoch) {
	b, entryItems := &d.build, uint64(d.spec.EntryItems)
	start, total, perPart := b.done, uint64(d.Entries), uint64(d.RowsPerPart)
	step := uint64(4*d.card.Units*b.groupSize) / entryItems // the entries of four groups on each multiprocessor
	hotShare := min(1, hotBytes/float32(len(e.cache.region.Bytes)))
	reported := time.Now()
	s.Loop(&b.rate, gpu.Groups(total-start, step), 1, func(_, to uint64) {
		if time.Since(reported) > reportEvery {
			reported = time.Now()
			d.report()
		}
		for end := min(start+to*step, total); b.done < end; {
			at := b.done % perPart
			count := min(end-b.done, perPart-at)
			grid := gpu.Grid{Groups: int(gpu.Groups(count*entryItems, uint64(b.groupSize))), GroupSize: b.groupSize}
			s.Launch(b.module, "build", grid, b.cache, DeviceDivisor(e.cache.count.n), math.Float32bits(hotShare),
				uint32(b.done*entryItems), uint32(count*entryItems), d.Parts[b.done/perPart], uint32(at*entryItems))
			if s.Err() != nil {
				return
			}
			b.done += count
		}
	})
}

// checkSamples compares some random entries of each part with the CPU's.
func (d *DeviceDataset) checkSamples(s *gpu.Stream, e *Epoch) {
	setup, entryItems := d.card.Setup, d.spec.EntryItems
	onCPU, want := newBuilder(setup.Backend), make([]Row, entryItems)
	for i, part := range d.Parts {
		first := uint32(int64(i) * d.RowsPerPart)
		n := uint32(min(d.RowsPerPart, int64(d.Entries-first)))
		places := []uint32{0, n - 1}
		for len(places) < Samples {
			places = append(places, rand.Uint32N(n))
		}
		got := d.gather(s, part, places)
		for j, at := range places {
			s.Fail(onCPU.Items(s.Context(), e, (first+at)*uint32(entryItems), want))
			if s.Err() == nil && !slices.Equal(got[j*entryItems:][:entryItems], want) {
				d.build.done = 0
				s.Fail(fmt.Errorf("%w: %q built entry %d of %s's dataset wrongly; check its clocks, power and cooling",
					powhash.ErrUnavailable, setup.Device.Name, first+at, setup.Spec.Name))
			}
		}
	}
}

// gather returns some entries of a part. A kernel collects them, since each download costs a wait.
func (d *DeviceDataset) gather(s *gpu.Stream, part *gpu.Buffer, places []uint32) []Row {
	grid := gpu.Grid{Groups: Samples, GroupSize: d.spec.entryQuads()}
	s.Launch(d.build.module, "gather", grid, part, places, d.build.sampled)
	bytes := make([]byte, Samples*d.spec.entrySize())
	s.Download(bytes, d.build.sampled, 0)
	items := make([]Row, Samples*d.spec.EntryItems)
	_, _ = binary.Decode(bytes, binary.LittleEndian, items)
	return items
}
