package progpow

import (
	"encoding/binary"
	"math"

	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/waitgroup"
)

const (
	recordSize = 80 // of the kernels' Record

	// mostWaves is the most hashes in a launch, and so the most records, as a multiple of
	// hashesInFlight.
	mostWaves = 96

	// The records take at most 1/recordsShare of the device's memory. The rest is for the dataset.
	recordsShare = 128
)

// A layout is how the kernels are fitted to a device.
type layout struct {
	fixedGroupSize int // threads in a group of the opening and closing kernels

	groupSize int // threads in a group of run_rounds
	resident  int // groups that a multiprocessor may hold; an overestimate is harmless
	copies    int // copies of the table in each group: a power of two
	hashes    int // hashes that a team of 16 threads interleaves
}

// bankedLayout spends a multiprocessor's shared memory on eight copies of the table, which
// cuts bank conflicts by a sixth. Only one group then fits, so it takes two hashes in each
// team to keep enough reads in flight.
var bankedLayout = layout{fixedGroupSize: 128, groupSize: 640, resident: 1, copies: 8, hashes: 2}

func layoutFor(card *gpu.Card) layout {
	switch {
	case !card.GPU:
		return layout{fixedGroupSize: 16, groupSize: 16, resident: 1, copies: 1, hashes: 1}
	case !card.HasWarpOps():
		// Allow one more group, since two units may pool their shared memory. No unit has the threads
		// for more than 8 groups.
		resident := min(card.Resident(tableSize)+1, 8)
		return layout{fixedGroupSize: 64, groupSize: min(256, card.MaxGroup), resident: resident, copies: 1, hashes: 1}
	case card.MaxShared >= bankedLayout.copies*tableSize:
		return bankedLayout
	}
	// Tried, no faster on an H100 within 48 KiB: other group sizes, two copies, two hashes,
	// shorter address arithmetic, unrolled rounds, and cache hints on the dataset's reads.
	return layout{fixedGroupSize: 128, groupSize: 256, resident: 5, copies: 1, hashes: 1}
}

// A gpuProgram is ProgPoW on a device. A hash passes through three kernels, so that
// run_rounds, which changes with each period, is quick to compile and holds no Keccak state.
type gpuProgram struct {
	*variant
	layout
	card     *gpu.Card
	fixed    *gpu.Module // the opening and closing kernels
	records  *gpu.Buffer
	capacity int         // how many records fit
	taken    *gpu.Buffer // run_rounds' atomic counter, by which warps claim records

	dataset *dag.DeviceDataset
	periods periods
	period  *gpu.Module // run_rounds for the loaded height

	known     engine.Answer // the self-test's answer at the loaded height
	latest    *answer       // the last answer that was asked for
	answering waitgroup.Group
}

func (v *variant) newProgram(card *gpu.Card) (gpu.Program, error) {
	return v.newProgramWith(card, layoutFor(card))
}

func (v *variant) newProgramWith(card *gpu.Card, l layout) (_ gpu.Program, err error) {
	p := &gpuProgram{variant: v, layout: l, card: card}
	p.periods.init(func(key periodKey) (*gpu.Module, error) {
		return card.Build(v.periodSource(l, key.number*v.Period, key.parts))
	})
	if p.fixed, err = card.Build(v.fixedSource(l)); err != nil {
		return nil, err
	}
	if p.taken, err = card.Alloc(4); err != nil {
		return nil, err
	}
	if p.dataset, err = v.dag.NewDeviceDataset(card); err != nil {
		return nil, err
	}
	free, err := card.FreeMemory()
	if err != nil {
		return nil, err
	}
	fit := card.ScratchRoom(free) / recordsShare / recordSize
	p.capacity = int(min(max(fit, 1), int64(mostWaves*p.hashesInFlight())))
	p.records, err = card.Alloc(int64(p.capacity) * recordSize)
	return p, err
}

// hashesInFlight returns how many hashes fill the device: one wave.
func (p *gpuProgram) hashesInFlight() int { return p.card.Units * p.resident * p.groupHashes() }

func (l layout) groupHashes() int { return l.groupSize / lanes * l.hashes }

func (p *gpuProgram) Plan() engine.Plan {
	return engine.Plan{Grain: uint64(p.hashesInFlight()), LargestBatch: gpu.AnyBatch}
}

func (p *gpuProgram) Admit(lo, hi uint64) error { return p.dataset.Admit(lo, hi) }

