package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"sync/atomic"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/pool"
)

// A miner has one worker for each device.
type miner struct {
	ctx     context.Context // ends when the miner is closed, or has no worker left
	end     context.CancelCauseFunc
	log     *log.Logger
	workers []*worker
	stopped atomic.Int32 // how many workers have failed for good
	running cli.Group
	last    *assignment
}

// A worker is one Hasher, which searches on a goroutine of its own.
type worker struct {
	hasher      powhash.Hasher
	monitor     *monitor
	assignments cli.Latest[*assignment]

	shownBackgroundErr string // the log has this already
}

// An assignment is a job that all the workers take pieces of until it ends.
type assignment struct {
	*pool.Job

	// Pieces are numbered on from the last job's, so that a job sent twice is not searched twice.
	first uint64
	taken atomic.Uint64

	skips atomic.Int32 // how many workers cannot mine the job
}

func startMiner(ctx context.Context, o options, logger *log.Logger) (*miner, error) {
	// A random first piece keeps a restart, and other miners of one header, off the same nonces.
	m := &miner{log: logger, last: &assignment{Job: new(pool.Job), first: uint64(rand.Uint32())}}
	m.ctx, m.end = context.WithCancelCause(ctx)
	if err := m.open(o.algorithm, o.configs); err != nil {
		m.close()
		return nil, err
	}
	for _, w := range m.workers {
		w.monitor = newMonitor(w.hasher.Info().Device, o.heat, logger)
		m.running.Go(func() { w.monitor.watch(m.ctx) })
		m.running.Go(func() { m.work(w) })
	}
	return m, nil
}

// open leaves out a device that fails, unless all do.
func (m *miner) open(algorithm powhash.Algorithm, configs []powhash.Config) error {
	var failures []error
	for _, config := range configs {
		config.Progress = (&buildLog{log: m.log, device: config.Device}).report
		hasher, err := cli.Open(m.ctx, algorithm, config, func(text string) { m.log.Print(text) })
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", deviceName(config.Device), err))
			continue
		}
		m.workers = append(m.workers, &worker{hasher: hasher, assignments: cli.NewLatest[*assignment]()})
		m.log.Printf("mining %s on %s", algorithm.Name(), cli.Describe(hasher.Info()))
	}
	if len(m.workers) == 0 {
		return errors.Join(failures...)
	}
	for _, err := range failures {
		m.log.Printf("not mining on %v", err)
	}
	return nil
}

// assign gives every worker a job. The last job's context has ended, which stops its searches.
func (m *miner) assign(job *pool.Job) {
	m.last = &assignment{Job: job, first: m.last.first + min(m.last.taken.Load(), m.last.Pieces)}
	for _, w := range m.workers {
		w.assignments.Put(m.last)
	}
}

// work mines one assignment after another. A worker that has failed skips them all.
func (m *miner) work(w *worker) {
	var failure error
	for {
		var a *assignment
		select {
		case a = <-w.assignments:
		case <-m.ctx.Done():
			return
		}
		if failure != nil {
			m.skip(a, failure)
			continue
		}

		switch err := w.search(a); {
		case err == nil:
		case errors.Is(err, powhash.ErrHeight) || errors.Is(err, powhash.ErrMemory):
			m.log.Printf("%s skips this job: %v", cli.Describe(w.hasher.Info()), err)
			m.skip(a, err)
		default:
			failure = err
			m.log.Printf("%s has stopped: %v", cli.Describe(w.hasher.Info()), err)
			if int(m.stopped.Add(1)) == len(m.workers) {
				m.end(errors.New("there is nothing left to mine on"))
				return
			}
			m.skip(a, err)
		}
	}
}

// skip declines a job once every worker has skipped it, so that another pool gets the rig.
func (m *miner) skip(a *assignment, reason error) {
	if int(a.skips.Add(1)) == len(m.workers) {
		a.Decline(reason)
	}
}

// search takes pieces of the job until none is left or the job ends.
//
// It needs no Prepare. Search builds the job's epoch, starts on the next epoch as the chain nears
// it, and frees the previous epoch when memory is short. A job that ends throws no build away.
func (w *worker) search(a *assignment) error {
	for {
		ctx, release := w.monitor.whileCool(a.Context)
		n := a.taken.Add(1) - 1
		if a.Context.Err() != nil || n >= a.Pieces {
			release()
			return nil
		}

		piece := a.Piece((a.first + n) % a.Pieces)
		_, err := w.hasher.Search(ctx, piece.Job, func(s powhash.Solution) bool {
			piece.Submit(s)
			return true
		})
		release()
		if err != nil && !errors.Is(err, powhash.ErrExhausted) && !errors.Is(err, context.Canceled) {
			return err
		}
	}
}

func (m *miner) close() {
	m.end(nil)
	m.running.Wait()
	for _, w := range m.workers {
		if err := w.hasher.Close(); err != nil {
			m.log.Print(err)
		}
	}
	m.showBackgroundErrs() // Close has waited for the last writes
}
