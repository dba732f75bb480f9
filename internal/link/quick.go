package link

import "context"

// A QuickHasher has a fast path, in place of Screen and Hash, for a hash that takes nanoseconds.
// It saves only time, so a wrapper may hide it. D is powhash.Digest.
type QuickHasher[D any] interface {
	// QuickHash fails if the algorithm is not quick, or if Hash would give an error.
	QuickHash(ctx context.Context, header []byte) (_ D, ok bool)
}

// Traits is embedded in this module's Algorithms. It adds nothing to their API.
type Traits struct{ quick bool }

// NewTraits returns the Traits of an algorithm. quick says that its Hash runs on the
// caller's goroutine, and never waits for a thread.
func NewTraits(quick bool) Traits { return Traits{quick} }

func (t Traits) isQuick() bool { return t.quick }

// IsQuick reports whether an Algorithm has Traits that say so.
func IsQuick(algorithm any) bool {
	a, ok := algorithm.(interface{ isQuick() bool })
	return ok && a.isQuick()
}
