package gpu

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
)

// A runner is an [engine.Runner]. A call takes a stream, enqueues all its work
// while it holds the gate, and waits for that work outside the gate.
type runner struct {
	engine.Planner // the program

	card    *Card
	program Program
	idle    chan *Stream

	scans, hashes RateEstimate

	gate     chan struct{}  // a lock that a cancelled call can stop waiting for
	inFlight sync.WaitGroup // calls that have left the gate but not finished
	ready    bool           // stage is loaded and has passed its self-test
	stage    uint64
	suspect  atomic.Bool
}

func (r *runner) start(ctx context.Context, newProgram func(*Card) (Program, error)) error {
	if err := r.card.checkStreamRoom(); err != nil {
		return err
	}
	program, err := newProgram(r.card)
	if err != nil {
		return err
	}
	r.program, r.Planner = program, program
	if err := r.card.checkReserve(); err != nil {
		return err
	}

	queue, err := r.card.context.NewQueue()
	if err != nil {
		return err
	}
	r.card.own(queue)
	shared := &timeline{queue: queue, launchTime: r.card.Setup.LaunchTime, nap: nap}
	r.idle = make(chan *Stream, engine.Streams)
	for range engine.Streams {
		r.idle <- &Stream{card: r.card, timeline: shared}
	}
	if r.card.Setup.Spec.HasDataset() {
		return nil // its kernels are tested as each stage is loaded
	}
	return r.Load(ctx, 0, nil)
}

// A call is a scan, a batch or a load.
type call struct {
	height   uint64
	data     epoch.Data
	workload workload
	hasNext  bool // another call follows, and will keep the device busy
}

// run enqueues a call's work and waits for it. If that succeeds, it calls collect to read the results.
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
	r.makeReady(s, c.height, c.data)
	s.timeline.makeRoom(ctx, c.workload)
	s.busy = 0
	collect := func() {}
	if s.Err() == nil && enqueue != nil {
		collect = enqueue(s)
	}
	s.flush(c.workload)
	r.inFlight.Add(1)
	defer r.inFlight.Done()
	<-r.gate

	if err := s.drain(c.hasNext); err != nil {
		return 0, err
	}
	collect()
	return s.busy, nil
}

// makeReady loads and tests the stage of a height, unless that is done. Its caller
// holds the gate.
func (r *runner) makeReady(s *Stream, height uint64, data epoch.Data) {
	stage := r.program.Stage(height)
	suspect := r.suspect.Swap(false)
	if r.ready && stage == r.stage && !suspect {
		return
	}
	r.inFlight.Wait()
	r.ready = false
	r.program.Load(s, height, data, suspect)
	if s.Wait() != nil {
		return // the next Load resumes an unfinished build
	}
	r.selfTest(s, data)
	err := s.Wait()
	r.ready, r.stage = err == nil, stage
	if err != nil && s.ctx.Err() == nil {
		r.suspect.Store(true)
	}
}

func (r *runner) Load(ctx context.Context, height uint64, data epoch.Data) error {
	_, err := r.run(ctx, call{height: height, data: data}, nil)
	return err
}

func (r *runner) Plan() engine.Plan { return r.card.Within(r.program.Plan()) }

func (r *runner) Invalidate() { r.suspect.Store(true) }

func (r *runner) stop() {
	if r.program != nil {
		r.program.Close()
	}
}

func (r *runner) Close() error {
	r.stop()
	return r.card.close()
}
