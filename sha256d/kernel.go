package sha256d

import (
	"encoding/binary"
	"math/bits"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/sha2"
)

// A scanFunc tries one group of consecutive nonces for each element of hits, of
// which there is at least one. It sets bit i of an element if the top 32 bits of
// the digest of its group's nonce i are within j.limit. Nonces wrap round.
type scanFunc func(j *job, first uint32, hits []uint16)

// A method is what one fast backend does differently from another.
type method struct {
	name      string
	available bool
	scan      scanFunc
	group     int      // nonces for each element of hits
	batch     sha2.ISA // for many headers
	single    sha2.ISA // for one
}

// Work between two looks at Stop: about 100 microseconds of it.
const (
	noncesPerCall  = 4096
	headersPerCall = 1024
)

// A kernel is an [engine.Kernel] and an [engine.Scanner].
type kernel struct {
	method
	job   job
	hits  []uint16
	lanes *lanes
}

// lanes is allocated by itself, which aligns its rows with cache lines.
type lanes struct {
	state sha2.States
	block sha2.Block
}

func newKernel(m method) *kernel {
	return &kernel{method: m, hits: make([]uint16, noncesPerCall/m.group), lanes: new(lanes)}
}

func (k *kernel) Scan(stop engine.Stop, r engine.Range, candidates []uint64) ([]uint64, error) {
	k.job.prepare(r.Header, &r.Target)
	for first, end := r.Start, r.Start+r.Count; first < end; first += noncesPerCall {
		if err := stop.Err(); err != nil {
			return candidates, err
		}
		candidates = k.scanOnce(first, min(first+noncesPerCall, end), candidates)
	}
	return candidates, nil
}

// scanOnce makes one call of assembly. Its stack check lets the goroutine yield.
//
//go:noinline
func (k *kernel) scanOnce(first, end uint64, candidates []uint64) []uint64 {
	hits := k.hits[:(int(end-first)+k.group-1)/k.group]
	k.scan(&k.job, uint32(first), hits)
	for i, mask := range hits {
		for ; mask != 0; mask &= mask - 1 {
			if nonce := first + uint64(i*k.group+bits.TrailingZeros16(mask)); nonce < end {
				candidates = append(candidates, nonce)
			}
		}
	}
	return candidates
}

func (k *kernel) Hash(stop engine.Stop, b engine.Batch) error {
	for i := 0; i < len(b.Work); i += sha2.Lanes {
		if i%headersPerCall == 0 {
			if err := stop.Err(); err != nil {
				return err
			}
		}
		if work := b.Work[i:min(i+sha2.Lanes, len(b.Work))]; len(work) == 1 {
			b.Out[i] = k.sum(work[0].Header)
		} else {
			k.lanes.hash(k.batch, work, b.Out[i:])
		}
	}
	return nil
}

func (m *method) sum(header []byte) powhash.Result {
	return powhash.Result{Digest: powhash.DigestFromLE(sum(m.single, header))}
}

// hash puts one header in each lane.
func (l *lanes) hash(isa sha2.ISA, work []powhash.Work, out []powhash.Result) {
	s, b := &l.state, &l.block

	s.Fill(&sha2.IV)
	for lane := range work {
		b.SetLane(lane, work[lane].Header[:64])
	}
	isa.Compress(s, b, len(work))

	for lane := range work {
		b.SetLane(lane, work[lane].Header[64:80])
	}
	b.Pad(80)
	isa.Compress(s, b, len(work))

	copy(b[:], s[:])
	b.Pad(sha2.Size)
	s.Fill(&sha2.IV)
	isa.Compress(s, b, len(work))

	for lane := range work {
		var number [32]byte
		for i := range s {
			binary.LittleEndian.PutUint32(number[28-4*i:], s[i][lane])
		}
		out[lane] = powhash.Result{Digest: powhash.DigestFromBE(number)}
	}
}
