// Package toy is a hash family for testing what the real ones share. It takes
// nanoseconds and has every awkward feature: 64-bit nonces, epochs, a mix,
// scratch memory, and a dataset that a device builds.
package toy

import (
	"encoding/binary"
	"math/bits"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/gpu"
)

// Sizes of the toy.
const (
	HeaderSize  = 40 // with the nonce in the last 8 bytes
	EpochLength = 100
	EpochSize   = 1 << 10 // bytes that a light cache counts for
	DatasetSize = 64 * EpochSize
	LaneScratch = 1 << 20
	MaxHeight   = 1<<32 - 1

	datasetWords = 1 << 16
)

// A Family is a toy algorithm, and what a test can see and change of it.
type Family struct {
	engine.Algorithm
	Epochs

	// Hashing, if not nil, is called at the start of each call of a CPU
	// kernel, and an error that it returns is the kernel's.
	Hashing func(engine.Stop, engine.Batch) error
}

// New returns a Family with the backends "wide" and "reference". Each edit may
// change the Spec first.
func New(edits ...func(*engine.Spec)) *Family {
	f := new(Family)
	newKernel := func(int, []byte) engine.Kernel { return kernel{f} }
	scratch := func(width int) int64 { return int64(width) * LaneScratch }
	spec := engine.Spec{
		Name:      "toy",
		Diff1:     powhash.Target{1: 0xff},
		Headers:   []engine.HeaderFormat{{Size: HeaderSize, NonceAt: 32}},
		NonceBits: 64,
		Backends: func(cpu.Core) []engine.Backend {
			return []engine.Backend{
				{Name: "wide", Widths: []int{8, 4, 1}, Scratch: scratch, New: newKernel},
				{Name: engine.Reference, Scratch: scratch, New: newKernel},
			}
		},
		ClaimedDigest: Seal,
		UsesHeight:    true,
		Epochs:        func(engine.Setup) epoch.Source { return &f.Epochs },
		OpenDevice:    gpu.Opener(newProgram),
	}
	spec.SelfTest = func() (engine.Spec, engine.Answer) { return spec, answerAt(0) }
	for _, edit := range edits {
		edit(&spec)
	}
	f.Algorithm = engine.NewAlgorithm(f, spec)
	return f
}

func answerAt(height uint64) engine.Answer {
	work := Work(1000, height)
	return engine.Answer{Work: work, Result: Hash(work)}
}

// Work returns an input.
func Work(nonce, height uint64) powhash.Work {
	return powhash.Work{Header: binary.LittleEndian.AppendUint64([]byte("a header of thirty-two bytes ..."), nonce), Height: height}
}

// Share returns an honest share.
func Share(nonce, height uint64, target powhash.Target) powhash.Share {
	work := Work(nonce, height)
	return powhash.Share{Work: work, Mix: Hash(work).Mix, Target: target}
}

// Hash is the toy's definition.
func Hash(w powhash.Work) powhash.Result { return hash(w.Header, uint32(w.Height/EpochLength)) }

func hash(header []byte, number uint32) (r powhash.Result) {
	x := absorb(0, header)
	for i := range 8 {
		x = stir(x, stir(number+1, x%datasetWords))
		binary.LittleEndian.PutUint32(r.Mix[4*i:], x)
	}
	r.Digest = Seal(header, r.Mix)
	return r
}

// Seal returns the digest that goes with a mix, real or not.
func Seal(header []byte, mix [32]byte) powhash.Digest {
	var digest [32]byte
	x := absorb(absorb(0, header), mix[:])
	for i := range 8 {
		x = stir(x, uint32(i))
		binary.LittleEndian.PutUint32(digest[4*i:], x)
	}
	return powhash.DigestFromLE(digest)
}

func absorb(x uint32, words []byte) uint32 {
	for ; len(words) > 0; words = words[4:] {
		x = stir(x, binary.LittleEndian.Uint32(words))
	}
	return x
}

func stir(x, word uint32) uint32 { return bits.RotateLeft32((x^word)*0x9e3779b1+1, 15) * 0x85ebca6b }

type kernel struct{ family *Family }

func (k kernel) Hash(stop engine.Stop, b engine.Batch) error {
	if k.family.Hashing != nil {
		if err := k.family.Hashing(stop, b); err != nil {
			return err
		}
	}
	for i, w := range b.Work {
		b.Out[i] = hash(w.Header, numberOf(b.Epoch))
	}
	return stop.Err()
}
