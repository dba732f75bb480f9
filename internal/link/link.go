// Package link is what the Verifier and the engine agree on beyond the Hasher interface.
//
// Users wrap Hashers, and a wrapper hides any further methods. So what changes
// behaviour travels in the Hasher's Info, which wrappers pass on.
package link

import "errors"

// A Span is the heights from Lo to Hi inclusive.
type Span struct{ Lo, Hi uint64 }

// Contains reports whether a height is in the span.
func (s Span) Contains(height uint64) bool { return s.Lo <= height && height <= s.Hi }

// IsEmpty reports whether the span has no heights.
func (s Span) IsEmpty() bool { return s.Lo > s.Hi }

// A Fitter says which heights fit a Hasher's memory. It must be comparable, as Info is.
type Fitter interface {
	// Fits reports whether the Hasher could hold what Prepare needs for all of the spans
	// at once. It does no real work, and ignores empty spans.
	Fits(spans ...Span) bool
}

// A Slot is embedded in powhash.Info to carry a Fitter. It adds nothing to that type's API.
type Slot struct{ fitter Fitter }

func (s *Slot) slot() *Slot { return s }

// An Info is a *powhash.Info.
type Info interface{ slot() *Slot }

// SetFitter puts a Fitter in an Info.
func SetFitter(info Info, f Fitter) { info.slot().fitter = f }

// Fits asks an Info's Fitter. A third-party Hasher has none, and everything is taken to fit.
func Fits(info Info, spans ...Span) bool {
	f := info.slot().fitter
	return f == nil || f.Fits(spans...)
}

// ErrExited is the error for work that was lost because the user's code ended the
// goroutine that it was called on, as t.Fatal does.
var ErrExited = errors.New("powhash: a function that the library called ended its goroutine")

// ErrPanicked is in the error of a batch in which the user's hash panicked. One input
// caused that, so the batch's other inputs may still be hashed.
var ErrPanicked = errors.New("panicked")
