// Package toycoin is a cheap hash with a Scan and a Kernel, for tests. It folds the header
// without its nonce into a midstate, and spreads that and the nonce over the digest.
package toycoin

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
)

// A Coin is a layout of the header, and a kind of job.
type Coin struct {
	HeaderSize, NonceAt, NonceBits int

	// Copies is how many times Precompute repeats the midstate. With 0 there is no Precompute.
	Copies int
}

// The usual coins: a job that travels as an argument, and one that needs a buffer.
var (
	Short = Coin{HeaderSize: 41, NonceAt: 5, NonceBits: 64}
	Long  = Coin{HeaderSize: 83, NonceAt: 78, NonceBits: 32, Copies: 151}
)

const kernel = `FUNCTION u64 stir(u64 x) {
	x = (x ^ x >> 31) * 0x9e3779b97f4a7c15 + 1;
	return x ^ x >> 29;
}

FUNCTION void pow_hash(JOB u32 *job, u64 nonce, u32 digest[8]) {
	u64 x = 0;
	%s
	x ^= nonce;
	for (int i = 0; i < 8; i++) digest[i] = (u32)(x = stir(stir(x)));
	// The end.
}
`

// Params returns the coin with all its parts.
func (c Coin) Params() custom.Params {
	p := custom.Params{
		Name: "toy", HeaderSize: c.HeaderSize, NonceAt: c.NonceAt, NonceBits: c.NonceBits,
		Sum: c.sum, Scan: c.scan,
		Kernel:      fmt.Sprintf(kernel, fmt.Sprintf("for (int i = 0; i < %d; i++) x = stir(x ^ job[i]);", (c.HeaderSize+3)/4)),
		KnownHeader: bytes.Repeat([]byte{7}, c.HeaderSize),
	}
	clear(p.KnownHeader[c.NonceAt+1 : c.NonceAt+c.NonceBits/8]) // a small nonce, which hides mistakes
	p.KnownDigest = c.sum(p.KnownHeader)
	if c.Copies > 0 {
		p.Precompute = c.precompute
		p.Kernel = fmt.Sprintf(kernel, fmt.Sprintf("JOB u32 *pair = job + nonce %% %d * 2; x = (u64)pair[1] << 32 | pair[0];", c.Copies))
	}
	return p
}

func stir(x uint64) uint64 {
	x = (x^x>>31)*0x9e3779b97f4a7c15 + 1
	return x ^ x>>29
}

// split reads a byte at a time, to share nothing with the code under test.
func (c Coin) split(header []byte) (midstate, nonce uint64) {
	var word uint64
	for i, b := range header {
		if at := i - c.NonceAt; 0 <= at && at < c.NonceBits/8 {
			nonce |= uint64(b) << (8 * at)
		} else {
			word |= uint64(b) << (i % 4 * 8)
		}
		if i%4 == 3 || i == len(header)-1 {
			midstate, word = stir(midstate^word), 0
		}
	}
	return midstate, nonce
}

func spread(x uint64) (digest [32]byte) {
	for i := range 8 {
		x = stir(stir(x))
		binary.LittleEndian.PutUint32(digest[4*i:], uint32(x))
	}
	return digest
}

func (c Coin) sum(header []byte) powhash.Digest {
	midstate, nonce := c.split(header)
	return powhash.DigestFromLE(spread(midstate ^ nonce))
}

func (c Coin) precompute(header []byte) (job []uint32) {
	midstate, nonce := c.split(header)
	midstate ^= nonce // which changes nothing, if it is zero as promised
	for range c.Copies {
		job = append(job, uint32(midstate), uint32(midstate>>32))
	}
	return job
}

func (c Coin) scan(job []uint32, first uint64, top []uint32) {
	midstate := uint64(job[1])<<32 | uint64(job[0])
	if c.Copies == 0 {
		midstate = 0
		for _, word := range job {
			midstate = stir(midstate ^ uint64(word))
		}
	}
	for i := range top {
		digest := spread(midstate ^ (first + uint64(i)))
		top[i] = binary.LittleEndian.Uint32(digest[28:])
	}
}
