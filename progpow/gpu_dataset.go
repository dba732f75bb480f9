package progpow

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/mem"
)

const (
	// maxParts is generous: OpenCL promises a quarter of the memory in one piece.
	maxParts = 16

	// samples is how many entries of each part are checked, its two ends among them.
	samples = 32

	reportEvery = 100 * time.Millisecond
)

// A deviceDataset is the one epoch that a device holds.
type deviceDataset struct {
	gpu.Table
	table   *gpu.Buffer
	cache   *gpu.Buffer // until the build is checked
	number  uint64
	entries uint32 // zero if there is no dataset
	built   uint64 // entries, so that a cancelled build goes on where it stopped
	meter   gpu.Meter

	// allocating is held while the buffers change, and guards held.
	allocating sync.Mutex
	held       int64 // their bytes
}

func (p *program) partsFor(entries uint32) int {
	return int(gpu.Groups(int64(entries), max(p.device.MaxAlloc/entrySize, 1)))
}

// Admit checks the largest epoch of the range against the memory that the device
// would have without its present one.
func (p *program) Admit(lo, hi uint64) error {
	_, last, _, err := p.span(lo, hi)
	if err != nil {
		return err
	}
	cache, dataset := p.bounds(last)
	if piece := max(cache, gpu.Groups(dataset, maxParts)); piece > p.device.MaxAlloc {
		return p.tooLarge(cache, dataset)
	}
	need := cache + dataset + tableSize

	d := &p.dataset
	d.allocating.Lock()
	defer d.allocating.Unlock()
	if d.entries > 0 && d.number == last {
		return nil
	}
	free, err := p.device.FreeMemory()
	if err == nil && need > free+d.held {
		return p.device.Shortage(need, free+d.held)
	}
	return err
}

func (p *program) tooLarge(cache, dataset int64) error {
	return fmt.Errorf("%w: %s needs a cache of %v and a dataset of %v on %q, which allows %v in one piece",
		powhash.ErrMemory, p.device.Setup.Spec.Name, mem.Size(cache), mem.Size(dataset), p.device.Setup.Device.Name, mem.Size(p.device.MaxAlloc))
}

// loadDataset builds anew if the dataset is suspect, since no sample can clear it.
func (p *program) loadDataset(s *gpu.Stream, data *epochData, suspect bool) {
	d := &p.dataset
	if suspect || d.entries == 0 || d.number != data.number {
		s.Fail(d.replace(p.device, data))
	}
	if d.cache == nil || s.Err() != nil {
		return
	}
	if d.built == 0 {
		table, _ := binary.Append(nil, binary.LittleEndian, data.table)
		s.Upload(d.table, 0, table)
		s.Upload(d.cache, 0, data.cache.region.Bytes)
	}
	p.buildDataset(s, data)
	p.checkDataset(s, data)
	if s.Wait() == nil {
		d.allocating.Lock()
		d.cache.Free()
		d.cache, d.held = nil, d.held-int64(len(data.cache.region.Bytes))
		d.allocating.Unlock()
		p.report(d.built)
	} else if !errors.Is(s.Err(), s.Context().Err()) {
		d.built = 0 // launches that were enqueued may not have run
	}
}

// replace frees before it allocates, for a device that has room for only one.
func (d *deviceDataset) replace(device *gpu.Device, data *epochData) (err error) {
	d.allocating.Lock()
	defer d.allocating.Unlock()
	d.free()
	cacheSize := int64(len(data.cache.region.Bytes))
	if d.Table, err = device.AllocTable(int64(data.entries.n), entrySize); err == nil {
		d.cache, err = device.Alloc(cacheSize)
	}
	if err == nil {
		d.table, err = device.Alloc(tableSize)
	}
	if err != nil {
		d.free()
		return err
	}
	d.number, d.entries = data.number, data.entries.n
	d.held = int64(d.entries)*entrySize + cacheSize + tableSize
	return nil
}

func (d *deviceDataset) free() {
	d.Free()
	d.cache.Free()
	d.table.Free()
	d.Table, d.cache, d.table, d.entries, d.built, d.held = gpu.Table{}, nil, nil, 0, 0, 0
}

func (p *program) report(done uint64) {
	p.device.Setup.Progress(powhash.Progress{Task: "dataset", Epoch: p.dataset.number, Done: done, Total: uint64(p.dataset.entries)})
}

func (p *program) buildDataset(s *gpu.Stream, data *epochData) {
	d := &p.dataset
	start, total, perPart := d.built, uint64(d.entries), uint64(d.RowsPerPart)
	grain := uint64(p.device.Units * p.fixedGroup) // entries: four groups to a unit
	reported := time.Now()
	s.Loop(&d.meter, gpu.Groups(total-start, grain), 1, func(_, to uint64) {
		if time.Since(reported) > reportEvery {
			reported = time.Now()
			p.report(d.built)
		}
		for end := min(start+to*grain, total); d.built < end; {
			at := d.built % perPart
			count := min(end-d.built, perPart-at)
			grid := gpu.Grid{Groups: int(gpu.Groups(count*entryItems, uint64(p.fixedGroup))), GroupSize: p.fixedGroup}
			s.Launch(p.fixed, "build", grid, d.cache, deviceDivisor(data.cache.count.n),
				uint32(d.built*entryItems), uint32(count*entryItems), d.Parts[d.built/perPart], uint32(at*entryItems))
			if s.Err() != nil {
				return
			}
			d.built += count
		}
	})
}

// checkDataset compares some entries with the CPU's, and others each time. The
// device gathers them, since each download costs a wait.
func (p *program) checkDataset(s *gpu.Stream, data *epochData) {
	d, setup := &p.dataset, p.device.Setup
	cpu := p.newBuilder(setup.Backend)
	var got, want [samples][entryItems]row
	bytes := make([]byte, samples*entrySize)
	for i, part := range d.Parts {
		first := uint32(int64(i) * d.RowsPerPart)
		n := uint32(min(d.RowsPerPart, int64(d.entries-first)))
		places := []uint32{0, n - 1}
		for len(places) < samples {
			places = append(places, rand.Uint32N(n))
		}
		for j, at := range places {
			s.Fail(cpu.items(s.Context(), data.cache, (first+at)*entryItems, want[j][:]))
		}
		s.Launch(p.fixed, "gather", gpu.Grid{Groups: samples, GroupSize: entrySize / 16}, part, places, p.sampled)
		s.Download(bytes, p.sampled, 0)
		_, _ = binary.Decode(bytes, binary.LittleEndian, &got)
		for j, at := range places {
			if s.Err() == nil && got[j] != want[j] {
				d.built = 0
				s.Fail(fmt.Errorf("%w: %q built entry %d of %s's dataset wrongly; check its clocks, power and cooling",
					powhash.ErrUnavailable, setup.Device.Name, first+at, setup.Spec.Name))
			}
		}
	}
}
