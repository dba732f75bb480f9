package gpu

import (
	"context"
	"slices"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

const digestSize, mixSize = 32, 32

func (r *runner) Hash(ctx context.Context, b engine.Batch) (busy time.Duration, err error) {
	c := call{height: b.Work[0].Height, data: b.Epoch, workload: workload{&r.hashes, uint64(len(b.Work)), 1}}
	return r.run(ctx, c, func(s *Stream) func() {
		results := s.hash(r.program, b.Work)
		return func() { results.copyTo(b.Out) }
	})
}

// Hash runs the program on inputs of one length, and waits for the results. It is for a
// self-test in [Program.Load], and may be given no more than the plan's LargestBatch.
func (s *Stream) Hash(p Program, work []powhash.Work, out []powhash.Result) error {
	results := s.hash(p, work)
	if err := s.Wait(); err != nil {
		return err
	}
	results.copyTo(out)
	return nil
}

// A resultList is the host's copy of Inputs.Results.
type resultList []byte

// hash enqueues a batch. The list is valid once the stream has been waited for.
func (s *Stream) hash(p Program, work []powhash.Work) resultList {
	inputs := Inputs{Count: len(work), Length: len(work[0].Header)}
	stride := 4 * inputs.Stride()
	in, out := len(work)*stride, len(work)*s.card.resultSize()
	s.grow(&s.headers, in)
	s.grow(&s.results, out)
	// The queue is done with the headers before it overwrites them with results.
	host := s.hostBytes(&s.host, max(in, out))
	if s.Err() != nil {
		return nil
	}
	for i, w := range work {
		padded := host[i*stride : (i+1)*stride]
		n := copy(padded, w.Header)
		clear(padded[n:])
	}
	s.send(s.headers, 0, host[:in])
	inputs.Headers, inputs.Results = s.headers, s.results
	p.Hash(s, inputs)
	s.fetch(host[:out], s.results, 0)
	return host[:out]
}

func (c *Card) resultSize() int {
	if c.Setup.Spec.HasMix() {
		return digestSize + mixSize
	}
	return digestSize
}

// batchIn returns the largest batch for which a stream's buffers fit in so many bytes.
func (c *Card) batchIn(room int64) uint64 {
	return uint64((room - int64(roomFor(hitsSize))) / int64(c.inputRoom()))
}

// inputRoom returns the bytes of a stream's buffers that one input of a batch takes.
func (c *Card) inputRoom() int {
	longest := Inputs{Length: slices.Max(c.Setup.Spec.HeaderSizes())}
	return roomFor(4*longest.Stride() + c.resultSize())
}

func (l resultList) copyTo(out []powhash.Result) {
	size := len(l) / len(out)
	for i := range out {
		result := l[i*size : (i+1)*size]
		out[i] = powhash.Result{Digest: powhash.DigestFromLE([32]byte(result))}
		copy(out[i].Mix[:], result[digestSize:])
	}
}
