package engine

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/powhash/powhash"
)

// A Spec is all that the engine knows of an algorithm.
type Spec struct {
	Name  string
	Diff1 powhash.Target

	// NonceAt maps each valid length of a header to the offset of its nonce,
	// which is little-endian and has NonceBits bits: 32 or 64.
	NonceAt   map[int]int
	NonceBits int

	// Backends are those that this machine can run, fastest first.
	Backends []Backend

	// SelfTest returns the answer that a backend must give before it is used.
	SelfTest func() Answer

	// Screen, if not nil, judges a share whose header has a valid length.
	Screen func(powhash.Share) powhash.Verdict

	// Epochs is nil unless the algorithm uses heights. It must do no real work.
	Epochs func(Setup) Epochs

	// OpenDevice opens Setup.Device. See the package gpu.
	OpenDevice func(context.Context, Setup) (Device, error)

	layouts []layout // NonceAt, in a form that is quicker to search
}

type layout struct{ size, nonceAt int }

// A Setup is what a family's parts need to know of the Hasher that they serve.
type Setup struct {
	// Config has been checked. Backend names the CPU backend chosen, even if
	// there is a Device. Threads, LaunchTime and Progress are not zero.
	powhash.Config

	Spec *Spec

	// Life ends when Close begins. Waits and builds must end with it.
	Life context.Context

	// Memory is what the kernels' scratch leaves of MaxMemory or its default.
	Memory int64

	// Hash hashes on the CPU, for a device to check itself against.
	Hash func(context.Context, powhash.Work) (powhash.Result, error)
}

// Algorithm implements [powhash.Algorithm] for the family's type that embeds it.
type Algorithm struct {
	outer powhash.Algorithm
	spec  Spec
}

// NewAlgorithm returns what outer should embed.
func NewAlgorithm(outer powhash.Algorithm, spec Spec) Algorithm {
	spec.layouts = nil
	for _, size := range spec.HeaderSizes() {
		spec.layouts = append(spec.layouts, layout{size, spec.NonceAt[size]})
	}
	return Algorithm{outer, spec}
}

// SpecOf returns the Spec of a family's algorithm, for self-tests and tests.
func SpecOf(a powhash.Algorithm) *Spec {
	return a.(interface{ specification() *Spec }).specification()
}

func (a *Algorithm) specification() *Spec { return &a.spec }

// Name implements [powhash.Algorithm].
func (a *Algorithm) Name() string { return a.spec.Name }

// NonceBits implements [powhash.Algorithm].
func (a *Algorithm) NonceBits() int { return a.spec.NonceBits }

// UsesHeight implements [powhash.Algorithm].
func (a *Algorithm) UsesHeight() bool { return a.spec.Epochs != nil }

// Diff1 implements [powhash.Algorithm].
func (a *Algorithm) Diff1() powhash.Target { return a.spec.Diff1 }

// Backends implements [powhash.Algorithm].
func (a *Algorithm) Backends() []string {
	names := make([]string, len(a.spec.Backends))
	for i, b := range a.spec.Backends {
		names[i] = b.Name
	}
	return names
}

// Screen implements [powhash.Algorithm].
func (a *Algorithm) Screen(s powhash.Share) powhash.Verdict {
	if a.spec.nonceAt(s.Header) < 0 {
		return powhash.Malformed
	}
	if a.spec.Screen == nil || s.Target == (powhash.Target{}) { // a zero target is the caller's fault
		return powhash.Unverified
	}
	return a.spec.Screen(s)
}

// HeaderSizes returns the valid lengths of a header, shortest first.
func (s *Spec) HeaderSizes() []int { return slices.Sorted(maps.Keys(s.NonceAt)) }

// nonceAt returns the offset of the header's nonce, or -1 if its length is not valid.
func (s *Spec) nonceAt(header []byte) int {
	for _, l := range s.layouts {
		if l.size == len(header) {
			return l.nonceAt
		}
	}
	return -1
}

func (s *Spec) checkHeader(header []byte) error {
	if s.nonceAt(header) < 0 {
		return fmt.Errorf("powhash: a header of %d bytes, but %s takes %v", len(header), s.Name, s.HeaderSizes())
	}
	return nil
}

// LastNonce returns the largest nonce there is.
func (s *Spec) LastNonce() uint64 { return math.MaxUint64 >> (64 - s.NonceBits) }

// Nonce returns the nonce of a header of valid length.
func (s *Spec) Nonce(header []byte) uint64 {
	at := header[s.nonceAt(header):]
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
	at := header[s.nonceAt(header):]
	if s.NonceBits == 32 {
		binary.LittleEndian.PutUint32(at, uint32(nonce))
	} else {
		binary.LittleEndian.PutUint64(at, nonce)
	}
}
