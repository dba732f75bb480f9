// Package pbkdf2 is HMAC-SHA256, and PBKDF2 over it with one iteration, as scrypt
// and its relatives use them. Nothing here allocates.
//
// A [Key] hashes one message of any length, and [Keys] hashes a message in each SIMD lane.
package pbkdf2

import (
	_ "embed"
	"encoding/binary"

	"github.com/powhash/powhash/internal/sha2"
)

// Source is this package for GPU kernels, to go after [sha2.Source].
//
//go:embed pbkdf2.cl
var Source string

const (
	innerPad = 0x36363636
	outerPad = 0x5c5c5c5c
)

// A Key is an HMAC key, held as two midstates: after the key xor ipad, and xor opad.
type Key struct {
	isa          sha2.ISA
	inner, outer sha2.State
}

// NewKey prepares a key of any length.
func NewKey(isa sha2.ISA, key []byte) Key {
	var block [sha2.BlockSize]byte
	if len(key) > len(block) {
		*(*[sha2.Size]byte)(block[:]) = Hash(isa, key)
	} else {
		copy(block[:], key)
	}
	var inner, outer [sha2.BlockSize]byte
	for i := 0; i < len(block); i += 8 {
		word := binary.LittleEndian.Uint64(block[i:])
		binary.LittleEndian.PutUint64(inner[i:], word^(innerPad<<32|innerPad))
		binary.LittleEndian.PutUint64(outer[i:], word^(outerPad<<32|outerPad))
	}
	k := Key{isa, sha2.IV, sha2.IV}
	isa.Blocks(&k.inner, inner[:])
	isa.Blocks(&k.outer, outer[:])
	return k
}

// Hash returns the SHA-256 of data.
func Hash(isa sha2.ISA, data []byte) [sha2.Size]byte {
	s := sha2.IV
	isa.Blocks(&s, data)
	return finish(isa, s, rest(data), len(data))
}

// Sum returns the HMAC of message.
func (k *Key) Sum(message []byte) [sha2.Size]byte {
	s := k.inner
	k.isa.Blocks(&s, message)
	return k.outerHash(finish(k.isa, s, rest(message), sha2.BlockSize+len(message)))
}

// Derive fills out by PBKDF2. It may overlap the salt.
func (k *Key) Derive(out, salt []byte) {
	s := k.inner
	k.isa.Blocks(&s, salt)
	var tail [sha2.BlockSize + 4]byte
	n := copy(tail[:], rest(salt))
	for index := uint32(1); len(out) > 0; index++ {
		binary.BigEndian.PutUint32(tail[n:], index)
		block := k.outerHash(finish(k.isa, s, tail[:n+4], sha2.BlockSize+len(salt)+4))
		out = out[copy(out, block[:]):]
	}
}

// outerHash turns an inner digest into the HMAC.
func (k *Key) outerHash(inner [sha2.Size]byte) [sha2.Size]byte {
	return finish(k.isa, k.outer, inner[:], sha2.BlockSize+sha2.Size)
}

// rest returns what follows the whole blocks of p.
func rest(p []byte) []byte { return p[len(p)&^(sha2.BlockSize-1):] }

// finish pads a message of size bytes and returns its digest. s is the midstate before
// tail.
func finish(isa sha2.ISA, s sha2.State, tail []byte, size int) (digest [sha2.Size]byte) {
	var last [2 * sha2.BlockSize]byte
	last[copy(last[:], tail)] = 0x80
	end := (len(tail) + 8 + sha2.BlockSize) &^ (sha2.BlockSize - 1)
	binary.BigEndian.PutUint64(last[end-8:], uint64(size)*8)
	isa.Blocks(&s, last[:end])
	s.Put(&digest)
	return digest
}
