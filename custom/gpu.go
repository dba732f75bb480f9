package custom

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/gpu"
)

// maxBatchBytes bounds the inputs of one launch, since each has a whole job.
const maxBatchBytes = 16 << 20

// A gpuProgram is the user's Kernel on a device. It is given inputs in place of headers; see [jobAt].
type gpuProgram struct {
	gpu.NoHeights
	encoder
	card   *gpu.Card
	source usercode.Source
	module *gpu.Module

	answers  []engine.Answer // Sum's results for the headers that check the Kernel
	selfTest engine.Answer   // the last answer, with an input in place of its header
	passed   bool            // the Kernel has given all the answers at least once

	buffer   *gpu.Buffer // holds the job, unless the job travels as an argument
	uploaded []byte      // the job that is in the buffer, or nil
}

func newProgram(card *gpu.Card, e encoder, runs []usercode.Run) (_ gpu.Program, err error) {
	p := &gpuProgram{encoder: e, card: card, answers: slices.Concat(runs...)}
	if p.source, err = e.code.Source(card.Props); err != nil {
		return nil, err
	}
	if p.source.InBuffer {
		if p.buffer, err = card.Alloc(int64(4 * p.source.JobWords)); err != nil {
			return nil, err
		}
	}
	if err := card.CheckBatchRoom(); err != nil {
		return nil, err
	}
	if p.module, err = card.BuildWhole(p.source.Text); err != nil {
		return nil, p.source.CompileError(err)
	}
	return p, nil
}

func (p *gpuProgram) Plan() engine.Plan {
	return engine.Plan{Grain: uint64(4 * p.card.Units * p.source.GroupSize), LargestBatch: uint64(maxBatchBytes / p.inputSize)}
}

// Load compares the Kernel with Sum. The self-test that follows has only one input,
// and could not say what is wrong.
func (p *gpuProgram) Load(s *gpu.Stream, _ uint64, _ epoch.Data, _ bool) {
	p.uploaded = nil
	err := p.check(s)
	if p.passed && errors.Is(err, powhash.ErrUnavailable) {
		err = fmt.Errorf("%w\nIt passed the same check when the Hasher was opened, so check the card's clocks, power and cooling", err)
	}
	p.passed = p.passed || err == nil
	s.Fail(err)
}

func (p *gpuProgram) check(s *gpu.Stream) error {
	device := p.card.Setup.Device
	hashBatch := func(work []powhash.Work, out []powhash.Result) error { return p.hashNow(s, work, out) }
	if err := p.code.CheckKernel(device, p.answers, hashBatch); err != nil {
		return err
	}
	if err := p.code.CheckSpread("Kernel", p.answers); err != nil {
		return err
	}

	// A random header serves a scan's test better than a real block, whose top bits are zero.
	last := p.answers[len(p.answers)-1]
	inputs, err := p.encode(s.Context(), []powhash.Work{last.Work})
	if err != nil {
		return err
	}
	p.selfTest = engine.Answer{Work: inputs[0], Result: last.Result}
	if right := s.ScansRight(p, p.selfTest, nil); right || s.Err() != nil {
		return s.Err()
	}
	return p.code.WrongSearch(device, last)
}

func (p *gpuProgram) hashNow(s *gpu.Stream, work []powhash.Work, out []powhash.Result) error {
	inputs, err := p.encode(s.Context(), work)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(inputs, int(p.card.Within(p.Plan()).LargestBatch)) {
		if err := s.Hash(p, batch, out[:len(batch)]); err != nil {
			return err
		}
		out = out[len(batch):]
	}
	return nil
}

func (p *gpuProgram) SelfTest() (gpu.Program, engine.Answer) { return p, p.selfTest }

func (p *gpuProgram) grid(threads uint64) gpu.Grid {
	return gpu.Grid{Groups: int(gpu.Groups(threads, uint64(p.source.GroupSize))), GroupSize: p.source.GroupSize}
}

func (p *gpuProgram) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	job := p.jobArgument(s, r.Header[jobAt:])
	s.Launch(p.module, "powhash_scan", p.grid(r.Count), job, r.Start, uint32(r.Count), engine.Top32(r.Target), hits)
}

// jobArgument returns the job's words, or the buffer that holds them. One buffer serves
// every search, since the queue runs an earlier launch before a later upload.
func (p *gpuProgram) jobArgument(s *gpu.Stream, job []byte) any {
	if !p.source.InBuffer {
		return usercode.Words(job)
	}
	if !bytes.Equal(job, p.uploaded) {
		p.uploaded = nil
		s.Upload(p.buffer, 0, job)
		if s.Err() == nil {
			p.uploaded = job
		}
	}
	return p.buffer
}

func (p *gpuProgram) Hash(s *gpu.Stream, in gpu.Inputs) {
	s.Launch(p.module, "powhash_hash", p.grid(uint64(in.Count)), in.Headers, uint32(in.Count), in.Results)
}
