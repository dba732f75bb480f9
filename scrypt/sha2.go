package scrypt

import (
	"encoding/binary"
	"math/bits"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/pbkdf2"
	"github.com/powhash/powhash/internal/sha2"
)

// A sha2Envelope is PBKDF2-HMAC-SHA256, across lanes or for one hash alone.
type sha2Envelope struct {
	across, alone sha2.ISA
	key           pbkdf2.Key
	keys          [maxWidth / sha2.Lanes]pbkdf2.Keys
	rows          [entryWords]sha2.Row
}

func (e *sha2Envelope) begin(work []powhash.Work, x []entry) {
	if len(x) == 1 {
		e.beginAlone(work[0].Header, &x[0])
		return
	}
	for first := 0; first < len(x); first += sha2.Lanes {
		keys, lanes := &e.keys[first/sha2.Lanes], min(len(x)-first, sha2.Lanes)
		headers := e.rows[:len(work[0].Header)/4]
		for lane, w := range work[first:][:lanes] {
			for i := range headers {
				headers[i][lane] = binary.BigEndian.Uint32(w.Header[4*i:])
			}
		}
		keys.Set(e.across, lanes, headers)
		keys.Derive(e.rows[:], headers)
		for lane := range lanes {
			for i := range e.rows {
				x[first+lane][i] = bits.ReverseBytes32(e.rows[i][lane])
			}
		}
	}
}

func (e *sha2Envelope) end(x []entry, out []powhash.Result) {
	if len(x) == 1 {
		out[0] = powhash.Result{Digest: powhash.DigestFromLE(e.endAlone(&x[0]))}
		return
	}
	for first := 0; first < len(x); first += sha2.Lanes {
		lanes := min(len(x)-first, sha2.Lanes)
		for lane := range lanes {
			for i, word := range &x[first+lane] {
				e.rows[i][lane] = bits.ReverseBytes32(word)
			}
		}
		digests := (*sha2.States)(e.rows[:])
		e.keys[first/sha2.Lanes].Derive(digests[:], e.rows[:])
		for lane := range lanes {
			var digest [sha2.Size]byte
			state := digests.Lane(lane)
			state.Put(&digest)
			out[first+lane] = powhash.Result{Digest: powhash.DigestFromLE(digest)}
		}
	}
}

// beginAlone takes data of any length.
func (e *sha2Envelope) beginAlone(data []byte, x *entry) {
	var b [entrySize]byte
	e.key = pbkdf2.NewKey(e.alone, data)
	e.key.Derive(b[:], data)
	for i := range x {
		x[i] = binary.LittleEndian.Uint32(b[4*i:])
	}
}

func (e *sha2Envelope) endAlone(x *entry) (digest [sha2.Size]byte) {
	var b [entrySize]byte
	e.key.Derive(digest[:], appendEntry(b[:0], x))
	return digest
}

func appendEntry(b []byte, x *entry) []byte {
	for _, word := range x {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return b
}
