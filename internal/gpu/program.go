// Package gpu runs a family's kernels on any driver.
//
// A family supplies a [Program], which says what to launch. This package opens
// the device, compiles and caches, keeps the next launch queued, collects hits,
// rescans on overflow, tests each new kernel, and drains on every exit.
//
// Kernels are written once, in the subset that OpenCL C 1.2 and CUDA C++ share,
// with the help of prelude.cl.
package gpu

import (
	"context"
	"errors"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
)

// A Program is a family's kernels on one device. Its Scan, Hash and Load are
// called one at a time. They only enqueue work, and the Stream keeps any error.
//
// What it builds or allocates on its Device is freed for it. If it has more to
// end, such as a goroutine, it has a method Close(), which is called first.
type Program interface {
	Plan() Plan

	// Scan hashes the range, and calls the prelude's report with hits and
	// nonce - r.Start for each nonce that meets the target. It may report
	// others whose digests' top 32 bits do, but none outside the range.
	Scan(s *Stream, r engine.Range, hits *Buffer)

	// Hash hashes the inputs.
	Hash(s *Stream, in Inputs)
}

// A Plan says how a Program likes its work cut.
type Plan struct {
	Grain        uint64 // a call is most efficient with a multiple of this many hashes
	LargestBatch uint64 // inputs in one Hash; zero for any number
}

// Inputs is a batch on the device.
type Inputs struct {
	Count, Length int     // of the headers; the length is in bytes
	Headers       *Buffer // end to end

	// Results has, for each header, 8 words of the digest, least significant
	// first, and then, if the algorithm uses heights, the 32 bytes of the mix.
	Results *Buffer
}

// A Staged program needs other code or data at other heights.
type Staged interface {
	// Stage returns a value that heights have in common if they need the same.
	// It, Admit and Anticipate may be called at any time.
	Stage(height uint64) uint64

	// Admit and Anticipate are those of [engine.Device].
	Admit(lo, hi uint64) error
	Anticipate(lo, hi uint64)

	// Load makes Scan and Hash work at the height. Nothing else is running on
	// the device. If suspect is set, what is loaded may have been damaged.
	// After a failure it is called again before any Scan or Hash.
	Load(s *Stream, height uint64, epoch engine.Epoch, suspect bool)
}

// A Rehearser is a Program whose hashes are too slow to wait for in a self-test.
type Rehearser interface {
	// Rehearsal returns the same compiled kernels, perhaps with cheaper
	// parameters, and an answer that they must give. Its Spec is ignored.
	Rehearsal() (Program, engine.Answer)
}

// Opener returns an [engine.Spec.OpenDevice] that runs what newProgram makes.
func Opener(newProgram func(*Device) (Program, error)) func(context.Context, engine.Setup) (engine.Device, error) {
	return func(ctx context.Context, setup engine.Setup) (engine.Device, error) {
		opened, err := driver.Open(setup.Device)
		if err != nil {
			return nil, err
		}
		r := &runner{device: newDevice(opened, setup), gate: make(chan struct{}, 1)}
		if err := r.start(ctx, newProgram); err != nil {
			return nil, errors.Join(err, r.Close())
		}
		return r, nil
	}
}
