package scrypt

import (
	"encoding/binary"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/keccak"
)

const (
	rateWords   = keccak.Rate / 8
	digestWords = keccak.Size / 8
)

// A keccakEnvelope is PBKDF2-HMAC-Keccak-512 across lanes.
//
// Every message here, whether a header of either length or an entry, and with or
// without PBKDF2's index, pads to two blocks.
type keccakEnvelope struct {
	isa   keccak.ISA
	keys  [maxWidth / keccak.Lanes]keccakKeys
	lanes int // in use at the moment
	texts [keccak.Lanes][2 * keccak.Rate]byte
}

// keccakKeys is the states after the two padded blocks of each lane's key.
type keccakKeys struct{ inner, outer keccak.States }

func (e *keccakEnvelope) begin(work []powhash.Work, x []entry) {
	for first := 0; first < len(x); first += keccak.Lanes {
		e.lanes = min(len(x)-first, keccak.Lanes)
		keys, work := &e.keys[first/keccak.Lanes], work[first:][:e.lanes]

		// A header is too long for a key, so its digest is the key.
		var s keccak.States
		for lane, w := range work {
			e.pad(lane, append(e.texts[lane][:0], w.Header...))
		}
		e.absorb(&s, 0)
		e.absorb(&s, 1)
		e.start(&keys.inner, &s, 0x3636363636363636)
		e.start(&keys.outer, &s, 0x5c5c5c5c5c5c5c5c)

		salted := keys.inner
		e.absorb(&salted, 0)
		for half := range 2 {
			for lane, w := range work {
				e.pad(lane, binary.BigEndian.AppendUint32(e.texts[lane][:len(w.Header)], uint32(half+1)))
			}
			s = salted
			e.finish(&s, keys)
			for lane := range work {
				for i := range digestWords {
					x[first+lane][16*half+2*i], x[first+lane][16*half+2*i+1] = uint32(s[i][lane]), uint32(s[i][lane]>>32)
				}
			}
		}
	}
}

func (e *keccakEnvelope) end(x []entry, out []powhash.Result) {
	for first := 0; first < len(x); first += keccak.Lanes {
		e.lanes = min(len(x)-first, keccak.Lanes)
		keys := &e.keys[first/keccak.Lanes]
		for lane := range e.lanes {
			e.pad(lane, binary.BigEndian.AppendUint32(appendEntry(e.texts[lane][:0], &x[first+lane]), 1))
		}
		s := keys.inner
		e.absorb(&s, 0)
		e.finish(&s, keys)
		for lane := range e.lanes {
			var digest [32]byte
			for i := range len(digest) / 8 {
				binary.LittleEndian.PutUint64(digest[8*i:], s[i][lane])
			}
			out[first+lane] = powhash.Result{Digest: powhash.DigestFromLE(digest)}
		}
	}
}

// pad ends the message that is at the start of a lane's text.
func (e *keccakEnvelope) pad(lane int, message []byte) {
	rest := e.texts[lane][len(message):]
	clear(rest)
	rest[0], rest[len(rest)-1] = keccak.PadFirst, keccak.PadLast
}

// absorb advances s by one block of each text.
func (e *keccakEnvelope) absorb(s *keccak.States, block int) {
	for lane := range e.lanes {
		text := (*[keccak.Rate]byte)(e.texts[lane][block*keccak.Rate:])
		for i := range rateWords {
			s[i][lane] ^= binary.LittleEndian.Uint64(text[8*i:])
		}
	}
	e.isa.PermuteLanes(s, e.lanes)
}

// start makes s the state after a padded key.
func (e *keccakEnvelope) start(s, key *keccak.States, pad uint64) {
	*s = keccak.States{}
	e.absorbDigest(s, key, pad, pad)
}

// finish takes in the second block of each text, and leaves its HMAC in s.
func (e *keccakEnvelope) finish(s *keccak.States, keys *keccakKeys) {
	e.absorb(s, 1)
	outer := keys.outer
	e.absorbDigest(&outer, s, 0, keccak.PadFirst|keccak.PadLast<<56)
	copy(s[:], outer[:digestWords])
}

// absorbDigest advances s by a digest with some bits flipped, and one more word.
func (e *keccakEnvelope) absorbDigest(s, digest *keccak.States, flip, last uint64) {
	for lane := range e.lanes {
		for i := range digestWords {
			s[i][lane] ^= digest[i][lane] ^ flip
		}
		s[digestWords][lane] ^= last
	}
	e.isa.PermuteLanes(s, e.lanes)
}
