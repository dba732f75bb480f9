package gpu

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
)

// selfTestBatch is one more than a warp.
const selfTestBatch = 33

// selfTest fails the stream unless the program hashes and scans a known input correctly.
func (r *runner) selfTest(s *Stream, data epoch.Data) {
	program, known := r.program.SelfTest()
	out := make([]powhash.Result, min(selfTestBatch, r.Plan().LargestBatch))
	if s.Hash(program, slices.Repeat([]powhash.Work{known.Work}, len(out)), out) != nil {
		return
	}
	isWrong := func(r powhash.Result) bool { return r != known.Result }
	if slices.ContainsFunc(out, isWrong) || !s.ScansRight(program, known, data) {
		setup := r.card.Setup
		s.Fail(fmt.Errorf("%w: %s failed its self-test on %q through %s: it gave a wrong answer",
			powhash.ErrUnavailable, setup.Spec.Name, setup.Device.Name, setup.Device.Backend))
	}
}

// ScansRight reports whether the program's scan of a known input is correct. A scan shows only
// whether a nonce hits, so it tries a target on each side of the digest.
func (s *Stream) ScansRight(p Program, known engine.Answer, data epoch.Data) bool {
	nonces := engine.Range{Work: known.Work, Target: known.Digest.BE(), Start: s.card.Setup.Spec.Nonce(known.Header), Count: 1, Epoch: data}
	right := s.finds(p, nonces, nonces.Start)
	if top := engine.Top32(nonces.Target); top > 0 {
		binary.BigEndian.PutUint32(nonces.Target[:], top-1)
		right = right && s.finds(p, nonces)
	}
	return right
}

// finds reports whether a scan gives just the nonces wanted.
func (s *Stream) finds(p Program, nonces engine.Range, want ...uint64) bool {
	hits := s.scan(p, nonces)
	if s.Wait() != nil {
		return false
	}
	got, count := hits.appendTo(nil, nonces.Start)
	return count == uint64(len(want)) && slices.Equal(got, want)
}
