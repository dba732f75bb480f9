package yescrypt

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
)

// A refKernel is the function as plainly as it can be written. It shares no
// code with the other backends, and is never tuned.
//
// A cell is sixteen words, and a row is 2r cells. Between the two uses of
// PBKDF2, place i of each cell holds its word 5i mod 16.
type refKernel struct {
	Params
	pwxRounds, salsaRounds int
	boxWords               int // in each S-box

	x, v, s    []uint32
	s0, s1, s2 []uint32 // the parts of s, in their present roles
	w          int      // the next word to overwrite in s0 and s1

	pers, bytes, message []byte // Pers, x, and room for what HMAC hashes
}

func (p Params) refBackend() engine.Backend {
	shape := refKernel{Params: p, pwxRounds: 6, salsaRounds: 8, boxWords: 256 * 4}
	sWords := 2 * shape.boxWords
	if p.Version == Version10 {
		shape = refKernel{Params: p, pwxRounds: 3, salsaRounds: 2, boxWords: 2048 * 4}
		sWords = 3 * shape.boxWords
	}
	return engine.Backend{
		Name:    "reference",
		Scratch: func(int) int64 { return 4*int64(sWords) + 128*int64(p.R)*int64(p.N) },
		New: func(_ int, scratch []byte) engine.Kernel {
			k, words := shape, mem.View[uint32](scratch)
			k.x, k.s, k.v = make([]uint32, 32*p.R), words[:sWords], words[sWords:]
			k.pers, k.bytes = []byte(p.Pers), make([]byte, 128*p.R)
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
	k.pbkdf2(k.bytes, password[:], salt)
	key := [32]byte(k.bytes)

	for i := range k.x {
		k.x[i] = binary.LittleEndian.Uint32(k.bytes[4*refPlace(i):])
	}
	if err := k.smix(stop); err != nil {
		return digest, err
	}
	for i, word := range k.x {
		binary.LittleEndian.PutUint32(k.bytes[4*refPlace(i):], word)
	}

	if k.Version == Version10 {
		return k.hmac(k.bytes[len(k.bytes)-64:], key[:]), nil
	}
	k.pbkdf2(digest[:], key[:], k.bytes)
	digest = k.hmac(digest[:], pers)
	return sha256.Sum256(digest[:]), nil
}

// refPlace returns which word is held at place i of a row.
func refPlace(i int) int { return i/16*16 + 5*i%16 }

func (k *refKernel) smix(stop engine.Stop) error {
	if err := refBuild(stop, k.x[:32], k.s, k.fillMix); err != nil {
		return err
	}
	k.s0, k.s1, k.s2, k.w = k.s, k.s[k.boxWords:], k.s[2*k.boxWords:], 0

	if k.Version == Version10 {
		for i := 32; i < len(k.x); i += 32 {
			copy(k.x[i:i+32], k.x[i-32:])
			k.mix(k.x[i : i+32])
		}
	}
	if err := refBuild(stop, k.x, k.v, k.mix); err != nil {
		return err
	}

	third := (k.N + 2) / 3
	steps, writes := third+third%2, third-third%2
	if k.Version == Version10 {
		writes = steps
	}
	for i := range steps {
		if err := stop.Err(); err != nil {
			return err
		}
		row := k.v[refIndex(k.x, k.N)*len(k.x):]
		refXOR(k.x, row)
		if i < writes {
			copy(row, k.x)
		}
		k.mix(k.x)
	}
	return nil
}

// refBuild fills a table with the values that y takes under f.
func refBuild(stop engine.Stop, y, table []uint32, f func([]uint32)) error {
	for i := range len(table) / len(y) {
		if err := stop.Err(); err != nil {
			return err
		}
		copy(table[i*len(y):], y)
		if i >= 2 {
			power := 1 << (bits.Len(uint(i)) - 1)
			refXOR(y, table[(i-power+refIndex(y, power))*len(y):])
		}
		f(y)
	}
	return nil
}

// refIndex returns the first word of a row's last cell, modulo n.
func refIndex(row []uint32, n int) int { return int(row[len(row)-16] % uint32(n)) }

func refXOR(to, from []uint32) {
	for i := range to {
		to[i] ^= from[i]
	}
}

func (k *refKernel) fillMix(cells []uint32) {
	refXOR(cells[:16], cells[16:])
	k.salsa(cells[:16])
	refXOR(cells[16:], cells[:16])
	k.salsa(cells[16:])
}

func (k *refKernel) mix(cells []uint32) {
	last := cells[len(cells)-16:]
	t := [16]uint32(last)
	for cell := range slices.Chunk(cells, 16) {
		refXOR(t[:], cell)
		k.pwxform(t[:])
		copy(cell, t[:])
	}
	k.salsa(last)
}

func (k *refKernel) pwxform(cell []uint32) {
	wide := func(pair []uint32) uint64 { return uint64(pair[0]) | uint64(pair[1])<<32 }
	mask := uint32(k.boxWords - 4)
	for round := range k.pwxRounds {
		for g := range 4 {
			lane := cell[4*g : 4*g+4]
			a, b := k.s0[lane[0]/4&mask:], k.s1[lane[1]/4&mask:]
			for i := 0; i < 4; i += 2 {
				u := (uint64(lane[i])*uint64(lane[i+1]) + wide(a[i:])) ^ wide(b[i:])
				lane[i], lane[i+1] = uint32(u), uint32(u>>32)
			}
			switch {
			case k.Version != Version10 || round > 0 && g >= 2:
			case g%2 == 0:
				copy(k.s0[k.w:], lane)
			default:
				copy(k.s1[k.w:], lane)
				k.w += 4
			}
		}
	}
	if k.Version == Version10 {
		k.s0, k.s1, k.s2, k.w = k.s2, k.s0, k.s1, k.w%k.boxWords
	}
}

// refQuarters is the words of each quarter round of a double round of Salsa20.
var refQuarters = [8][4]int{
	{0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11},
	{0, 1, 2, 3}, {5, 6, 7, 4}, {10, 11, 8, 9}, {15, 12, 13, 14},
}

func (k *refKernel) salsa(cell []uint32) {
	var x [16]uint32
	for i, word := range cell {
		x[refPlace(i)] = word
	}
	for range k.salsaRounds / 2 {
		for _, q := range refQuarters {
			x[q[1]] ^= bits.RotateLeft32(x[q[0]]+x[q[3]], 7)
			x[q[2]] ^= bits.RotateLeft32(x[q[1]]+x[q[0]], 9)
			x[q[3]] ^= bits.RotateLeft32(x[q[2]]+x[q[1]], 13)
			x[q[0]] ^= bits.RotateLeft32(x[q[3]]+x[q[2]], 18)
		}
	}
	for i := range cell {
		cell[i] += x[refPlace(i)]
	}
}

// pbkdf2 has one iteration. It and hmac are here because those of the standard
// library allocate.
func (k *refKernel) pbkdf2(out, password, salt []byte) {
	var index [4]byte
	for i := 0; i < len(out); i += sha256.Size {
		binary.BigEndian.PutUint32(index[:], uint32(i/sha256.Size+1))
		block := k.hmac(password, salt, index[:])
		copy(out[i:], block[:])
	}
}

// hmac takes a key of at most one block.
func (k *refKernel) hmac(key []byte, message ...[]byte) [32]byte {
	padded := func(pad byte, parts ...[]byte) [32]byte {
		var block [sha256.BlockSize]byte
		copy(block[:], key)
		k.message = k.message[:0]
		for _, b := range block {
			k.message = append(k.message, b^pad)
		}
		for _, part := range parts {
			k.message = append(k.message, part...)
		}
		return sha256.Sum256(k.message)
	}
	inner := padded(0x36, message...)
	return padded(0x5c, inner[:])
}
