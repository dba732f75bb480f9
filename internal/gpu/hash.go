package gpu

import (
	"context"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

func (r *runner) Hash(ctx context.Context, b engine.Batch) (busy time.Duration, err error) {
	c := call{height: b.Work[0].Height, epoch: b.Epoch, job: job{&r.hashes, uint64(len(b.Work)), 1}}
	return r.run(ctx, c, func(s *Stream) func() {
		results := s.hash(r.program, b.Work)
		return func() { results.copyTo(b.Out) }
	})
}

// A resultList is the host's copy of Inputs.Results.
type resultList []byte

// hash enqueues a batch. The list is valid once the stream has been waited for.
func (s *Stream) hash(p Program, work []powhash.Work) resultList {
	length, resultSize := len(work[0].Header), 32
	if s.device.Setup.Spec.Epochs != nil {
		resultSize = 64
	}
	in, out := len(work)*length, len(work)*resultSize
	s.grow(&s.headers, in)
	s.grow(&s.results, out)
	// The queue is done with the headers before it overwrites them with results.
	host := s.hostBytes(&s.host, max(in, out))
	if s.Err() != nil {
		return nil
	}
	for i, w := range work {
		copy(host[i*length:], w.Header)
	}
	s.send(s.headers, 0, host[:in])
	p.Hash(s, Inputs{Count: len(work), Length: length, Headers: s.headers, Results: s.results})
	s.fetch(host[:out], s.results, 0)
	return host[:out]
}

func (l resultList) copyTo(out []powhash.Result) {
	size := len(l) / len(out)
	for i := range out {
		result := l[i*size : (i+1)*size]
		out[i] = powhash.Result{Digest: powhash.DigestFromLE([32]byte(result))}
		copy(out[i].Mix[:], result[32:])
	}
}
