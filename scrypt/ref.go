package scrypt

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math/bits"

	"golang.org/x/crypto/sha3"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// A refKernel follows RFC 7914 with r = p = 1, and shares no code with the other
// backends. scrypt-jane differs only in the hash and the core.
type refKernel struct {
	hash        hash.Hash
	doubleRound func(*[16]uint32)
	v           [][32]uint32

	// What goes through the interface hash would otherwise be allocated.
	x                  [16]uint32
	key, block, digest []byte
	b, out             []byte
}

func newRefKernel(p Params, v [][32]uint32) *refKernel {
	if p.Jane {
		return &refKernel{hash: sha3.NewLegacyKeccak512(), doubleRound: refChaCha, v: v[:p.N]}
	}
	return &refKernel{hash: sha256.New(), doubleRound: refSalsa, v: v[:p.N]}
}

func (r *refKernel) Hash(stop engine.Stop, b engine.Batch) error {
	for i, w := range b.Work {
		r.b = r.pbkdf2(r.b[:0], w.Header, w.Header, 128)
		if err := r.roMix(stop, r.b); err != nil {
			return err
		}
		r.out = r.pbkdf2(r.out[:0], w.Header, r.b, 32)
		b.Out[i] = powhash.Result{Digest: powhash.DigestFromLE([32]byte(r.out))}
	}
	return nil
}

// pbkdf2 appends size bytes to out, with one iteration. The password is a header,
// which is longer than the hash's block, so HMAC's key is its digest.
func (r *refKernel) pbkdf2(out, password, salt []byte, size int) []byte {
	r.key = r.sum(r.key[:0], password)
	for index := uint32(1); len(out) < size; index++ {
		r.block = binary.BigEndian.AppendUint32(append(r.paddedKey(0x36), salt...), index)
		r.digest = r.sum(r.digest[:0], r.block)
		r.block = append(r.paddedKey(0x5c), r.digest...)
		out = r.sum(out, r.block)
	}
	return out[:size]
}

func (r *refKernel) paddedKey(pad byte) []byte {
	block := r.block[:0]
	for _, b := range r.key {
		block = append(block, b^pad)
	}
	for len(block) < r.hash.BlockSize() {
		block = append(block, pad)
	}
	return block
}

func (r *refKernel) sum(out, message []byte) []byte {
	r.hash.Reset()
	r.hash.Write(message)
	return r.hash.Sum(out)
}

func (r *refKernel) roMix(stop engine.Stop, b []byte) error {
	var x [32]uint32
	for i := range x {
		x[i] = binary.LittleEndian.Uint32(b[4*i:])
	}
	for i := range r.v {
		if err := stop.Err(); err != nil {
			return err
		}
		r.v[i] = x
		r.blockMix(&x)
	}
	for range r.v {
		if err := stop.Err(); err != nil {
			return err
		}
		for i, word := range r.v[x[16]&uint32(len(r.v)-1)] {
			x[i] ^= word
		}
		r.blockMix(&x)
	}
	for i := range x {
		binary.LittleEndian.PutUint32(b[4*i:], x[i])
	}
	return nil
}

func (r *refKernel) blockMix(x *[32]uint32) {
	r.core(x[:16], x[16:])
	r.core(x[16:], x[:16])
}

// core replaces block with the eight-round core of block ^ other.
func (r *refKernel) core(block, other []uint32) {
	for i := range block {
		block[i] ^= other[i]
	}
	copy(r.x[:], block)
	for range 4 {
		r.doubleRound(&r.x)
	}
	for i := range block {
		block[i] += r.x[i]
	}
}

// The words of each quarter round.
var (
	refSalsaQuarters = [8][4]uint8{
		{0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11}, // columns
		{0, 1, 2, 3}, {5, 6, 7, 4}, {10, 11, 8, 9}, {15, 12, 13, 14}, // rows
	}
	refChaChaQuarters = [8][4]uint8{
		{0, 4, 8, 12}, {1, 5, 9, 13}, {2, 6, 10, 14}, {3, 7, 11, 15}, // columns
		{0, 5, 10, 15}, {1, 6, 11, 12}, {2, 7, 8, 13}, {3, 4, 9, 14}, // diagonals
	}
)

func refSalsa(x *[16]uint32) {
	for _, q := range &refSalsaQuarters {
		a, b, c, d := x[q[0]], x[q[1]], x[q[2]], x[q[3]]
		b ^= bits.RotateLeft32(a+d, 7)
		c ^= bits.RotateLeft32(b+a, 9)
		d ^= bits.RotateLeft32(c+b, 13)
		a ^= bits.RotateLeft32(d+c, 18)
		x[q[0]], x[q[1]], x[q[2]], x[q[3]] = a, b, c, d
	}
}

func refChaCha(x *[16]uint32) {
	for _, q := range &refChaChaQuarters {
		a, b, c, d := x[q[0]], x[q[1]], x[q[2]], x[q[3]]
		a += b
		d = bits.RotateLeft32(d^a, 16)
		c += d
		b = bits.RotateLeft32(b^c, 12)
		a += b
		d = bits.RotateLeft32(d^a, 8)
		c += d
		b = bits.RotateLeft32(b^c, 7)
		x[q[0]], x[q[1]], x[q[2]], x[q[3]] = a, b, c, d
	}
}
