package sha256d

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"sync"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// The reference follows FIPS 180-4, whose sections the comments name. It is
// never tuned, and shares nothing with the other backends, not even constants.

// refKernel is no Scanner, so that its search takes no shortcut.
type refKernel struct{}

func (refKernel) Hash(stop engine.Stop, b engine.Batch) error {
	for i, w := range b.Work {
		if err := stop.Err(); err != nil {
			return err
		}
		b.Out[i] = powhash.Result{Digest: refDigest(w.Header)}
	}
	return nil
}

func refDigest(header []byte) powhash.Digest { return powhash.DigestFromLE(refSum(header)) }

// refSum returns SHA-256(SHA-256(data)).
func refSum(data []byte) [32]byte {
	inner := refSHA256(data)
	return refSHA256(inner[:])
}

func refSHA256(message []byte) (digest [32]byte) {
	h, k := refConstants()
	bitLength := uint64(len(message)) * 8
	for ; len(message) >= 64; message = message[64:] {
		refCompress(&h, &k, message[:64])
	}

	// 5.1.1: a one bit, zeros, and the length, up to a whole number of blocks.
	padded := append(make([]byte, 0, 128), message...)
	padded = append(padded, 0x80)
	for len(padded)%64 != 56 {
		padded = append(padded, 0)
	}
	padded = binary.BigEndian.AppendUint64(padded, bitLength)
	for ; len(padded) > 0; padded = padded[64:] {
		refCompress(&h, &k, padded[:64])
	}

	for i, word := range h {
		binary.BigEndian.PutUint32(digest[4*i:], word)
	}
	return digest
}

// refCompress is 6.2.2, with the functions of 4.1.2 written in place.
func refCompress(hash *[8]uint32, k *[64]uint32, block []byte) {
	var w [64]uint32
	for t := range 16 {
		w[t] = binary.BigEndian.Uint32(block[4*t:])
	}
	for t := 16; t < 64; t++ {
		sigma0 := rotr(w[t-15], 7) ^ rotr(w[t-15], 18) ^ w[t-15]>>3
		sigma1 := rotr(w[t-2], 17) ^ rotr(w[t-2], 19) ^ w[t-2]>>10
		w[t] = sigma1 + w[t-7] + sigma0 + w[t-16]
	}

	a, b, c, d, e, f, g, h := hash[0], hash[1], hash[2], hash[3], hash[4], hash[5], hash[6], hash[7]
	for t := range 64 {
		ch := (e & f) ^ (^e & g)
		maj := (a & b) ^ (a & c) ^ (b & c)
		sum0 := rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)
		sum1 := rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)
		t1 := h + sum1 + ch + k[t] + w[t]
		t2 := sum0 + maj
		a, b, c, d, e, f, g, h = t1+t2, a, b, c, d+t1, e, f, g
	}

	for i, word := range [8]uint32{a, b, c, d, e, f, g, h} {
		hash[i] += word
	}
}

func rotr(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }

// refConstants returns the initial hash value (5.3.3) and the round constants
// (4.2.2), from the square and cube roots of the first primes.
var refConstants = sync.OnceValues(func() (h [8]uint32, k [64]uint32) {
	for i, n := 0, int64(2); i < len(k); n++ {
		if !big.NewInt(n).ProbablyPrime(0) { // exact below 2^64
			continue
		}
		if i < len(h) {
			h[i] = rootFraction(n, 2)
		}
		k[i] = rootFraction(n, 3)
		i++
	}
	return h, k
})

// rootFraction returns the first 32 bits of the fractional part of a root of n.
func rootFraction(n, degree int64) uint32 {
	scaled := new(big.Int).Lsh(big.NewInt(n), uint(32*degree))
	var root int64
	for bit := int64(1) << 40; bit > 0; bit >>= 1 {
		if new(big.Int).Exp(big.NewInt(root|bit), big.NewInt(degree), nil).Cmp(scaled) <= 0 {
			root |= bit
		}
	}
	return uint32(root)
}
