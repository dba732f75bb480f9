package main

import (
	_ "embed"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"golang.org/x/crypto/sha3"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
)

// Kaspa's proof of work is kHeavyHash, as domain/consensus/utils/pow defines it in
// https://github.com/kaspanet/kaspad. Its header is the hash of the block's own header
// with no time and no nonce, then the time, 32 zeros, and the nonce.
const (
	headerSize = 80
	extraAt    = 32 // the time, in milliseconds, which a miner may change
	nonceAt    = 72
)

//go:embed kernel.cl
var kernel string

// The known header is the first in the tests of https://github.com/sencha-dev/powkit.
var coin = custom.Params{
	Name:       "kaspa",
	HeaderSize: headerSize,
	NonceAt:    nonceAt,
	NonceBits:  64,
	Sum:        sum,
	Precompute: precompute,
	Scan:       scan,
	Kernel:     kernel,
	KnownHeader: fromHex("81553a695a0588998c413792e74ce8b8f8a096d64b3ee47387372434485c0b6f" + "497ca88c84010000" +
		"0000000000000000000000000000000000000000000000000000000000000000" + "7c16ba0e0000842f"),
	KnownDigest: powhash.DigestFromBE([32]byte(fromHex("000000001726686e851f02c584d7cc8a8fbe5938ecdb3ffa2ba16c260ee1fc40"))),
}

func sum(header []byte) powhash.Digest {
	m := newMatrix([32]byte(header))
	return powhash.DigestFromLE(heavyHash(&m, header))
}

func heavyHash(m *matrix, header []byte) [32]byte {
	mixed := m.mix(cSHAKE256("ProofOfWorkHash", header))
	return cSHAKE256("HeavyHash", mixed[:])
}

func cSHAKE256(domain string, message []byte) (hash [32]byte) {
	sponge := sha3.NewCShake256(nil, []byte(domain))
	_, _ = sponge.Write(message) // a sponge never fails
	_, _ = sponge.Read(hash[:])
	return hash
}

// precompute returns the header and then the matrix, a byte for each element. Making
// the matrix is nearly all the cost of sum.
func precompute(header []byte) (job []uint32) {
	m := newMatrix([32]byte(header))
	bytes := slices.Clone(header)
	for _, row := range m {
		bytes = append(bytes, row[:]...)
	}
	for word := range slices.Chunk(bytes, 4) {
		job = append(job, binary.LittleEndian.Uint32(word))
	}
	return job
}

func scan(job []uint32, first uint64, top []uint32) {
	bytes := make([]byte, 0, 4*len(job))
	for _, word := range job {
		bytes = binary.LittleEndian.AppendUint32(bytes, word)
	}
	header := bytes[:headerSize]
	var m matrix
	for i := range m {
		m[i] = [order]byte(bytes[headerSize+order*i:])
	}
	for i := range top {
		binary.LittleEndian.PutUint64(header[nonceAt:], first+uint64(i))
		digest := heavyHash(&m, header)
		top[i] = binary.LittleEndian.Uint32(digest[28:])
	}
}

func nonceOf(header []byte) uint64 { return binary.LittleEndian.Uint64(header[nonceAt:]) }

// fromHex is for constants. A slip in one fails New.
func fromHex(text string) []byte {
	b, _ := hex.DecodeString(text)
	return b
}
