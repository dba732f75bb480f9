package scrypt

import (
	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// A kernel is no Scanner: the work that nonces share is a thousandth of a hash.
type kernel struct {
	mixer
	envelope
	x []entry // one for each hash in flight
}

func (k *kernel) Hash(stop engine.Stop, b engine.Batch) error {
	for first := 0; first < len(b.Work); first += len(k.x) {
		x := k.x[:min(len(k.x), len(b.Work)-first)]
		k.begin(b.Work[first:], x)
		if err := k.roMix(stop, x); err != nil {
			return err
		}
		k.end(x, b.Out[first:])
	}
	return nil
}

// An envelope is the two calls of PBKDF2 round ROMix, for up to maxWidth hashes.
type envelope interface {
	// begin derives each input's first entry, and keeps its key for end.
	begin(work []powhash.Work, x []entry)
	end(x []entry, out []powhash.Result)
}
