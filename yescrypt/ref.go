package yescrypt

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
)

// A refKernel is the function as plainly as it can be written. It shares no
// code with the other backends, and is never tuned. smix.go explains the terms.
//
// A sub-block is sixteen words, and a block is 2r sub-blocks. In X, V and S,
// position i of each sub-block holds its word 5i mod 16.
type refKernel struct {
	Params
	pwxRounds, salsaRounds int
	sboxWords              int // in each S-box

	x, v, s    []uint32
	s0, s1, s2 []uint32 // the S-boxes: parts of s, which version 1.0 rotates
	w          int      // the next word to overwrite in s0 and s1

	pers []byte
	b    []byte // x as bytes, unpermuted

	// watch, if not nil, is told of the entries that each lane reads and writes. Tests use it.
	watch func(round, lane int, a, b, written []uint32)
}

func (p Params) refBackend() engine.Backend {
	template := refKernel{Params: p, pwxRounds: 6, salsaRounds: 8, sboxWords: 256 * 4}
	sWords := 2 * template.sboxWords
	if p.Version == Version10 {
		template = refKernel{Params: p, pwxRounds: 3, salsaRounds: 2, sboxWords: 2048 * 4}
		sWords = 3 * template.sboxWords
	}
	return engine.Backend{
		Name:    engine.Reference,
		Scratch: func(int) int64 { return 4*int64(sWords) + 128*int64(p.R)*int64(p.N) },
		New: func(_ int, scratch []byte) engine.Kernel {
			k := template
			words := mem.View[uint32](scratch)
			k.s, k.v = words[:sWords], words[sWords:]
			k.x, k.b = make([]uint32, 32*p.R), make([]byte, 128*p.R)
			k.pers = []byte(p.Pers)
			return &k
		},
	}
}

func (k *refKernel) Hash(stop engine.Stop, b engine.Batch) error {
	for i, w := range b.Work {
		digest, err := k.sum(stop, w.Header)
		if err != nil {
			return err
		}
		b.Out[i] = powhash.Result{Digest: powhash.DigestFromLE(digest)}
	}
	return nil
}

func (k *refKernel) sum(stop engine.Stop, header []byte) (digest [32]byte, err error) {
	pers := k.pers
	if k.PersIsHeader {
		pers = header
	}
	salt := header
	if k.Version == Version10 {
		salt = pers
	}
	password := sha256.Sum256(header)
	refPBKDF2(k.b, password[:], salt)
	bPrefix := [32]byte(k.b)

	for i := range k.x {
		k.x[i] = binary.LittleEndian.Uint32(k.b[4*refPermute(i):])
	}
	if err := k.smix(stop); err != nil {
		return digest, err
	}
	for i, word := range k.x {
		binary.LittleEndian.PutUint32(k.b[4*refPermute(i):], word)
	}

	if k.Version == Version10 {
		return refHMAC(k.b[len(k.b)-64:], bPrefix[:]), nil
	}
	refPBKDF2(digest[:], bPrefix[:], k.b)
	digest = refHMAC(digest[:], pers)
	return sha256.Sum256(digest[:]), nil
}

// refPermute returns which word of B is held at position i of X.
func refPermute(i int) int { return i/16*16 + 5*i%16 }

func (k *refKernel) smix(stop engine.Stop) error {
	// Fill the S-boxes.
	if err := refSMix1(stop, k.x[:32], k.s, k.blockMixSalsa); err != nil {
		return err
	}
	k.s0, k.s1, k.s2 = k.s, k.s[k.sboxWords:], k.s[2*k.sboxWords:]
	k.w = 0

	if k.Version == Version10 {
		// Expand the first 128 bytes of X to the rest.
		for i := 32; i < len(k.x); i += 32 {
			copy(k.x[i:i+32], k.x[i-32:])
			k.blockMix(k.x[i : i+32])
		}
	}
	if err := refSMix1(stop, k.x, k.v, k.blockMix); err != nil {
		return err
	}
	return k.smix2(stop)
}

func (k *refKernel) smix2(stop engine.Stop) error {
	third := (k.N + 2) / 3
	steps, writeBacks := third+third%2, third-third%2
	if k.Version == Version10 {
		writeBacks = steps
	}
	for i := range steps {
		if err := stop.Err(); err != nil {
			return err
		}
		vj := k.v[refIntegerify(k.x, k.N)*len(k.x):]
		refXOR(k.x, vj)
		if i < writeBacks {
			copy(vj, k.x)
		}
		k.blockMix(k.x)
	}
	return nil
}

