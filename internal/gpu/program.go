// Package gpu runs a family's kernels on any driver.
//
// A family supplies a [Program], which says what to launch. This package opens the device,
// compiles and caches, keeps the next launch queued, collects hits, rescans on overflow, tests
// each new kernel, and waits for enqueued work before any call returns.
//
// Kernels are written once, in the subset that OpenCL C 1.2 and CUDA C++ share,
// with the help of prelude.cl.
package gpu

import (
	"context"
	"errors"
	"math"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
)

// A Program is a family's kernels on one device. Its Scan, Hash, SelfTest and Load
// are called one at a time. They only enqueue work, and the Stream keeps any error.
type Program interface {
	engine.Planner

	// Scan hashes the range, and calls the prelude's report_hit with hits and
	// nonce - r.Start for each nonce that meets the target. It may report others
	// that meet it in their [engine.Top32], but none outside the range.
	Scan(s *Stream, r engine.Range, hits *Buffer)

	// Hash hashes the inputs.
	Hash(s *Stream, in Inputs)

	// SelfTest returns the same compiled kernels with parameters that make a hash
	// quick, and the answer that they must give with those. It follows each Load.
	SelfTest() (Program, engine.Answer)

	// Stage returns a value that heights have in common if they need the same
	// code and data. It may be called at any time.
	Stage(height uint64) uint64

	// Load makes Scan and Hash work at the height. Nothing else is running on the device. If
	// suspect is set, a fault may have corrupted what is loaded. Load must then drop it even if
	// the Stream has failed, since the next Load will not have suspect set. After a failure, Load
	// is called again before any Scan or Hash.
	Load(s *Stream, height uint64, data epoch.Data, suspect bool)

	// Close ends the Program's goroutines. What it built or allocated on its
	// Card is freed for it afterwards.
	Close()
}

// NoHeights is embedded by a [Program] that is the same at every height.
type NoHeights struct{}

// Stage implements [Program].
func (NoHeights) Stage(uint64) uint64 { return 0 }

// Load implements [Program].
func (NoHeights) Load(*Stream, uint64, epoch.Data, bool) {}

// Admit implements [engine.Planner].
func (NoHeights) Admit(_, _ uint64) error { return nil }

// Precompile implements [engine.Planner].
func (NoHeights) Precompile(_, _ uint64) {}

// Close implements [Program].
func (NoHeights) Close() {}

// AnyBatch is the [engine.Plan.LargestBatch] of a Program that sets no limit.
const AnyBatch = math.MaxUint64

// Inputs is a batch on the device.
type Inputs struct {
	Count, Length int     // of the headers; the length is in bytes
	Headers       *Buffer // each padded with zeros to whole words

	// Results has, for each header, 8 words of the digest, least significant
	// first, and then, with [engine.Spec.HasMix], the 32 bytes of the mix.
	Results *Buffer
}

// Stride returns the words from the start of one header to the start of the next.
func (in Inputs) Stride() int { return Groups(in.Length, 4) }

// Opener returns an [engine.Spec.OpenDevice] that runs what newProgram makes.
func Opener(newProgram func(*Card) (Program, error)) func(context.Context, engine.Setup) (engine.Runner, error) {
	return func(ctx context.Context, setup engine.Setup) (engine.Runner, error) {
		opened, err := driver.Open(setup.Device)
		if err != nil {
			return nil, err
		}
		// The driver may have less memory than it reports, as when the card also drives a desktop. So
		// a start that runs out of memory is tried again with a smaller budget.
		for card := newCard(opened, setup); ; {
			r := &runner{card: card, gate: make(chan struct{}, 1)}
			err := r.start(ctx, newProgram)
			if err == nil {
				return r, nil
			}
			if !errors.Is(err, powhash.ErrMemory) || !card.shrink() {
				return nil, errors.Join(err, r.Close())
			}
			r.stop()
			_ = card.releaseAll() // if that fails, so will the next start
		}
	}
}
