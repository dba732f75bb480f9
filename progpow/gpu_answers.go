package progpow

import (
	"context"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/gpu"
)

// An answer is the CPU's hash that a stage's kernels must match. A light hash takes
// longer than all the rest of a change of period, so it is computed ahead.
type answer struct {
	engine.Answer
	err  error
	done chan struct{}
}

// Rehearsal implements [gpu.Rehearser].
func (p *program) Rehearsal() (gpu.Program, engine.Answer) { return p, p.known }

// wantAnswer returns the answer for a stage of the epoch, done or on its way.
func (p *program) wantAnswer(stage uint64, data *epochData) *answer {
	if p.latest != nil && p.latest.Height == stage {
		return p.latest
	}
	a := &answer{done: make(chan struct{})}
	a.Work = NewWork(epochSeed(1), 0x0807060504030201, stage) // any input whose words all differ
	p.latest = a

	// The epoch may be freed first, so hold its cache too.
	held := &epoch.Held[*epochData]{Data: &epochData{cache: data.cache, entries: data.entries, table: data.table}}
	release := caches.Retain(data.cache.key)
	p.answering.Go(func() {
		defer close(a.done)
		defer release()
		setup, out := p.device.Setup, make([]powhash.Result, 1)
		a.err = p.newBuilder(setup.Backend).Hash(setup.Life, engine.Batch{Work: []powhash.Work{a.Work}, Out: out, Epoch: held})
		a.Result = out[0]
	})
	return a
}

func (a *answer) wait(ctx context.Context) (engine.Answer, error) {
	if err := epoch.Wait(ctx, a.done); err != nil {
		return engine.Answer{}, err
	}
	return a.Answer, a.err
}
