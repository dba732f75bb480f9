package scrypt

import (
	_ "embed"
	"fmt"

	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/keccak"
	"github.com/powhash/powhash/internal/pbkdf2"
	"github.com/powhash/powhash/internal/salsa"
	"github.com/powhash/powhash/internal/sha2"
)

var (
	//go:embed cl/scrypt.cl
	scryptSource string
	//go:embed cl/jane.cl
	janeSource string
	//go:embed cl/staging.cl
	stagingSource string
	//go:embed cl/pairs.cl
	pairsSource string
	//go:embed cl/romix.cl
	romixSource string
	//go:embed cl/kernel.cl
	kernelSource string
)

// selfTestN is large enough for a self-test to look up both stored and rebuilt
// entries.
const selfTestN = 16

// A gpuProgram is scrypt or scrypt-jane on a device. Its kernels take N and the lookup gap as
// arguments, so one binary serves many N.
type gpuProgram struct {
	gpu.NoHeights
	layout
	jane      bool
	groupSize int
	idleWarps bool // a full group has warps with no hash
	module    *gpu.Module

	// severalGroups is set if the kernels for a gap must fit several groups on a unit. See pairs.cl.
	severalGroups bool

	scratchpad   gpu.Table // each of its rows has the scratchpads of one group
	states       *gpu.Buffer
	scanner      *gpu.BatchScanner
	fill, lookUp *gpu.RateEstimate
}

func (p Params) newProgram(card *gpu.Card) (gpu.Program, error) {
	free, err := card.FreeMemory()
	if err != nil {
		return nil, err
	}
	l, err := chooseLayout(card, int64(p.N), free)
	if err != nil {
		return nil, err
	}
	prog := &gpuProgram{layout: l, jane: p.Jane, groupSize: groupSize(card), fill: new(gpu.RateEstimate), lookUp: new(gpu.RateEstimate)}
	prog.idleWarps = !card.GPU || int(l.groupHashes)+card.Warp <= prog.groupSize
	prog.severalGroups = card.HasWarpOps() && l.gap > 1 && l.groups > int64(card.Units)
	if err := prog.allocate(card); err != nil {
		return nil, err
	}
	prog.module, err = card.Build(prog.source())
	if err != nil {
		return nil, err
	}
	prog.scanner, err = card.NewBatchScanner(prog.module, prog.hashes())
	return prog, err
}

func (p *gpuProgram) source() string {
	parts := sha2.Source + pbkdf2.Source + salsa.Source + scryptSource
	if p.jane {
		parts = keccak.Source + janeSource
	}
	defines := fmt.Sprintf("#define GROUP %d\n", p.groupSize)
	if p.idleWarps {
		defines += "#define IDLE_WARPS\n"
	}
	if p.severalGroups {
		defines += "#define SEVERAL_GROUPS\n"
	}
	return defines + parts + stagingSource + pairsSource + romixSource + kernelSource + gpu.BatchScannerSource
}

func (p *gpuProgram) allocate(card *gpu.Card) (err error) {
	p.scratchpad, err = card.AllocTable(p.groups, p.groupHashes*p.scratchpadSize())
	if err != nil {
		return err
	}
	p.states, err = card.Alloc(p.hashes() * stateSize)
	return err
}

func (p *gpuProgram) Plan() engine.Plan { return p.scanner.Plan() }

func (p *gpuProgram) SelfTest() (gpu.Program, engine.Answer) {
	small := *p
	small.n = min(p.n, selfTestN)
	small.fill, small.lookUp = new(gpu.RateEstimate), new(gpu.RateEstimate)
	return &small, Params{N: uint64(small.n), Jane: p.jane}.spec().ReferenceAnswer()
}

func (p *gpuProgram) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	p.scanner.Scan(s, p, r, hits)
}

func (p *gpuProgram) Hash(s *gpu.Stream, in gpu.Inputs) {
	fill, fillSteps, lookUp := "fill", p.n, "look_up_gaps"
	switch p.gap {
	case 1:
		lookUp = "look_up"
	case halvesGap:
		fill, fillSteps, lookUp = "fill_halves", p.n/2, "look_up_halves"
	}
	p.launch(s, "first_kdf", in.Count, p.states, in.Headers, uint32(in.Stride()))
	p.loop(s, p.fill, fill, fillSteps, in.Count)
	p.loop(s, p.lookUp, lookUp, p.n, in.Count)
	p.launch(s, "last_kdf", in.Count, p.states, in.Results)
}

// launch runs a kernel with a thread for each hash.
func (p *gpuProgram) launch(s *gpu.Stream, kernel string, count int, args ...any) {
	grid := gpu.Grid{Groups: gpu.Groups(count, p.groupSize), GroupSize: p.groupSize}
	s.Launch(p.module, kernel, grid, append([]any{uint32(count)}, args...)...)
}

// loop runs one of the two loops of ROMix, cut into launches.
func (p *gpuProgram) loop(s *gpu.Stream, rate *gpu.RateEstimate, kernel string, steps int64, count int) {
	grid := gpu.Grid{Groups: gpu.Groups(count, int(p.groupHashes)), GroupSize: p.groupSize}

	// The fields of Layout, in romix.cl.
	layout := []uint32{uint32(count), uint32(p.groupHashes), uint32(p.rows()), uint32(p.scratchpad.RowsPerPart), uint32(p.gap), uint32(p.n - 1), entrySize}
	s.Loop(rate, uint64(steps), count, func(from, to uint64) {
		args := []any{layout, uint32(from), uint32(to), p.states}
		for part := range maxParts {
			args = append(args, p.scratchpad.Parts[min(part, len(p.scratchpad.Parts)-1)])
		}
		s.Launch(p.module, kernel, grid, args...)
	})
}
