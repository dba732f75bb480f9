package main

import (
	_ "embed"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
)

// Decred's proof of work is BLAKE3 of the header, as DCP-0011 defines it:
// https://github.com/decred/dcps/blob/master/dcp-0011/dcp-0011.mediawiki.
const (
	headerSize = 180
	nonceAt    = 140
	extraAt    = 144 // 32 bytes that a miner may change

	// The nonce is in the last of three blocks.
	lastBlockAt = 2 * blockSize
	nonceWord   = (nonceAt - lastBlockAt) / 4
)

//go:embed kernel.cl
var kernel string

// The known header is block 1170048, the first of DCP-0011's test vectors.
var coin = custom.Params{
	Name:       "decred",
	HeaderSize: headerSize,
	NonceAt:    nonceAt,
	Sum:        sum,
	Precompute: precompute,
	Scan:       scan,
	Kernel:     kernel,
	KnownHeader: fromHex("0b00000027d7ae5c9872a879b9a9da0b63915121d741e4cee3a96faea6eabf96b30000003271fd283c087219f14c7b26389fa1b22a639632d59e02e4" +
		"f8e0456f36cbf740e9bba84160577d03ca9d858f07d6c78426421887cd6dc518d13fa06cfa000b5a01000b4e00a52a7705000400d4130000ffff001e" +
		"9d7152e80000000080da1100e7100000085fb464f9a00f009cb73ed0429619d10000000000000000000000000000000000000000000000000b000000"),
	KnownDigest: powhash.DigestFromBE([32]byte(fromHex("000000ce3005dbe95398f16f682438e298ff6301cc691e5df58839bd90351e33"))),
}

func sum(header []byte) powhash.Digest {
	var digest [32]byte
	for i, word := range lastCompression(midstate(header), block(header[lastBlockAt:])) {
		binary.LittleEndian.PutUint32(digest[4*i:], word)
	}
	return powhash.DigestFromLE(digest)
}

// precompute returns the midstate, the last block, and a 1 that kernel.cl explains.
func precompute(header []byte) []uint32 {
	chain, last := midstate(header), block(header[lastBlockAt:])
	return slices.Concat(chain[:], last[:], []uint32{1})
}

func scan(job []uint32, first uint64, top []uint32) {
	chain, last := [8]uint32(job), [16]uint32(job[8:])
	for i := range top {
		last[nonceWord] = uint32(first) + uint32(i)
		top[i] = lastCompression(chain, last)[7]
	}
}

// midstate returns the chaining value after the two blocks that come before the nonce.
func midstate(header []byte) [8]uint32 {
	chain := compress(iv, block(header), blockSize, chunkStart)
	return compress(chain, block(header[blockSize:]), blockSize, 0)
}

func lastCompression(chain [8]uint32, last [16]uint32) [8]uint32 {
	return compress(chain, last, headerSize-lastBlockAt, chunkEnd|root)
}

// block returns the words at the start of b, padded with zeros.
func block(b []byte) (words [16]uint32) {
	for i := range min(len(b), blockSize) / 4 {
		words[i] = binary.LittleEndian.Uint32(b[4*i:])
	}
	return words
}

func nonceOf(header []byte) uint64 { return uint64(binary.LittleEndian.Uint32(header[nonceAt:])) }

// fromHex is for constants. A slip in one fails New.
func fromHex(text string) []byte {
	b, _ := hex.DecodeString(text)
	return b
}
