package sha256d

import (
	_ "embed"
	"fmt"

	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/sha2"
)

//go:embed kernel.cl
var kernelSource string

// fixedWords is how many schedule words have a term that does not vary.
const fixedWords = 34

// A program is sha256d on a device.
type program struct {
	module              *gpu.Module
	units, group, turns int
}

func newProgram(d *gpu.Device) (gpu.Program, error) {
	return buildProgram(d, min(256, d.MaxGroup), 8, "")
}

func buildProgram(d *gpu.Device, group, turns int, defines string) (gpu.Program, error) {
	module, err := d.Build(fmt.Sprintf("#define GROUP %d\n#define TURNS %d\n%s%s%s", group, turns, defines, sha2.Source, kernelSource))
	return &program{module, d.Units, group, turns}, err
}

func (p *program) Plan() gpu.Plan { return gpu.Plan{Grain: uint64(p.units * p.group * p.turns)} }

func (p *program) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	var j job
	j.prepare(r.Header, &r.Target)
	words := append(j.digest.appendTo(j.header.appendTo(nil, 3, 3), 0, 7), j.limit, 1, 1<<29, 1<<22, 1<<25, 1<<15)
	grid := gpu.Grid{Groups: int(gpu.Groups(r.Count, uint64(p.group*p.turns))), GroupSize: p.group}
	s.Launch(p.module, "scan", grid, words, uint32(r.Start), uint32(r.Count), hits)
}

// appendTo appends the kernel's Block.
func (b *block) appendTo(words []uint32, first, last int) []uint32 {
	words = append(append(words, b.start[:]...), b.early[:]...)
	for t := range fixedWords {
		if t >= 18 || t >= 16 && first == 0 {
			words = append(words, b.terms[t])
		} else {
			words = append(words, b.wk[t])
		}
	}
	return words
}

func (p *program) Hash(s *gpu.Stream, in gpu.Inputs) {
	s.Launch(p.module, "hash", gpu.Grid{Groups: gpu.Groups(in.Count, 64), GroupSize: 64}, in.Headers, uint32(in.Count), in.Results)
}
