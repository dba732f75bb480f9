package gpu

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// selfTestBatch is one more than a warp.
const selfTestBatch = 33

// selfTest fails the stream unless the program hashes and scans a known input right.
func (r *runner) selfTest(s *Stream, height uint64, epoch engine.Epoch) {
	program, known := r.knownAnswer(s, height)
	if s.Err() != nil {
		return
	}
	right := true

	out := make([]powhash.Result, min(selfTestBatch, r.Shape().LargestBatch))
	if results := s.hash(program, slices.Repeat([]powhash.Work{known.Work}, len(out))); s.Wait() == nil {
		results.copyTo(out)
		right = !slices.ContainsFunc(out, func(r powhash.Result) bool { return r != known.Result })
	}

	// A scan shows only whether a nonce hits, so try a target on each side of the digest.
	span := engine.Range{Work: known.Work, Target: known.Digest.BE(), Start: r.device.Setup.Spec.Nonce(known.Header), Count: 1, Epoch: epoch}
	right = right && s.finds(program, span, span.Start)
	if top := binary.BigEndian.Uint32(span.Target[:]); top > 0 {
		binary.BigEndian.PutUint32(span.Target[:], top-1)
		right = right && s.finds(program, span)
	}

	if !right {
		setup := r.device.Setup
		s.Fail(fmt.Errorf("%w: %s failed its self-test on %q through %s: it gave a wrong answer",
			powhash.ErrUnavailable, setup.Spec.Name, setup.Device.Name, setup.Device.Backend))
	}
}

// knownAnswer takes the answer from the CPU, which has passed its own self-test.
func (r *runner) knownAnswer(s *Stream, height uint64) (Program, engine.Answer) {
	if rehearser, ok := r.program.(Rehearser); ok {
		return rehearser.Rehearsal()
	}
	header := make([]byte, r.device.Setup.Spec.HeaderSizes()[0])
	for i := range header {
		header[i] = byte(0x9d * (i + 1))
	}
	work := powhash.Work{Header: header, Height: height}
	result, err := r.device.Setup.Hash(s.ctx, work)
	s.Fail(err)
	return r.program, engine.Answer{Work: work, Result: result}
}

// finds reports whether a scan gives just the nonces wanted.
func (s *Stream) finds(p Program, span engine.Range, want ...uint64) bool {
	hits := s.scan(p, span)
	if s.Wait() != nil {
		return false
	}
	got, count := hits.appendTo(nil, span.Start)
	return count == uint64(len(want)) && slices.Equal(got, want)
}
