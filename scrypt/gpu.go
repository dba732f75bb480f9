package scrypt

import (
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/keccak"
	"github.com/powhash/powhash/internal/pbkdf2"
	"github.com/powhash/powhash/internal/salsa"
	"github.com/powhash/powhash/internal/sha2"
)

var (
	//go:embed scrypt.cl
	scryptSource string
	//go:embed jane.cl
	janeSource string
	//go:embed team.cl
	teamSource string
	//go:embed kernel.cl
	kernelSource string
)

// rehearsalN is enough for a self-test to look up entries on both sides of a gap.
const rehearsalN = 16

// A program is one of the functions on a device. Its kernels take N and the gap
// as arguments, so all of scrypt is one binary, and all of scrypt-jane another.
type program struct {
	layout
	jane   bool
	group  int
	module *gpu.Module

	table                    gpu.Table // a row of it is the table of one group
	states, headers, digests *gpu.Buffer
	fill, lookUp             *gpu.Loop
}

func (p Params) newProgram(d *gpu.Device) (gpu.Program, error) {
	free, err := d.FreeMemory()
	if err != nil {
		return nil, err
	}
	l, err := chooseLayout(d, int64(p.N), free)
	if err != nil {
		return nil, err
	}
	prog := &program{layout: l, jane: p.Jane, group: groupSize(d), fill: new(gpu.Loop), lookUp: new(gpu.Loop)}
	if err := prog.allocate(d); err != nil {
		return nil, err
	}
	prog.module, err = d.Build(prog.source())
	return prog, err
}

func (p *program) source() string {
	parts := sha2.Source + pbkdf2.Source + salsa.Source + scryptSource
	if p.jane {
		parts = keccak.Source + janeSource
	}
	return fmt.Sprintf("#define GROUP %d\n%s%s%s", p.group, parts, teamSource, kernelSource)
}

func (p *program) allocate(d *gpu.Device) (err error) {
	if p.table, err = d.AllocTable(p.groups, p.lanes*p.tableSize()); err != nil {
		return err
	}
	if p.states, err = d.Alloc(p.hashes() * stateSize); err != nil {
		return err
	}
	if p.headers, err = d.Alloc(p.hashes() * headerSize); err != nil {
		return err
	}
	p.digests, err = d.Alloc(p.hashes() * digestSize)
	return err
}

func (p *program) Plan() gpu.Plan { return gpu.Plan{Grain: uint64(p.hashes()), Exclusive: true} }

func (p *program) Rehearsal() (gpu.Program, engine.Answer) {
	small := *p
	small.n = min(p.n, rehearsalN)
	small.fill, small.lookUp = new(gpu.Loop), new(gpu.Loop)

	params := Params{N: uint64(small.n), Jane: p.jane}
	b := engine.Batch{Work: []powhash.Work{params.genesis().Work}, Out: make([]powhash.Result, 1)}
	_ = newRefKernel(params, make([]entry, small.n)).Hash(context.Background(), b) // it fails only if told to stop
	return &small, engine.Answer{Work: b.Work[0], Result: b.Out[0]}
}

func (p *program) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	header := make([]uint32, 20)
	for i := range header {
		header[i] = binary.LittleEndian.Uint32(r.Header[4*i:])
	}
	in := gpu.Inputs{Length: len(r.Header), Headers: p.headers, Results: p.digests}
	for done := uint64(0); done < r.Count && s.Err() == nil; done += uint64(p.hashes()) {
		count := int(min(r.Count-done, uint64(p.hashes())))
		p.launch(s, "spread", count, p.headers, header, uint32(in.Length/4), uint32(r.Start+done))
		p.round(s, in, 0, count)
		p.launch(s, "sift", count, p.digests, binary.BigEndian.Uint32(r.Target[:]), uint32(done), hits)
	}
}

func (p *program) Hash(s *gpu.Stream, in gpu.Inputs) {
	for first := 0; first < in.Count; first += int(p.hashes()) {
		p.round(s, in, first, min(in.Count-first, int(p.hashes())))
	}
}

// round hashes no more inputs than there are tables.
func (p *program) round(s *gpu.Stream, in gpu.Inputs, first, count int) {
	lookUp := "look_up"
	if p.gap > 1 {
		lookUp = "look_up_gaps"
	}
	p.launch(s, "begin", count, uint32(first), p.states, in.Headers, uint32(in.Length/4))
	p.loop(s, p.fill, "fill", count)
	p.loop(s, p.lookUp, lookUp, count)
	p.launch(s, "end", count, uint32(first), p.states, in.Results)
}

// launch runs a kernel with a thread for each hash.
func (p *program) launch(s *gpu.Stream, kernel string, count int, args ...any) {
	grid := gpu.Grid{Groups: gpu.Groups(count, p.group), GroupSize: p.group}
	s.Launch(p.module, kernel, grid, append([]any{uint32(count)}, args...)...)
}

// loop runs one of the two loops of ROMix.
func (p *program) loop(s *gpu.Stream, l *gpu.Loop, kernel string, count int) {
	grid := gpu.Grid{Groups: gpu.Groups(count, int(p.lanes)), GroupSize: p.group}
	layout := []uint32{uint32(count), uint32(p.lanes), uint32(p.rows()), uint32(p.table.RowsPerPart), uint32(p.gap), uint32(p.n - 1), entrySize}
	s.Loop(l, uint64(p.n), count, func(from, to uint64) {
		args := []any{layout, uint32(from), uint32(to), p.states}
		for part := range maxParts {
			args = append(args, p.table.Parts[min(part, len(p.table.Parts)-1)])
		}
		s.Launch(p.module, kernel, grid, args...)
	})
}
