package powhash

import (
	"context"

	"github.com/powhash/powhash/internal/link"
)

// An Algorithm is a hash function with its parameters fixed, such as
// sha256d.Bitcoin. It is immutable, and safe for concurrent use.
type Algorithm interface {
	// Name returns the algorithm's name. A preset's is in lower case, and
	// Lookup knows it. Neither need hold for other parameters.
	Name() string

	// NonceBits returns the size of the nonce: 32 or 64.
	NonceBits() int

	// UsesHeight reports whether Work.Height and Share.Mix matter.
	UsesHeight() bool

	// Diff1 returns the target that pools usually mean by difficulty 1.
	// Callers may use their own.
	Diff1() Target

	// Backends lists the CPU backends that this machine can run, fastest
	// first. The last is "reference".
	Backends() []string

	// Screen refuses a share if that takes no real work, and otherwise
	// returns Unverified. It never accepts one, nor refuses one because its
	// Target is zero. With NoMix, it checks only the header's length.
	Screen(Share) Verdict

	// New returns a Hasher that has passed a known answer. The context bounds
	// this call, not the Hasher's life. The caller must close the Hasher.
	New(ctx context.Context, c Config) (Hasher, error)
}

// A Hasher computes one [Algorithm] on one backend. It is safe for concurrent
// use, and concurrent calls share its threads and memory.
//
// Calls notice cancellation within about 10 ms on a CPU and 50 ms on a GPU,
// even inside a long hash, but not inside a callback or a GPU's compiler.
//
// A header whose length the algorithm does not take is an error. So is a height
// that is out of range ([ErrHeight]) or whose data does not fit ([ErrMemory]).
//
// The interface will gain no methods, so it is safe to implement. It is also safe to
// embed in a struct, to count calls say. Behind a [Verifier], such a wrapper sees every Hash,
// HashBatch and Prepare, with their real builds and errors, however slow it is.
type Hasher interface {
	// Hash hashes one input. It always runs on the CPU, and never waits for a
	// Search to end or for a dataset to fill.
	Hash(ctx context.Context, w Work) (Result, error)

	// HashBatch sets out[i] to the hash of work[i], using every thread and
	// SIMD lane, or the device. Heights may differ. out must be at least as
	// long as work, and after an error it holds nothing of use.
	//
	// Unlike its Search, a device's HashBatch is not re-checked on the CPU,
	// apart from an occasional sample that tells when the device has failed.
	HashBatch(ctx context.Context, work []Work, out []Result) error

	// Search calls found with every solution of the job, once each, in nonce
	// order, on the caller's goroutine. found may call anything but Close. A
	// device's solutions are recomputed on the CPU first.
	//
	// done is the number of nonces from job.Start on that were searched and
	// delivered, so a search resumes at job.Start+done with no gap or repeat.
	//
	// If found returns false, done ends at that solution and err is nil.
	// Otherwise err is ErrExhausted if the last nonce there is was searched,
	// or Start is beyond it; the context's error after cancellation; and nil
	// when Count nonces were searched, even if that is none. A zero Target is
	// an error.
	Search(ctx context.Context, job Job, found func(Solution) bool) (done uint64, err error)

	// Prepare builds and keeps what the heights from lo to hi inclusive need,
	// in place of the last range prepared. Without it a Hasher builds on first use.
	// Algorithms that use no height ignore the range. docs/nodes.md says which other
	// epochs are kept, and what becomes of a build that is cancelled.
	Prepare(ctx context.Context, lo, hi uint64) error

	// Info returns a snapshot of the Hasher's state. It works after Close.
	Info() Info

	// Close ends running calls with ErrClosed, waits for them, and returns
	// all memory, goroutines and device handles. Closing again does nothing.
	Close() error
}

// Info describes a [Hasher].
type Info struct {
	Algorithm Algorithm // the Algorithm whose New made the Hasher
	Backend   string    // what runs Search and HashBatch: one of Algorithm.Backends, "opencl" or "cuda"
	Device    Device    // zero on a CPU backend

	// Threads is the CPU threads, after shrinking to fit MaxMemory. A Verifier queues shares
	// once that many are being hashed. For a Hasher without lanes, zero means no queue.
	Threads int

	// Lanes is how many separate hashes are worth gathering into one HashBatch,
	// for each thread or for the device. It is 1 if gathering gains nothing.
	Lanes int

	// WantMemory is the least MaxMemory at which neither lanes nor threads would have
	// shrunk, or zero for an algorithm with epochs. So it is always safe to pass as MaxMemory.
	// For an integrated GPU it includes only the scratch memory that the GPU was given.
	WantMemory int64

	// MaxMemory is what lanes and threads were fitted to: Config.MaxMemory or its default, as
	// the process's or its container's limit capped it in New. If it is less than WantMemory,
	// they have shrunk. It too is zero for an algorithm with epochs.
	MaxMemory int64

	Hashes uint64 // hashes computed so far, not counting self-tests and re-checks
	Faults uint64 // device hits and samples that the CPU's re-check refused

	// Memory is the bytes of host memory that the Hasher holds now, which Go's own statistics
	// do not see. A light cache that Hashers share counts for each of them.
	Memory int64

	// BackgroundErr is the last failure of work that no call waited for, such as a write to
	// CacheDir or a build ahead. It outlasts Close.
	BackgroundErr error

	fitSlot //nolint:unused // package link reaches it by its promoted method
}

// A fitSlot is how a Verifier asks what fits a Hasher's memory, through any wrapper.
type fitSlot = link.Slot //nolint:unused // see Info
