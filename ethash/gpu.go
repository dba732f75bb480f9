package ethash

import (
	_ "embed"
	"encoding/binary"
	"fmt"

	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/keccak"
)

//go:embed cl/kernel.cl
var kernelSource string

// A layout is how the kernels are fitted to a device.
type layout struct {
	groupSize int // threads in a group: a multiple of 8
	hashes    int // hashes that a team of 8 threads interleaves: 1, 2, 4 or 8
}

func layoutFor(card *gpu.Card) layout {
	switch {
	case !card.GPU:
		return layout{groupSize: 8, hashes: 1}
	case !card.HasWarpOps():
		return layout{groupSize: 64, hashes: 4}
	}
	return layout{groupSize: 128, hashes: 4}
}

// A gpuProgram is Ethash on a device. One pair of kernels serves every height.
type gpuProgram struct {
	*variant
	layout
	card    *gpu.Card
	dataset *dag.DeviceDataset

	module *gpu.Module
	parts  int           // the buffers of the dataset that module was compiled for
	known  engine.Answer // the self-test's answer at the loaded height
}

func (v *variant) newProgram(card *gpu.Card) (gpu.Program, error) {
	return v.newProgramWith(card, layoutFor(card))
}

func (v *variant) newProgramWith(card *gpu.Card, l layout) (_ gpu.Program, err error) {
	p := &gpuProgram{variant: v, layout: l, card: card}
	p.dataset, err = v.dag.NewDeviceDataset(card)
	return p, err
}

func (p *gpuProgram) Plan() engine.Plan {
	return engine.Plan{Grain: uint64(8 * p.card.Units * p.groupSize), LargestBatch: gpu.AnyBatch}
}

func (p *gpuProgram) Admit(lo, hi uint64) error { return p.dataset.Admit(lo, hi) }

func (p *gpuProgram) Precompile(_, _ uint64) {}

func (p *gpuProgram) Close() {}

func (p *gpuProgram) Stage(height uint64) uint64 {
	number, _, _ := p.SeedEpoch(height)
	return number
}

func (p *gpuProgram) Load(s *gpu.Stream, height uint64, data epoch.Data, suspect bool) {
	e := dag.Of(data)
	s.Fail(p.compileFor(p.dataset.PartsOf(e.Number)))
	p.dataset.Load(s, e, suspect)
	if s.Err() != nil {
		return
	}
	var err error
	p.known, err = e.Answer(s, p.card.Setup, height)
	s.Fail(err)
}

func (p *gpuProgram) compileFor(parts int) error {
	if parts == p.parts {
		return nil
	}
	defines := fmt.Sprintf("#define GROUP %d\n#define HASHES %d\n%s", p.groupSize, p.hashes, dag.DefineParts(parts))
	module, err := p.card.Build(defines + keccak.Source + dag.Source + kernelSource)
	if err != nil {
		return err
	}
	p.module.Free()
	p.module, p.parts = module, parts
	return nil
}

func (p *gpuProgram) SelfTest() (gpu.Program, engine.Answer) { return p, p.known }

func (p *gpuProgram) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	p.launch(s, "scan", r.Count, gpu.Words(r.Header[:32], 32), r.Start, binary.BigEndian.Uint64(r.Target[:]), hits)
}

func (p *gpuProgram) Hash(s *gpu.Stream, in gpu.Inputs) {
	p.launch(s, "hash", uint64(in.Count), in.Headers, in.Results)
}

// launch runs a kernel with a thread for each hash, and gives it the dataset after args.
func (p *gpuProgram) launch(s *gpu.Stream, kernel string, count uint64, args ...any) {
	d := p.dataset
	args = append(args, uint32(count), dag.DeviceDivisor(d.Entries), uint32(d.RowsPerPart), uint32(dag.PageSize))
	s.Launch(p.module, kernel, gpu.Grid{Groups: int(gpu.Groups(count, uint64(p.groupSize))), GroupSize: p.groupSize}, d.AppendParts(args...)...)
}
