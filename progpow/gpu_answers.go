package progpow

import (
	"context"

	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/link"
)

// An answer is the CPU's hash that a stage's kernels must match. Computing it from the
// light cache takes longer than all the rest of a change of period, so it is done ahead.
type answer struct {
	engine.Answer
	stage uint64
	err   error
	done  chan struct{}
}

// SelfTest implements [gpu.Program].
func (p *gpuProgram) SelfTest() (gpu.Program, engine.Answer) { return p, p.known }

// wantAnswer returns the answer for a stage of the epoch, which may still be being computed.
func (p *gpuProgram) wantAnswer(stage uint64, e *dag.Epoch) *answer {
	if p.latest != nil && p.latest.stage == stage {
		return p.latest
	}
	a := &answer{stage: stage, done: make(chan struct{})}
	p.latest = a

	light := e.Light() // since e may be freed first
	p.answering.Go(func() {
		defer close(a.done)
		defer light.Free()
		a.Answer, a.err = light.Answer(p.card.Setup.Life, p.card.Setup, stage)
	})
	return a
}

func (a *answer) wait(ctx context.Context) (engine.Answer, error) {
	if err := link.Wait(ctx, a.done); err != nil {
		return engine.Answer{}, err
	}
	return a.Answer, a.err
}
