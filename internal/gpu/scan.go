package gpu

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/powhash/powhash/internal/engine"
)

// The buffer of hits is a count, and then the first hitCapacity offsets.
const (
	hitCapacity = 2047
	hitsSize    = 4 * (1 + hitCapacity)
)

func (r *runner) Scan(ctx context.Context, nonces engine.Range, candidates []uint64) (_ []uint64, busy time.Duration, err error) {
	var count uint64
	c := call{height: nonces.Height, data: nonces.Epoch, workload: workload{&r.scans, nonces.Count, 1}, hasNext: nonces.HasNext}
	busy, err = r.run(ctx, c, func(s *Stream) func() {
		hits := s.scan(r.program, nonces)
		return func() {
			candidates, count = hits.appendTo(candidates, nonces.Start)
			s.noHits = count == 0
		}
	})
	if err == nil && count > hitCapacity {
		err = engine.ErrTooManyHits
	}
	return candidates, busy, err
}

// A hitList is the host's copy of the buffer of hits.
type hitList []byte

// scan enqueues a scan. The list is valid once the stream has been waited for.
func (s *Stream) scan(p Program, nonces engine.Range) hitList {
	s.grow(&s.hits, hitsSize)
	host := s.hostBytes(&s.host, hitsSize)
	if s.Err() != nil {
		return nil
	}
	if !s.noHits {
		clear(host)
		s.send(s.hits, 0, host)
	}
	s.noHits = false
	p.Scan(s, nonces, s.hits)
	s.fetch(host, s.hits, 0)
	return host
}

// appendTo appends the nonces that hit, or as many as the list holds, and counts them all.
func (h hitList) appendTo(nonces []uint64, start uint64) (_ []uint64, count uint64) {
	count = uint64(binary.LittleEndian.Uint32(h))
	for i := range min(count, hitCapacity) {
		nonces = append(nonces, start+uint64(binary.LittleEndian.Uint32(h[4+4*i:])))
	}
	return nonces, count
}
