package progpow

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
)

// workSize is the length of a Work's Header: the header hash, then the nonce.
const workSize = 40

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
	header := append(make([]byte, 0, workSize), headerHash[:]...)
	return powhash.Work{Header: binary.LittleEndian.AppendUint64(header, nonce), Height: height}
}

// ParseHeader reads the 120-byte block header of Ravencoin, Firo, Evrmore or
// Meowcoin. It returns the input to hash, and the mix that the header claims, in
// the order of [powhash.Result.Mix] and [powhash.Share.Mix].
func ParseHeader(header []byte) (work powhash.Work, mix [32]byte, err error) {
	if len(header) != headerSize {
		return work, mix, fmt.Errorf("progpow: a block header of %d bytes, but it must have %d", len(header), headerSize)
	}
	inner := sha256.Sum256(header[:nonceAt])
	headerHash := sha256.Sum256(inner[:])
	slices.Reverse(headerHash[:])
	mix = [32]byte(header[mixAt:])
	slices.Reverse(mix[:])
	nonce, height := binary.LittleEndian.Uint64(header[nonceAt:]), binary.LittleEndian.Uint32(header[heightAt:])
	return NewWork(headerHash, nonce, uint64(height)), mix, nil
}
