package gpu

import (
	"cmp"
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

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

	scans, hashes Meter

	gate     chan struct{}
	inFlight sync.WaitGroup // calls that have left the gate but not finished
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

	queue, err := r.device.context.NewQueue()
	if err != nil {
		return err
	}
	r.device.own(queue)
	line := &timeline{queue: queue, launchTime: r.device.Setup.LaunchTime}
	r.idle = make(chan *Stream, streams)
	for range streams {
		r.idle <- &Stream{device: r.device, line: line}
	}
	if r.staged != nil {
		return nil // its kernels are tested as each stage is loaded
	}
	return r.Load(ctx, 0, nil)
}

func (r *runner) Shape() engine.Shape {
	plan := r.program.Plan()
	return engine.Shape{Streams: streams, Grain: plan.Grain, LargestBatch: cmp.Or(plan.LargestBatch, math.MaxUint64)}
}

// A call is a scan, a batch or a load.
type call struct {
	height   uint64
	epoch    engine.Epoch
	job      job
	followed bool // by another call, which will keep the device busy
}

// run enqueues a call, and when it has finished calls what enqueue returned.
func (r *runner) run(ctx context.Context, c call, enqueue func(*Stream) (collect func())) (busy time.Duration, err error) {
	var s *Stream
	select {
	case s = <-r.idle:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	s.ctx, s.err = ctx, nil
	defer func() {
		s.ctx = nil
		r.idle <- s
	}()

	select {
	case r.gate <- struct{}{}:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	r.makeReady(s, c.height, c.epoch)
	s.line.makeRoom(ctx, c.job)
	s.busy = 0
	collect := func() {}
	if s.Err() == nil && enqueue != nil {
		collect = enqueue(s)
	}
	s.flush(c.job)
	r.inFlight.Add(1)
	defer r.inFlight.Done()
	<-r.gate

	if err := s.drain(c.followed); err != nil {
		return 0, err
	}
	collect()
	return s.busy, nil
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
	_, err := r.run(ctx, call{height: height, epoch: epoch}, nil)
	return err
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
