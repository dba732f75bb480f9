package yescrypt

import (
	"encoding/binary"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
	"github.com/powhash/powhash/internal/pbkdf2"
	"github.com/powhash/powhash/internal/sha2"
)

// A cell is the four lanes of pwxform, each two numbers. Its 32-bit halves, low
// first, are Salsa20's words in diagonal order: place i holds word 5i mod 16.
type cell [8]uint64

const cellBytes = 64

// The cells of one S-box in each version, and those that a hash needs for all
// of its S-boxes: two or three of them, and the row that their fill ends on.
const (
	boxCells05, boxesCells05 = 64, 2*boxCells05 + 2
	boxCells10, boxesCells10 = 512, 3*boxCells10 + 2
)

// A chain is one hash in flight. Assembly reads the pointers and the cursor.
type chain struct {
	// The rows of the next step, which sets out to f(in ^ other). out may be in.
	in, other, out *cell

	s0, s1, s2 *cell   // the S-boxes, in their present roles
	w          uintptr // the offset of the next bytes to overwrite in s0 and s1

	boxes, v []cell // each with one row to spare, for the state after the last
	table    []cell // whichever of them is being built
	key      [32]byte
}

// A kernel is an [engine.Kernel] for any backend but the reference.
type kernel struct {
	Params
	method
	sha    sha2.ISA
	chains []chain
	pers   []byte
	bytes  []byte // a row, on its way to or from PBKDF2
}

// boxCells returns the size of one S-box, and of a chain's room for them all.
func (v Version) boxCells() (one, all int) {
	if v == Version05 {
		return boxCells05, boxesCells05
	}
	return boxCells10, boxesCells10
}

// boxesBytes returns the size of all the S-boxes of one hash.
func (v Version) boxesBytes() int {
	_, all := v.boxCells()
	return (all - 2) * cellBytes
}

func (p Params) scratch(width int) int64 {
	_, boxes := p.Version.boxCells()
	return int64(width) * cellBytes * (int64(boxes) + int64(p.N+1)*int64(2*p.R))
}

// newKernel puts all S-boxes first, so that assembly finds a neighbour's at a
// constant distance.
func newKernel(p Params, m method, width int, scratch []byte) *kernel {
	k := &kernel{
		Params: p, method: m, sha: sha2.Serial(),
		chains: make([]chain, width), pers: []byte(p.Pers), bytes: make([]byte, 2*p.R*cellBytes),
	}
	_, boxes := p.Version.boxCells()
	cells, v := mem.View[cell](scratch), (p.N+1)*2*p.R
	for i := range k.chains {
		k.chains[i].boxes = cells[i*boxes:][:boxes]
		k.chains[i].v = cells[width*boxes+i*v:][:v]
	}
	return k
}

func (k *kernel) Hash(stop engine.Stop, b engine.Batch) error {
	for done := 0; done < len(b.Work); {
		chains := k.chains[:min(len(k.chains), len(b.Work)-done)]
		for i := range chains {
			k.begin(&chains[i], b.Work[done+i].Header)
		}
		if err := k.smix(stop, chains); err != nil {
			return err
		}
		for i := range chains {
			b.Out[done+i] = powhash.Result{Digest: powhash.DigestFromLE(k.end(&chains[i], b.Work[done+i].Header))}
		}
		done += len(chains)
	}
	return nil
}

func (k *kernel) persFor(header []byte) []byte {
	if k.PersIsHeader {
		return header
	}
	return k.pers
}

// begin leaves what PBKDF2 gives of the state in the first row of v.
func (k *kernel) begin(c *chain, header []byte) {
	state, salt := k.bytes, header
	if k.Version == Version10 {
		state, salt = k.bytes[:2*cellBytes], k.persFor(header)
	}
	password := pbkdf2.Hash(k.sha, header)
	key := pbkdf2.NewKey(k.sha, password[:])
	key.Derive(state, salt)
	c.key = [32]byte(state)
	for i := range len(state) / cellBytes {
		c.v[i].decode((*[cellBytes]byte)(state[i*cellBytes:]))
	}
}

// end returns the digest of the state in the spare row of v.
func (k *kernel) end(c *chain, header []byte) (digest [32]byte) {
	if k.Version == Version10 {
		c.v[len(c.v)-1].encode((*[cellBytes]byte)(k.bytes))
		key := pbkdf2.NewKey(k.sha, k.bytes[:cellBytes])
		return key.Sum(c.key[:])
	}
	for i := range 2 * k.R {
		c.v[k.N*2*k.R+i].encode((*[cellBytes]byte)(k.bytes[i*cellBytes:]))
	}
	key := pbkdf2.NewKey(k.sha, c.key[:])
	key.Derive(digest[:], k.bytes)
	key = pbkdf2.NewKey(k.sha, digest[:])
	digest = key.Sum(k.persFor(header))
	return pbkdf2.Hash(k.sha, digest[:])
}

func (c *cell) decode(b *[cellBytes]byte) {
	word := func(place int) uint64 { return uint64(binary.LittleEndian.Uint32(b[5*place%16*4:])) }
	for i := range c {
		c[i] = word(2*i) | word(2*i+1)<<32
	}
}

func (c *cell) encode(b *[cellBytes]byte) {
	for place := range 16 {
		binary.LittleEndian.PutUint32(b[5*place%16*4:], uint32(c[place/2]>>(place%2*32)))
	}
}
