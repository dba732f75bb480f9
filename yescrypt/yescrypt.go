// Package yescrypt is the proofs of work that coins call yescrypt and yespower.
//
// It is not the yescrypt of $y$ password hashes, which is a later and different
// function. Coins use the draft of 2014, version 0.5, and its successor for
// proofs of work, yespower 1.0.
//
// A header is 80 bytes, with its little-endian nonce at offset 76. Importing the
// package registers the names of its presets with [powhash.Lookup].
package yescrypt

import (
	"errors"
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
)

// A Version is one of the two functions.
type Version int

// The versions, numbered as in Openwall's library and in miners' options.
const (
	Version05 Version = 5  // yescrypt 0.5
	Version10 Version = 10 // yespower 1.0
)

// Params is what tells one coin's function from another's. A hash in flight
// takes 128 × N × R bytes.
type Params struct {
	Version Version
	N       int // a power of two, from 1024 to 524288
	R       int // from 8 to 32

	// Pers is the personalization, of up to 512 bytes. Version05 needs either
	// it or PersIsHeader, because programs disagree on what having none means.
	Pers string

	// PersIsHeader uses each header, nonce included, in place of Pers.
	PersIsHeader bool

	// Sapling also admits headers of 112 bytes, whose nonce stays at offset 76.
	Sapling bool
}

const (
	minN, maxN = 1024, 512 * 1024
	minR, maxR = 8, 32
	maxPers    = 512
)

func (p Params) check() error {
	switch {
	case p.Version != Version05 && p.Version != Version10:
		return fmt.Errorf("yescrypt: the version is %d, but must be Version05 or Version10", p.Version)
	case p.N < minN || p.N > maxN || p.N&(p.N-1) != 0:
		return fmt.Errorf("yescrypt: N is %d, but must be a power of two from %d to %d", p.N, minN, maxN)
	case p.R < minR || p.R > maxR:
		return fmt.Errorf("yescrypt: R is %d, but the range is %d to %d", p.R, minR, maxR)
	case len(p.Pers) > maxPers:
		return fmt.Errorf("yescrypt: Pers has %d bytes, but the limit is %d", len(p.Pers), maxPers)
	case p.Pers != "" && p.PersIsHeader:
		return errors.New("yescrypt: give Pers or PersIsHeader, not both")
	case p.Pers == "" && !p.PersIsHeader && p.Version == Version05:
		return errors.New("yescrypt: Version05 needs Pers or PersIsHeader; miners that are given no personalization use the header")
	}
	return nil
}

// describe names parameters that are no preset's.
func (p Params) describe() string {
	family, pers, sapling := "yescrypt", fmt.Sprintf("%q", p.Pers), ""
	if p.Version == Version10 {
		family = "yespower"
	}
	if p.PersIsHeader {
		pers = "header"
	}
	if p.Sapling {
		sapling = ",sapling"
	}
	return fmt.Sprintf("%s(N=%d,r=%d,pers=%s%s)", family, p.N, p.R, pers, sapling)
}

// Algorithm is yescrypt or yespower, with its parameters fixed, as a
// [powhash.Algorithm].
type Algorithm struct {
	algorithm
	params Params
}

type algorithm = engine.Algorithm

// NewAlgorithm returns the function with the given parameters, which is a preset
// if one has them. Otherwise its name spells them out, and is unknown to
// [powhash.Lookup].
func NewAlgorithm(p Params) (*Algorithm, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	for _, a := range presets {
		if a.params == p {
			return a, nil
		}
	}
	return newAlgorithm(p.describe(), p), nil
}

// Params returns the parameters.
func (a *Algorithm) Params() Params { return a.params }

func newAlgorithm(name string, p Params) *Algorithm {
	spec := engine.Spec{
		Name:       name,
		Diff1:      powhash.Target{2: 0xff, 3: 0xff},
		NonceAt:    map[int]int{80: 76},
		NonceBits:  32,
		Backends:   backends(p),
		SelfTest:   p.Version.knownAnswer,
		OpenDevice: gpu.Opener(p.newProgram),
	}
	if p.Sapling {
		spec.NonceAt[112] = 76
	}
	a := &Algorithm{params: p}
	a.algorithm = engine.NewAlgorithm(a, spec)
	return a
}

// knownAnswer is what Openwall's yespower-ref.c gives for a zero header at the
// smallest size.
func (v Version) knownAnswer() engine.Answer {
	digest := "47147c0e593475bafede8be3558aae9b52f6b1cc1185fb8ef9a990b6fc486b3f"
	if v == Version10 {
		digest = "10624a72009fc0c4e012623a34d27ef74358e26baca9cf9fec4452011117a409"
	}
	known := engine.HexAnswer("", digest)
	known.Header = make([]byte, 80)
	p := Params{Version: v, N: minN, R: minR, Pers: "self-test"}
	known.Spec = engine.SpecOf(newAlgorithm(p.describe(), p))
	return known
}
