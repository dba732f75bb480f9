package progpow

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
)

// workSize is the length of a Work's Header: the header hash, then the nonce.
const workSize = dag.HeaderSize

// The offsets in a block header.
const (
	heightAt   = 76
	nonceAt    = 80
	mixAt      = 88
	headerSize = 120
)

// NewWork returns the input for a header hash, in the order that Stratum sends
// its bytes, and a nonce at a block height.
func NewWork(headerHash [32]byte, nonce, height uint64) powhash.Work {
	return dag.NewWork(headerHash, nonce, height)
}

// HeaderHash returns a job's header hash, in the order that Stratum sends its
// bytes. The prefix is the first 80 bytes of the block header: Bitcoin's layout,
// with the height in place of the nonce.
func HeaderHash(prefix [80]byte) [32]byte {
	inner := sha256.Sum256(prefix[:])
	return reversed(sha256.Sum256(inner[:]))
}

// AppendHeader appends to dst the 120-byte block header that a solution completes. The prefix
// is that of [HeaderHash], and the mix is in the order of [powhash.Result.Mix]. [ParseHeader]
// is the inverse.
func AppendHeader(dst []byte, prefix [80]byte, nonce uint64, mix [32]byte) []byte {
	stored := reversed(mix)
	dst = slices.Grow(dst, headerSize)
	dst = append(dst, prefix[:]...)
	dst = binary.LittleEndian.AppendUint64(dst, nonce)
	return append(dst, stored[:]...)
}

// ParseHeader reads the 120-byte block header of Ravencoin, Firo, Evrmore or
// Meowcoin. It returns the input to hash, and the mix that the header claims, in
// the order of [powhash.Result.Mix] and [powhash.Share.Mix].
func ParseHeader(header []byte) (work powhash.Work, mix [32]byte, err error) {
	if len(header) != headerSize {
		return work, mix, fmt.Errorf("progpow: a block header of %d bytes, but it must have %d", len(header), headerSize)
	}
	headerHash := HeaderHash([nonceAt]byte(header))
	nonce, height := binary.LittleEndian.Uint64(header[nonceAt:]), binary.LittleEndian.Uint32(header[heightAt:])
	return NewWork(headerHash, nonce, uint64(height)), reversed([32]byte(header[mixAt:])), nil
}

// reversed turns a hash from a block header's order into Stratum's, and back.
func reversed(hash [32]byte) [32]byte {
	slices.Reverse(hash[:])
	return hash
}
