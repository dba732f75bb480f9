package engine

import (
	"bytes"
	"errors"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/link"
)

// Algorithm implements [powhash.Algorithm] for the family's type that embeds it.
type Algorithm struct {
	traits
	outer    powhash.Algorithm
	spec     Spec
	backends []Backend // the backends for this machine's CPU, fastest first
}

type traits = link.Traits // so that the field is not exported

// NewAlgorithm returns the Algorithm for outer, the family's own type, to embed.
func NewAlgorithm(outer powhash.Algorithm, spec Spec) Algorithm {
	backends := spec.Backends(cpu.Host)
	return Algorithm{link.NewTraits(backends[0].Sum != nil), outer, spec, backends}
}

// SpecOf returns the Spec of a family's algorithm, for tests.
func SpecOf(a powhash.Algorithm) *Spec {
	return a.(interface{ specification() *Spec }).specification()
}

func (a *Algorithm) specification() *Spec { return &a.spec }

// Name implements [powhash.Algorithm].
func (a *Algorithm) Name() string { return a.spec.Name }

// NonceBits implements [powhash.Algorithm].
func (a *Algorithm) NonceBits() int { return a.spec.NonceBits }

// UsesHeight implements [powhash.Algorithm].
func (a *Algorithm) UsesHeight() bool { return a.spec.UsesHeight }

// Diff1 implements [powhash.Algorithm].
func (a *Algorithm) Diff1() powhash.Target { return a.spec.Diff1 }

// Backends implements [powhash.Algorithm].
func (a *Algorithm) Backends() []string {
	names := make([]string, len(a.backends))
	for i, b := range a.backends {
		names[i] = b.Name
	}
	return names
}

// Screen implements [powhash.Algorithm].
func (a *Algorithm) Screen(s powhash.Share) powhash.Verdict {
	if a.spec.NonceAt(s.Header) < 0 {
		return powhash.Malformed
	}
	unscreened := !a.spec.HasMix() || s.NoMix || s.Target == powhash.Target{} // a zero target is the caller's fault
	if unscreened || s.Target.MetBy(a.spec.ClaimedDigest(s.Header, s.Mix)) {
		return powhash.Unverified
	}
	return powhash.AboveTarget
}

var errZeroAlgorithm = errors.New("powhash: the zero Algorithm is no function; use a preset or NewAlgorithm")

// ClaimedDigest is the method of that name, for the families that have a mix.
func ClaimedDigest(a *Algorithm, w powhash.Work, mix [32]byte) (powhash.Digest, error) {
	err := errZeroAlgorithm
	if a.spec.HasMix() {
		err = a.spec.checkHeader(w.Header)
	}
	if err != nil {
		return powhash.DigestFromBE([32]byte(bytes.Repeat([]byte{0xff}, 32))), err // it meets no real target
	}
	return a.spec.ClaimedDigest(w.Header, mix), nil
}
