package stratum_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"testing"

	"golang.org/x/crypto/scrypt"

	"github.com/powhash/powhash"
)

// This file is a merged chain's node, as far as it judges proofs. It uses nothing
// of package stratum, and is itself tested on real blocks.

// A cursor reads a proof. Past the end it gives zeros, and is overrun.
type cursor struct {
	rest    []byte
	overrun bool
}

func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.rest, c.overrun = nil, true
		return make([]byte, n)
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) uint32() uint32 { return binary.LittleEndian.Uint32(c.take(4)) }

func (c *cursor) count() int {
	first := c.take(1)[0]
	if first == 0xfd {
		return int(binary.LittleEndian.Uint16(c.take(2)))
	}
	return int(first)
}

// transaction returns one without a witness, and the script of its first input.
func (c *cursor) transaction() (whole, script []byte) {
	start := c.rest
	c.take(4)
	for i := range c.count() {
		c.take(36)
		if s := c.take(c.count()); i == 0 {
			script = s
		}
		c.take(4)
	}
	for range c.count() {
		c.take(8)
		c.take(c.count())
	}
	c.take(4)
	return start[:len(start)-len(c.rest)], script
}

// climb reads branches and an index, and returns the root above a leaf.
func (c *cursor) climb(leaf [32]byte) (root [32]byte, levels int, index uint32) {
	levels = c.count()
	branches := c.take(32 * levels)
	index = c.uint32()
	root = leaf
	for level := range levels {
		branch := branches[32*level:][:32]
		if index>>level&1 == 1 {
			root = hashTwice(slices.Concat(branch, root[:]))
		} else {
			root = hashTwice(slices.Concat(root[:], branch))
		}
	}
	return root, levels, index
}

type mergedNode struct {
	chainID uint32
	pow     func(header []byte) powhash.Digest
}

func sha256dPoW(header []byte) powhash.Digest { return powhash.DigestFromLE(hashTwice(header)) }

func scryptPoW(header []byte) powhash.Digest {
	return powhash.DigestFromLE([32]byte(must(scrypt.Key(header, header, 1024, 1, 1, 32))))
}

// judge returns the first of a node's eight checks that a block's header and proof fail.
func (n mergedNode) judge(header, proof []byte) error {
	c := cursor{rest: proof}
	coinbase, script := c.transaction()
	c.take(32)
	parentRoot, _, coinbaseIndex := c.climb(hashTwice(coinbase))
	root, levels, slot := c.climb(hashTwice(header))
	parent := c.take(80)
	if c.overrun || len(c.rest) > 0 {
		return errors.New("the proof does not decode")
	}

	const auxPoWBit = 1 << 8
	version, parentVersion := binary.LittleEndian.Uint32(header), binary.LittleEndian.Uint32(parent)
	target := must(powhash.TargetFromBits(binary.LittleEndian.Uint32(header[72:])))
	slices.Reverse(root[:])
	behindRoot, rootIsPlaced := findRoot(script, root[:])
	leaves, nonce := behindRoot.uint32(), behindRoot.uint32()
	for i, holds := range []bool{
		target.MetBy(n.pow(parent)),
		version&auxPoWBit != 0 && version>>16 == n.chainID,
		parentVersion>>16 != n.chainID,
		n.chainID != 1 || parentVersion&auxPoWBit == 0,
		coinbaseIndex == 0 && bytes.Equal(parentRoot[:], parent[36:68]),
		levels <= 30,
		rootIsPlaced,
		!behindRoot.overrun && leaves == 1<<levels && slot == n.slot(nonce, leaves),
	} {
		if !holds {
			return fmt.Errorf("check %d fails", i+1)
		}
	}
	return nil
}

func findRoot(script, root []byte) (behind cursor, ok bool) {
	before, after, found := bytes.Cut(script, root)
	tag := []byte{0xfa, 0xbe, 0x6d, 0x6d}
	if !bytes.Contains(script, tag) {
		return cursor{rest: after}, found && len(before) <= 20
	}
	return cursor{rest: after}, found && bytes.HasSuffix(before, tag) && bytes.Index(script, tag) == bytes.LastIndex(script, tag)
}

func (n mergedNode) slot(nonce, leaves uint32) uint32 {
	x := uint64(nonce)*1103515245 + 12345
	x = (x+uint64(n.chainID))*1103515245 + 12345
	return uint32(x % uint64(leaves))
}

func TestTheMergedNodeTakesRealBlocksAndNoAlteredOne(t *testing.T) {
	type row struct {
		Note, Header, AuxPoW, Coinbase string
		ChainID                        uint32
	}
	for _, r := range publicRows[row](t, "auxpow.json") {
		node := mergedNode{r.ChainID, sha256dPoW}
		if r.ChainID == 98 {
			node.pow = scryptPoW
		}
		header, proof := fromHex(r.Header), fromHex(r.AuxPoW)
		if err := node.judge(header, proof); err != nil {
			t.Errorf("%s: %v", r.Note, err)
		}
		for at, want := range map[int]string{
			len(proof) - 1:        "check 1", // the parent's nonce
			len(r.Coinbase)/2 - 1: "check 5", // the coinbase's lock time
			len(proof) - 80 - 1:   "check 8", // the top of the slot
		} {
			altered := slices.Clone(proof)
			altered[at] ^= 0x80
			checkError(t, node.judge(header, altered), want, false)
		}
		checkError(t, mergedNode{r.ChainID + 1, node.pow}.judge(header, proof), "check 2", false)
		header[4]++
		checkError(t, node.judge(header, proof), "check 7", false)
	}
}
