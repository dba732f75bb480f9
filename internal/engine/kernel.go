// Package engine turns a family's kernels into a [powhash.Hasher].
//
// A kernel only hashes these inputs, or scans this range. Input checks, memory,
// threads, ordering, cancellation, self-tests, the re-check of device hits and
// the counters are here. A family describes itself with a [Spec].
package engine

import (
	"encoding/binary"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
)

// Reference names the backend that follows the specification and is never tuned.
const Reference = "reference"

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
	// on huge pages where possible, and not zeroed.
	New func(width int, scratch []byte) Kernel

	// Sum, if not nil, serves Hasher.Hash without a kernel. It suits a hash so
	// short that waiting for a thread would cost more, and that has no mix.
	Sum func(header []byte) powhash.Digest
}

// A Kernel hashes on one goroutine at a time. Only the reference may allocate.
type Kernel interface {
	// Hash hashes a batch of any size. A lone input should take a path that
	// is quick for one hash. The only error is that of stop, or a panic in
	// a user's function.
	Hash(stop Stop, b Batch) error
}

// A Scanner is a Kernel that can search faster than it hashes. The engine
// searches with the others through Hash.
type Scanner interface {
	// Scan appends to candidates, in any order, every nonce in the range that
	// meets the target. It may add others that meet it in their [Top32].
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
	Out   []powhash.Result // has Work's length; the kernel must set every field
	Epoch epoch.Data       // if the algorithm has epochs
}

// A Range is at least one nonce and at most 2^31, all inside the nonce space.
// The nonce that its header holds is to be ignored.
type Range struct {
	powhash.Work
	Target       powhash.Target
	Start, Count uint64
	Epoch        epoch.Data // if the algorithm has epochs
	HasNext      bool       // the same search has another range after this one
}

// Top32 returns the top 32 bits of a target, or of a digest in big-endian order.
// Kernels compare only these, and the engine compares the rest.
func Top32(number [32]byte) uint32 { return binary.BigEndian.Uint32(number[:]) }
