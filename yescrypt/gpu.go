package yescrypt

import (
	_ "embed"
	"fmt"

	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/pbkdf2"
	"github.com/powhash/powhash/internal/salsa"
	"github.com/powhash/powhash/internal/sha2"
)

var (
	//go:embed cl/kernel.cl
	kernelSource string
	//go:embed cl/schedule.cl
	scheduleSource string
	//go:embed cl/lane.cl
	laneSource string
)

const (
	smallGroup  = 32 // threads in a group of any kernel but smix and fill_sboxes
	selfTestN   = 16 // small enough to make a hash quick
	maxParts    = 8  // the most buffers that V may be split into
	bPrefixSize = 32
)

// A gpuProgram is the [gpu.Program] of one set of parameters. A batch has at most as many
// hashes as its layout. cl/kernel.cl describes the kernels and their buffers.
type gpuProgram struct {
	gpu.NoHeights
	Params
	layout
	module   *gpu.Module
	scanner  *gpu.BatchScanner
	smixRate *gpu.RateEstimate

	allV                    gpu.Table // a row for each hash
	sboxes, bPrefixes, pers *gpu.Buffer
	persUploaded            bool
}

func (p Params) newProgram(card *gpu.Card) (gpu.Program, error) {
	return p.newProgramWith(card, p.layoutFor(card.Props))
}

func (p Params) newProgramWith(card *gpu.Card, l layout) (gpu.Program, error) {
	free, err := card.FreeMemory()
	if err != nil {
		return nil, err
	}
	g := &gpuProgram{Params: p, smixRate: new(gpu.RateEstimate)}
	vBytes := int64(p.N+1) * int64(2*p.R*subBlockBytes)
	sboxesBytes := int64(p.Version.sboxesBytes())
	perHash := vBytes + sboxesBytes + bPrefixSize + gpu.BatchScannerBytes
	if least := perHash + maxPers; least > free {
		return nil, card.Shortage(least, free)
	}
	fit := min((card.ScratchRoom(free)-maxPers)/perHash, card.MaxAlloc/vBytes*maxParts, card.MaxAlloc/sboxesBytes)
	g.layout = l.atMost(max(fit, 1), card.Units)

	hashes := int64(g.hashes())
	if g.allV, err = card.AllocTable(hashes, vBytes); err != nil {
		return nil, err
	}
	if g.sboxes, err = card.Alloc(hashes * sboxesBytes); err != nil {
		return nil, err
	}
	if g.bPrefixes, err = card.Alloc(hashes * bPrefixSize); err != nil {
		return nil, err
	}
	if g.pers, err = card.Alloc(maxPers); err != nil {
		return nil, err
	}
	if g.module, err = card.Build(g.source()); err != nil {
		return nil, err
	}
	g.scanner, err = card.NewBatchScanner(g.module, hashes)
	return g, err
}

func (p *gpuProgram) source() string {
	defines := fmt.Sprintf("#define VERSION %d\n#define FILL_GROUP %d\n", p.Version, p.fillGroup())
	defines += gpu.DefineParts(len(p.allV.Parts), "u32x4")
	if p.HeaderSize != 0 {
		defines += "#define ANY_HEADER_SIZE\n"
	}
	return defines + sha2.Source + pbkdf2.Source + salsa.Source + gpu.BatchScannerSource +
		kernelSource + scheduleSource + laneSource + p.smixSource()
}

// fillGroup returns the threads in a group of fill_sboxes. Version 1.0 has few hashes in flight,
// and small groups spread them over more multiprocessors.
func (p *gpuProgram) fillGroup() int {
	if p.Version == Version10 {
		return 4
	}
	return smallGroup
}

func (p *gpuProgram) Plan() engine.Plan { return p.scanner.Plan() }

// SelfTest runs the same kernels with a small N, and takes its answer from the reference.
func (p *gpuProgram) SelfTest() (gpu.Program, engine.Answer) {
	short := *p
	short.N = min(p.N, selfTestN)
	short.smixRate = new(gpu.RateEstimate)
	short.persUploaded = false
	return &short, short.spec("").ReferenceAnswer()
}

func (p *gpuProgram) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	p.scanner.Scan(s, p, r, hits)
}

func (p *gpuProgram) Hash(s *gpu.Stream, in gpu.Inputs) {
	if !p.persUploaded {
		s.Upload(p.pers, 0, []byte(p.Pers))
		p.persUploaded = s.Err() == nil
	}
	steps, writeBacks := p.smix2Steps()
	steps += p.N // SMix1
	if p.Version == Version10 {
		steps += p.R - 1 // the expansion of X
	}
	params := []uint32{uint32(p.N), uint32(p.R), uint32(writeBacks), uint32(p.allV.RowsPerPart)}
	batch, pers := p.batch(in)
	grid := p.grid(in.Count)

	s.Launch(p.module, "initial_pbkdf2", gridOf(8*in.Count, smallGroup), p.allV.AppendParts(params, batch, in.Headers, pers, p.bPrefixes)...)
	s.Launch(p.module, "fill_sboxes", gridOf(in.Count, p.fillGroup()), p.allV.AppendParts(params, batch, p.sboxes)...)
	s.Loop(p.smixRate, uint64(steps), grid.Groups, func(from, to uint64) {
		s.Launch(p.module, "smix", grid, p.allV.AppendParts(params, uint32(p.groupHashes()), uint32(from), uint32(to), p.sboxes)...)
	})
	s.Launch(p.module, "final_hash", gridOf(in.Count, smallGroup), p.allV.AppendParts(params, batch, pers, p.bPrefixes, in.Results)...)
}

// batch returns the kernels' Batch, and the buffer that holds the personalization.
func (p *gpuProgram) batch(in gpu.Inputs) ([]uint32, *gpu.Buffer) {
	count, size := uint32(in.Count), uint32(in.Length)
	if p.PersIsHeader {
		return []uint32{count, size, size, uint32(4 * in.Stride())}, in.Headers
	}
	return []uint32{count, size, uint32(len(p.Pers)), 0}, p.pers
}

// gridOf returns a grid of at least so many threads.
func gridOf(threads, groupSize int) gpu.Grid {
	return gpu.Grid{Groups: gpu.Groups(threads, groupSize), GroupSize: groupSize}
}
