package gpu

import (
	"cmp"
	"context"
	"math"
	"sync"
	"sync/atomic"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
)

// With two streams, one call is queued while the other runs.
const streams = 2

// A runner is an engine.Device. A call takes a stream, enqueues all its work
// while it holds the gate, and waits for that work outside the gate.
type runner struct {
	device  *Device
	program Program
	staged  Staged // the program, or nil
	idle    chan *Stream

	gate     chan struct{}
	inFlight sync.WaitGroup // calls that have left the gate but not finished
	queued   atomic.Int32   // and their number
	ready    bool           // stage is loaded and has passed its self-test
	stage    uint64
	suspect  atomic.Bool
}

func (r *runner) start(ctx context.Context, newProgram func(*Device) (Program, error)) error {
	program, err := newProgram(r.device)
	if err != nil {
		return err
	}
	r.program = program
	r.staged, _ = program.(Staged)

	r.idle = make(chan *Stream, streams)
	var queue driver.Queue
	for range streams {
		if queue == nil || !program.Plan().Exclusive {
			if queue, err = r.device.context.NewQueue(); err != nil {
				return err
			}
			r.device.own(queue)
		}
		r.idle <- &Stream{device: r.device, queue: queue}
	}
	if r.staged != nil {
		return nil // its kernels are tested as each stage is loaded
	}
	return r.Load(ctx, 0, nil)
}

func (r *runner) Shape() engine.Shape {
	plan := r.program.Plan()
	return engine.Shape{Streams: streams, Grain: plan.Grain, Most: cmp.Or(plan.Most, math.MaxUint64)}
}

// run enqueues n hashes at a height, and when it has finished calls what enqueue returned.
func (r *runner) run(ctx context.Context, n, height uint64, epoch engine.Epoch, enqueue func(*Stream) (collect func())) error {
	var s *Stream
	select {
	case s = <-r.idle:
	case <-ctx.Done():
		return ctx.Err()
	}
	s.ctx, s.err = ctx, nil
	r.device.calls.Add(1)
	defer func() {
		s.ctx = nil
		r.device.calls.Add(-1)
		r.idle <- s
	}()

	select {
	case r.gate <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	collect := func() {}
	if r.makeReady(s, height, epoch); s.Err() == nil && enqueue != nil {
		collect = enqueue(s)
	}
	r.inFlight.Add(1)
	defer r.inFlight.Done()
	behind := r.queued.Add(1) > 1
	defer r.queued.Add(-1)
	<-r.gate

	if err := s.endCall(n, behind); err != nil {
		return err
	}
	collect()
	return nil
}

func (r *runner) makeReady(s *Stream, height uint64, epoch engine.Epoch) {
	var stage uint64
	if r.staged != nil {
		stage = r.staged.Stage(height)
	}
	suspect := r.suspect.Swap(false)
	if r.ready && stage == r.stage && !suspect {
		return
	}
	r.inFlight.Wait()
	if r.staged != nil {
		r.staged.Load(s, height, epoch, suspect)
	}
	if r.ready = false; s.Wait() != nil {
		return // the next Load goes on from here
	}
	r.selfTest(s, height, epoch)
	if r.ready, r.stage = s.Wait() == nil, stage; !r.ready && s.ctx.Err() == nil {
		r.suspect.Store(true)
	}
}

func (r *runner) Load(ctx context.Context, height uint64, epoch engine.Epoch) error {
	return r.run(ctx, 0, height, epoch, nil)
}

func (r *runner) Distrust() { r.suspect.Store(true) }

func (r *runner) Admit(lo, hi uint64) error {
	if r.staged == nil {
		return nil
	}
	return r.staged.Admit(lo, hi)
}

func (r *runner) Anticipate(lo, hi uint64) {
	if r.staged != nil {
		r.staged.Anticipate(lo, hi)
	}
}

func (r *runner) Close() error {
	if program, ok := r.program.(interface{ Close() }); ok {
		program.Close()
	}
	return r.device.close()
}