// Stage returns the first height with the same program and the same epoch.
func (p *gpuProgram) Stage(height uint64) uint64 {
	return height - min(height%p.Period, height%p.EpochLength)
}

// Precompile starts compiling the first few periods of the range.
func (p *gpuProgram) Precompile(lo, hi uint64) {
	for i := range min(hi/p.Period-lo/p.Period, periodsAhead-1) + 1 {
		if key, err := p.keyFor(max(lo, (lo/p.Period+i)*p.Period)); err == nil {
			p.periods.want(key, false)
		}
	}
}

func (p *gpuProgram) keyFor(height uint64) (periodKey, error) {
	number, _, err := p.dag.EpochAt(height)
	if err != nil {
		return periodKey{}, err
	}
	return periodKey{height / p.Period, p.dataset.PartsOf(number)}, nil
}

// Load builds the dataset. Meanwhile other goroutines compile the period's kernel, and
// compute the answer for its self-test.
func (p *gpuProgram) Load(s *gpu.Stream, height uint64, data epoch.Data, suspect bool) {
	e := dag.Of(data)
	compiling := p.periods.want(periodKey{height / p.Period, p.dataset.PartsOf(e.Number)}, true)
	answering := p.wantAnswer(p.Stage(height), e)
	p.dataset.Load(s, e, suspect)
	if s.Err() != nil {
		return
	}
	var err error
	p.period, err = compiling.wait(s.Context())
	if err == nil {
		p.known, err = answering.wait(s.Context())
	}
	s.Fail(err)
	if _, last := dag.Around(height, p.Period); err == nil && last < math.MaxUint64 {
		p.lookAhead(last+1, e)
	}
}

// lookAhead starts to compile the next period's kernel. Unless that period is in another
// epoch, it also starts to compute the self-test's answer.
func (p *gpuProgram) lookAhead(height uint64, e *dag.Epoch) {
	p.Precompile(height, height)
	if number, _, _ := p.SeedEpoch(height); number == e.Number {
		p.wantAnswer(height, e)
	}
}

func (p *gpuProgram) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	header, target := toWords(r.Header), binary.BigEndian.Uint64(r.Target[:])
	p.inLaunches(r.Count, func(first, count uint32, grid gpu.Grid) {
		s.Launch(p.fixed, "open_range", grid, p.records, count, p.taken, header[:], r.Start+uint64(first))
		p.launchRounds(s, count)
		s.Launch(p.fixed, "close_range", grid, p.records, count, first, target, hits)
	})
}

func (p *gpuProgram) Hash(s *gpu.Stream, in gpu.Inputs) {
	p.inLaunches(uint64(in.Count), func(first, count uint32, grid gpu.Grid) {
		s.Launch(p.fixed, "open_batch", grid, p.records, count, p.taken, first, in.Headers)
		p.launchRounds(s, count)
		s.Launch(p.fixed, "close_batch", grid, p.records, count, first, in.Results)
	})
}

// inLaunches cuts n hashes into runs that fit the records. The grid has a thread
// for each hash of a run.
func (p *gpuProgram) inLaunches(n uint64, launch func(first, count uint32, grid gpu.Grid)) {
	most := uint64(p.capacity)
	for first := uint64(0); first < n; first += most {
		count := int(min(n-first, most))
		launch(uint32(first), uint32(count), gpu.Grid{Groups: gpu.Groups(count, p.fixedGroupSize), GroupSize: p.fixedGroupSize})
	}
}

func (p *gpuProgram) launchRounds(s *gpu.Stream, count uint32) {
	d := p.dataset
	args := d.AppendParts(p.records, count, p.taken, d.Head, dag.DeviceDivisor(d.Entries), uint32(d.RowsPerPart), uint32(4*laneWords), uint32(entrySize))
	s.Launch(p.period, "run_rounds", p.roundsGrid(int(count)), args...)
}

// roundsGrid has no more groups than can run at once, since each must first copy the table.
func (p *gpuProgram) roundsGrid(count int) gpu.Grid {
	grid := gpu.Grid{
		Groups:    min(gpu.Groups(count, p.groupHashes()), p.card.Units*p.resident),
		GroupSize: p.groupSize,
		Shared:    tableSize * p.copies,
	}
	if !p.card.HasWarpOps() {
		grid.Shared += 4 * p.groupSize // for team_shuffle
	}
	return grid
}

func (p *gpuProgram) Close() {
	p.periods.close()
	p.answering.Wait()
}
