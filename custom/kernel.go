package custom

import (
	"bytes"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/engine"
)

// A kernel calls the user's Sum.
type kernel struct{ code *usercode.Code }

// Hash implements [engine.Kernel].
func (k kernel) Hash(stop engine.Stop, b engine.Batch) error {
	for i, w := range b.Work {
		if err := stop.Err(); err != nil {
			return err
		}
		digest, err := k.code.Digest(w.Header)
		if err != nil {
			return err
		}
		b.Out[i] = powhash.Result{Digest: digest}
	}
	return nil
}

// A scanner searches with the user's Scan, and hashes with Sum.
type scanner struct {
	kernel
	header []byte // the header that was scanned last
	job    []uint32

	// The engine sizes a range by time, so a slow Scan gets fewer nonces than this holds.
	top [256]uint32
}

// Scan implements [engine.Scanner].
func (s *scanner) Scan(stop engine.Stop, r engine.Range, candidates []uint64) ([]uint64, error) {
	if !bytes.Equal(r.Header, s.header) {
		job, err := s.code.Job(r.Header)
		if err != nil {
			return nil, err
		}
		s.header, s.job = append(s.header[:0], r.Header...), job
	}
	target := engine.Top32(r.Target)
	for done := uint64(0); done < r.Count; done += uint64(len(s.top)) {
		if err := stop.Err(); err != nil {
			return nil, err
		}
		first, tops := r.Start+done, s.top[:min(r.Count-done, uint64(len(s.top)))]
		if err := s.code.Tops(s.job, first, tops); err != nil {
			return nil, err
		}
		for i, top := range tops {
			if top > target {
				continue
			}
			if err := s.confirm(stop, first+uint64(i), top); err != nil {
				return nil, err
			}
			candidates = append(candidates, first+uint64(i))
		}
	}
	return candidates, nil
}

// confirm compares a candidate with Sum. The engine would drop a wrong one in silence,
// but a Scan that reports wrong nonces is likely to be missing right ones.
func (s *scanner) confirm(stop engine.Stop, nonce uint64, top uint32) error {
	if err := stop.Err(); err != nil {
		return err
	}
	header := s.code.WithNonce(s.header, nonce)
	digest, err := s.code.Digest(header)
	if err != nil || engine.Top32(digest.BE()) == top {
		return err
	}
	return s.code.WrongTop(engine.Answer{Work: powhash.Work{Header: header}, Result: powhash.Result{Digest: digest}}, top)
}
