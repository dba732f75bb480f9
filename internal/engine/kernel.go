// Package engine turns a family's kernels into a [powhash.Hasher].
//
// A kernel only hashes these inputs, or scans this range. Input checks, memory,
// threads, ordering, cancellation, self-tests, the re-check of device hits and
// the counters are here. A family describes itself with a [Spec].
package engine

import (
	"context"
	"errors"
	"time"

	"github.com/powhash/powhash"
)

// A Backend is one way to compute an algorithm on a CPU.
type Backend struct {
	Name string

	// Widths lists how many hashes a kernel can keep in flight, fastest
	// first. The engine takes the first that fits MaxMemory, so a backend
	// with scratch memory should end with 1. Nil means 1.
	Widths []int

	// Scratch, if not nil, returns the bytes that a kernel of a width needs.
	Scratch func(width int) int64

	// New returns a kernel for one thread. Its scratch memory is page-aligned,
	// on huge pages where possible, and holds anything.
	New func(width int, scratch []byte) Kernel

	// Sum, if not nil, serves Hasher.Hash without a kernel. It suits a hash so
	// short that waiting for a thread would cost more, and that has no Screen.
	Sum func(header []byte) powhash.Digest
}

// A Kernel hashes on one goroutine at a time, and does not allocate.
type Kernel interface {
	// Hash hashes a batch of any size. A lone input should take a path that
	// is quick for one hash. The only error is that of stop.
	Hash(stop Stop, b Batch) error
}

// A Scanner is a Kernel that can search faster than it hashes. The engine
// searches with the others through Hash.
type Scanner interface {
	// Scan appends to candidates, in any order, every nonce in the range that
	// meets the target. It may add others whose digests' top 32 bits do.
	Scan(stop Stop, r Range, candidates []uint64) ([]uint64, error)
}

// Stop tells a kernel when to give up. Asking costs some 30 nanoseconds, and a
// kernel should do so every 100 microseconds or so, between calls of assembly.
type Stop interface {
	Err() error
}

// A Batch is inputs of valid but perhaps different lengths, all of one epoch.
type Batch struct {
	Work  []powhash.Work
	Out   []powhash.Result // as long as Work; every field must be set
	Epoch Epoch            // if the algorithm has epochs
}

// A Range is at least one nonce and at most 2^31, all inside the nonce space.
// The nonce that its header holds is to be ignored.
type Range struct {
	powhash.Work
	Target       powhash.Target
	Start, Count uint64
	Epoch        Epoch // if the algorithm has epochs
	Followed     bool  // by more of the same search
}

// Epochs holds, for one Hasher, the data that hashing at a height needs.
// Its methods are called concurrently.
type Epochs interface {
	// Number returns a value that heights have in common if they share their
	// data. It does no real work, and refuses a height that cannot be served
	// with ErrHeight or ErrMemory.
	Number(height uint64) (uint64, error)

	// Acquire returns the data for a height, building it if need be. It does
	// not allocate otherwise.
	Acquire(ctx context.Context, height uint64) (Epoch, error)

	// Prepare is [powhash.Hasher.Prepare], with lo <= hi. If it succeeds, it
	// calls built once the new range is ready, and lets go of the last range
	// only after that returns. built may wait for calls of Acquire, so it is
	// called with no lock that those need. A failure keeps the last range.
	Prepare(ctx context.Context, lo, hi uint64, built func()) error

	// Close frees everything. No other call is running.
	Close()
}

// An Epoch is data that stays valid until it is released.
type Epoch interface {
	Release()
}

// A Device runs an algorithm off the CPU. Its methods are called concurrently,
// and leave nothing running on the device when they return.
type Device interface {
	Shape() Shape

	// Hash hashes inputs that have one height and one length, and says how
	// long that kept the device busy.
	Hash(ctx context.Context, b Batch) (busy time.Duration, err error)

	// Scan is [Scanner.Scan], except that nothing it reports is trusted. It
	// may return ErrAbsurd in place of the candidates.
	Scan(ctx context.Context, r Range, candidates []uint64) (_ []uint64, busy time.Duration, err error)

	// Distrust makes the device check itself before it does more work.
	Distrust()

	// Admit refuses, with no real work, heights that the device cannot serve.
	Admit(lo, hi uint64) error

	// Anticipate starts on what it can for these heights without disturbing a call.
	Anticipate(lo, hi uint64)

	// Load does what the first call at a height otherwise would.
	Load(ctx context.Context, height uint64, epoch Epoch) error

	Close() error
}

// ErrAbsurd means that a device reported far more hits than chance allows.
var ErrAbsurd = errors.New("powhash: the device reported too many hits")

// A Shape says how to cut work so that it keeps a device busy.
type Shape struct {
	Streams      int    // calls to keep running at once
	Grain        uint64 // a call is most efficient with a multiple of this many hashes
	LargestBatch uint64 // inputs in one Hash
}
