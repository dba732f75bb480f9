package engine

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/epoch"
)

// A Spec is all that the engine knows of an algorithm.
type Spec struct {
	Name  string
	Diff1 powhash.Target

	Headers   []HeaderFormat // shortest first
	NonceBits int            // 32 or 64

	// Backends returns those that this machine can run, fastest first, with the
	// kernels that suit a core. The last is the reference.
	Backends func(cpu.Core) []Backend

	// SelfTest returns the same kernels with parameters that make a hash quick, and
	// the answer that a backend must give with those before it is used. It is nil
	// only for a user's own functions, which package custom tests.
	SelfTest func() (Spec, Answer)

	// ClaimedDigest is nil unless a Result has a Mix. It returns the digest that a mix
	// would give, with a header of valid length, and does no real work.
	ClaimedDigest func(header []byte, mix [32]byte) powhash.Digest

	// UsesHeight says that a hash depends on Work.Height.
	UsesHeight bool

	// Epochs is nil unless the algorithm has a dataset. It must do no real work. Without
	// UsesHeight, its calendar must have a single epoch.
	Epochs func(Setup) epoch.Source

	// OpenDevice opens Setup.Device; see the package gpu. Without it, every
	// device is ErrUnavailable.
	OpenDevice func(context.Context, Setup) (Runner, error)

	// UserKernel says that a device runs a user's code, so a wrong result need not be the card's fault.
	UserKernel bool
}

// A HeaderFormat is a valid length of a header, and the offset of its nonce, which
// is little-endian.
type HeaderFormat struct{ Size, NonceAt int }

// BitcoinHeader is the format that most coins share.
var BitcoinHeader = HeaderFormat{Size: 80, NonceAt: 76}

// A Setup is what a family's parts need to know of the Hasher that they serve.
type Setup struct {
	// Config has been checked. Backend names the CPU backend chosen, even if
	// there is a Device. Threads, LaunchTime and Progress are not zero.
	powhash.Config

	Spec *Spec

	// HostRoom is the bytes of MaxMemory that the CPU can leave to an integrated GPU.
	HostRoom int64

	// Life ends when Close begins. Waits and builds must end with it.
	Life context.Context

	// Failed records, as Info.BackgroundErr, a failure that no call waits for.
	Failed func(error)
}

// Kernel returns a kernel of the chosen CPU backend, one hash wide, outside the
// Hasher's threads and memory.
func (s Setup) Kernel() Kernel { return s.Spec.backend(s.Backend).loneKernel() }

// backend returns the backend of that name, which this machine must have.
func (s *Spec) backend(name string) Backend {
	backends := s.Backends(cpu.Host)
	return backends[slices.IndexFunc(backends, func(b Backend) bool { return b.Name == name })]
}

func (b Backend) loneKernel() Kernel {
	return b.New(1, make([]byte, choice{backend: b, width: 1}.scratchSize()))
}

// HasMix reports whether a Result has a Mix beside its Digest.
func (s *Spec) HasMix() bool { return s.ClaimedDigest != nil }

// HasDataset reports whether the algorithm has epochs, whose dataset a device must hold.
func (s *Spec) HasDataset() bool { return s.Epochs != nil }

// HeaderSizes returns the valid lengths of a header, shortest first.
func (s *Spec) HeaderSizes() (sizes []int) {
	for _, format := range s.Headers {
		sizes = append(sizes, format.Size)
	}
	return sizes
}

// NonceAt returns the offset of the header's nonce, or -1 if its length is not valid.
func (s *Spec) NonceAt(header []byte) int {
	for _, format := range s.Headers {
		if format.Size == len(header) {
			return format.NonceAt
		}
	}
	return -1
}

func (s *Spec) checkHeader(header []byte) error {
	if s.NonceAt(header) < 0 {
		return fmt.Errorf("powhash: a header of %d bytes, but %s takes %v", len(header), s.Name, s.HeaderSizes())
	}
	return nil
}

// LastNonce returns the largest nonce there is.
func (s *Spec) LastNonce() uint64 { return math.MaxUint64 >> (64 - s.NonceBits) }

// Nonce returns the nonce of a header of valid length.
func (s *Spec) Nonce(header []byte) uint64 {
	at := header[s.NonceAt(header):]
	if s.NonceBits == 32 {
		return uint64(binary.LittleEndian.Uint32(at))
	}
	return binary.LittleEndian.Uint64(at)
}

// WithNonce returns a copy of w, whose header has a valid length, with the nonce in place.
func (s *Spec) WithNonce(w powhash.Work, nonce uint64) powhash.Work {
	w.Header = slices.Clone(w.Header)
	s.setNonce(w.Header, nonce)
	return w
}

func (s *Spec) setNonce(header []byte, nonce uint64) {
	at := header[s.NonceAt(header):]
	if s.NonceBits == 32 {
		binary.LittleEndian.PutUint32(at, uint32(nonce))
	} else {
		binary.LittleEndian.PutUint64(at, nonce)
	}
}