// refSMix1 fills v with the successive values of x.
func refSMix1(stop engine.Stop, x, v []uint32, blockMix func([]uint32)) error {
	for i := range len(v) / len(x) {
		if err := stop.Err(); err != nil {
			return err
		}
		copy(v[i*len(x):], x)
		if i >= 2 {
			window := 1 << (bits.Len(uint(i)) - 1)
			j := i - window + refIntegerify(x, window) // Wrap
			refXOR(x, v[j*len(x):])
		}
		blockMix(x)
	}
	return nil
}

// refIntegerify returns the first word of a block's last sub-block, modulo n.
func refIntegerify(block []uint32, n int) int { return int(block[len(block)-16] % uint32(n)) }

func refXOR(to, from []uint32) {
	for i := range to {
		to[i] ^= from[i]
	}
}

func (k *refKernel) blockMixSalsa(block []uint32) {
	refXOR(block[:16], block[16:])
	k.salsa(block[:16])
	refXOR(block[16:], block[:16])
	k.salsa(block[16:])
}

func (k *refKernel) blockMix(block []uint32) {
	last := block[len(block)-16:]
	t := [16]uint32(last)
	for subBlock := range slices.Chunk(block, 16) {
		refXOR(t[:], subBlock)
		k.pwxform(t[:])
		copy(subBlock, t[:])
	}
	k.salsa(last)
}

func (k *refKernel) pwxform(subBlock []uint32) {
	wide := func(pair []uint32) uint64 { return uint64(pair[0]) | uint64(pair[1])<<32 }
	mask := uint32(k.sboxWords - 4)
	for round := range k.pwxRounds {
		for g := range 4 {
			lane := subBlock[4*g : 4*g+4]
			a, b := k.s0[lane[0]/4&mask:], k.s1[lane[1]/4&mask:]
			for i := 0; i < 4; i += 2 {
				u := (uint64(lane[i])*uint64(lane[i+1]) + wide(a[i:])) ^ wide(b[i:])
				lane[i], lane[i+1] = uint32(u), uint32(u>>32)
			}
			var written []uint32
			switch {
			case k.Version != Version10 || round > 0 && g >= 2:
			case g%2 == 0:
				written = k.s0[k.w:]
			default:
				written = k.s1[k.w:]
				k.w += 4
			}
			copy(written, lane)
			if k.watch != nil {
				k.watch(round, g, a, b, written)
			}
		}
	}
	if k.Version == Version10 {
		k.s0, k.s1, k.s2 = k.s2, k.s0, k.s1
		k.w %= k.sboxWords
	}
}

// refQuarters is the words of each quarter round of a double round of Salsa20.
var refQuarters = [8][4]int{
	{0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11},
	{0, 1, 2, 3}, {5, 6, 7, 4}, {10, 11, 8, 9}, {15, 12, 13, 14},
}

func (k *refKernel) salsa(subBlock []uint32) {
	var x [16]uint32
	for i, word := range subBlock {
		x[refPermute(i)] = word
	}
	for range k.salsaRounds / 2 {
		for _, q := range refQuarters {
			x[q[1]] ^= bits.RotateLeft32(x[q[0]]+x[q[3]], 7)
			x[q[2]] ^= bits.RotateLeft32(x[q[1]]+x[q[0]], 9)
			x[q[3]] ^= bits.RotateLeft32(x[q[2]]+x[q[1]], 13)
			x[q[0]] ^= bits.RotateLeft32(x[q[3]]+x[q[2]], 18)
		}
	}
	for i := range subBlock {
		subBlock[i] += x[refPermute(i)]
	}
}

// refPBKDF2 is PBKDF2-HMAC-SHA256 with one iteration.
func refPBKDF2(out, password, salt []byte) {
	for i := 0; i < len(out); i += sha256.Size {
		counter := binary.BigEndian.AppendUint32(nil, uint32(i/sha256.Size+1))
		sum := refHMAC(password, slices.Concat(salt, counter))
		copy(out[i:], sum[:])
	}
}

func refHMAC(key, message []byte) [32]byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(message)
	return [32]byte(mac.Sum(nil))
}
