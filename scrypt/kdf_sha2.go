package scrypt

import (
	"encoding/binary"
	"math/bits"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/pbkdf2"
	"github.com/powhash/powhash/internal/sha2"
)

// A sha2KDF is PBKDF2-HMAC-SHA256. A batch uses the `batch` ISA and keys, with a hash in each
// SIMD lane. A single hash uses the `single` ISA and key.
type sha2KDF struct {
	batch, single sha2.ISA
	key           pbkdf2.Key
	keys          [maxWidth / sha2.Lanes]pbkdf2.Keys
	rows          [entryWords]sha2.Row
}

func (k *sha2KDF) deriveEntries(work []powhash.Work, x []entry) {
	if len(x) == 1 {
		k.deriveOneEntry(work[0].Header, &x[0])
		return
	}
	for first := 0; first < len(x); first += sha2.Lanes {
		keys, lanes := &k.keys[first/sha2.Lanes], min(len(x)-first, sha2.Lanes)
		headers := k.rows[:len(work[0].Header)/4]
		for lane, w := range work[first:][:lanes] {
			for i := range headers {
				headers[i][lane] = binary.BigEndian.Uint32(w.Header[4*i:])
			}
		}
		keys.Set(k.batch, lanes, headers)
		keys.Derive(k.rows[:], headers)
		for lane := range lanes {
			for i := range k.rows {
				x[first+lane][i] = bits.ReverseBytes32(k.rows[i][lane])
			}
		}
	}
}

func (k *sha2KDF) deriveDigests(x []entry, out []powhash.Result) {
	if len(x) == 1 {
		out[0] = powhash.Result{Digest: powhash.DigestFromLE(k.deriveOneDigest(&x[0]))}
		return
	}
	for first := 0; first < len(x); first += sha2.Lanes {
		lanes := min(len(x)-first, sha2.Lanes)
		for lane := range lanes {
			for i, word := range &x[first+lane] {
				k.rows[i][lane] = bits.ReverseBytes32(word)
			}
		}
		digests := (*sha2.States)(k.rows[:])
		k.keys[first/sha2.Lanes].Derive(digests[:], k.rows[:])
		for lane := range lanes {
			var digest [sha2.Size]byte
			state := digests.Lane(lane)
			state.Put(&digest)
			out[first+lane] = powhash.Result{Digest: powhash.DigestFromLE(digest)}
		}
	}
}

// deriveOneEntry is the first PBKDF2 of a single hash, whose data may be of any
// length.
func (k *sha2KDF) deriveOneEntry(data []byte, x *entry) {
	var b [entrySize]byte
	k.key = pbkdf2.NewKey(k.single, data)
	k.key.Derive(b[:], data)
	for i := range x {
		x[i] = binary.LittleEndian.Uint32(b[4*i:])
	}
}

func (k *sha2KDF) deriveOneDigest(x *entry) (digest [sha2.Size]byte) {
	var b [entrySize]byte
	k.key.Derive(digest[:], appendEntry(b[:0], x))
	return digest
}

func appendEntry(b []byte, x *entry) []byte {
	for _, word := range x {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return b
}
