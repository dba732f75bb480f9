package engine

import (
	"context"
	"errors"
	"time"

	"github.com/powhash/powhash/internal/epoch"
)

// Streams is how many calls the engine keeps running on a device. With two, one is
// queued while the other runs.
const Streams = 2

// A Runner runs an algorithm on a device. The package gpu has the implementation.
// Its methods are called concurrently, and leave nothing running on the device
// when they return.
type Runner interface {
	Planner

	// Hash hashes inputs that have one height and one length, and says how
	// long that kept the device busy.
	Hash(ctx context.Context, b Batch) (busy time.Duration, err error)

	// Scan is [Scanner.Scan], except that nothing it reports is trusted. It
	// may return ErrTooManyHits, with only some of the candidates.
	Scan(ctx context.Context, r Range, candidates []uint64) (_ []uint64, busy time.Duration, err error)

	// Load does what the first call at a height otherwise would.
	Load(ctx context.Context, height uint64, data epoch.Data) error

	// Invalidate makes the device rebuild its data and repeat its self-test
	// before it does more work.
	Invalidate()

	Close() error
}

// A Planner tells the engine what a device can do, without running anything on it.
// Its methods may be called at any time.
type Planner interface {
	Plan() Plan

	// Admit refuses, with no real work, heights that the device cannot serve.
	Admit(lo, hi uint64) error

	// Precompile starts compiling, in the background, the kernels of these heights.
	Precompile(lo, hi uint64)
}

// A Plan says how to cut work so that it keeps a device busy.
type Plan struct {
	Grain        uint64 // a call is most efficient with a multiple of this many hashes
	LargestBatch uint64 // inputs in one Hash
	HostMemory   int64  // bytes that the device has taken of Setup.HostRoom
}

// ErrTooManyHits means that a device counted more hits than it can list.
var ErrTooManyHits = errors.New("powhash: the device reported too many hits")
