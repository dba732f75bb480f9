package stratum_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/stratum"
)

const easyBits = 0x207fffff

// mergedHeader is a block's header, which differs with the salt.
func mergedHeader(chainID, salt uint32) []byte {
	header := make([]byte, 80)
	binary.LittleEndian.PutUint32(header, chainID<<16|1<<8|4)
	binary.LittleEndian.PutUint32(header[4:], salt)
	binary.LittleEndian.PutUint32(header[72:], easyBits)
	return header
}

func auxBlocks(salt uint32, chainIDs ...uint32) (blocks []stratum.AuxBlock) {
	for _, id := range chainIDs {
		hash := powhash.DigestFromLE(hashTwice(mergedHeader(id, salt)))
		blocks = append(blocks, stratum.AuxBlock{Hash: hash, ChainID: id, Target: must(powhash.TargetFromBits(easyBits))})
		salt++
	}
	return blocks
}

// coinbaseWith has one input and one output, with those scripts.
func coinbaseWith(script, outputScript []byte) []byte {
	length := []byte{byte(len(script))}
	if len(script) >= 0xfd {
		length = binary.LittleEndian.AppendUint16([]byte{0xfd}, uint16(len(script)))
	}
	return slices.Concat(
		fromHex("0100000001"+strings.Repeat("00", 32)+"ffffffff"), length, script, fromHex("ffffffff"),
		fromHex("010000000000000000"), []byte{byte(len(outputScript))}, outputScript, fromHex("00000000"))
}

// mineParent returns a header that meets easyBits.
func mineParent(coinbase []byte, branches [][32]byte) []byte {
	job := stratum.Job{Coinb1: coinbase, Branches: branches, Version: 0x20000000}
	for nonce := uint32(0); ; nonce++ {
		header := must(stratum.Session{}.Work(job, stratum.Submit{Nonce: nonce})).Header
		if must(powhash.TargetFromBits(easyBits)).MetBy(sha256dPoW(header)) {
			return header
		}
	}
}

func leavesOf(tree stratum.AuxTree) uint32 { return binary.LittleEndian.Uint32(tree.Commitment()[36:]) }

// collidingIDs are distinct, and agree in up to 12 of their lowest bits. All are odd, so none is the parent's.
func collidingIDs(random *rand.Rand) []uint32 {
	shared := 1 + random.IntN(12)
	low := random.Uint32N(1<<shared) | 1
	var ids []uint32
	for range 1 + random.IntN(12) {
		if id := random.Uint32N(1<<(16-shared))<<shared | low; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// fewestLeaves uses the fact that two chains collide just when their IDs are equal modulo the leaves.
func fewestLeaves(ids []uint32) uint32 {
	leaves := uint32(1)
	for i, a := range ids {
		for _, b := range ids[:i] {
			for a%leaves == b%leaves {
				leaves *= 2
			}
		}
	}
	return leaves
}

func TestNodesTakeEveryChainsProof(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sets := [][]uint32{{98}, {1}, {1, 98}, {1, 4097}, {5, 5 + 1<<15}}
	for range 200 {
		sets = append(sets, collidingIDs(random))
	}
	for _, ids := range sets {
		salt := random.Uint32()
		blocks := auxBlocks(salt, ids...)
		tree := must(stratum.NewAuxTree(blocks...))
		checkEqual(t, tree.Blocks(), blocks)
		if got, want := leavesOf(tree), fewestLeaves(ids); got != want {
			t.Errorf("chains %d: %d leaves, want %d", ids, got, want)
		}
		script := slices.Concat(make([]byte, random.IntN(150)), tree.Commitment(), make([]byte, random.IntN(150)))
		coinbase := coinbaseWith(script, nil)
		branches := slices.Repeat([][32]byte{countingHash}, random.IntN(13))
		parent := mineParent(coinbase, branches)
		for i, block := range blocks {
			proof := must(tree.Proof(block, parent, coinbase, branches))
			if err := (mergedNode{block.ChainID, sha256dPoW}).judge(mergedHeader(block.ChainID, salt+uint32(i)), proof); err != nil {
				t.Errorf("chain %d of %d: %v", block.ChainID, ids, err)
			}
		}
	}
}

func TestCommitmentIsThatOfTheWholeTree(t *testing.T) {
	blocks := auxBlocks(0, 1, 98, 33, 7)
	leaves := make([][32]byte, 64)
	for _, block := range blocks {
		leaves[mergedNode{chainID: block.ChainID}.slot(0, 64)] = block.Hash.LE()
	}
	want := fromHex("fabe6d6d" + powhash.DigestFromLE(wholeTreeRoot(leaves)).String() + "40000000" + "00000000")
	checkEqual(t, must(stratum.NewAuxTree(blocks...)).Commitment(), want)
}

func TestTheLargestTreeIsSparse(t *testing.T) {
	blocks := auxBlocks(0, 5, 5+1<<29)
	var tree stratum.AuxTree
	if bytes := allocatedBy(func() { tree = must(stratum.NewAuxTree(blocks...)) }); bytes > 1<<20 {
		t.Errorf("allocated %d bytes", bytes)
	}
	checkEqual(t, leavesOf(tree), uint32(1<<30))
	coinbase := coinbaseWith(tree.Commitment(), nil)
	proof := must(tree.Proof(blocks[0], mineParent(coinbase, nil), coinbase, nil))
	if err := (mergedNode{5, sha256dPoW}).judge(mergedHeader(5, 0), proof); err != nil {
		t.Error(err)
	}
}

func TestChainsThatNoTreeParts(t *testing.T) {
	for _, other := range []uint32{98, 98 + 1<<30, 98 + 1<<31} {
		tree, err := stratum.NewAuxTree(auxBlocks(0, 98, 1, other)...)
		checkError(t, err, fmt.Sprint("chain IDs 98 and ", other), false)
		checkEqual(t, tree, stratum.AuxTree{})
	}
}

func TestTreeWithoutBlocks(t *testing.T) {
	tree := must(stratum.NewAuxTree())
	checkEqual(t, tree, stratum.AuxTree{})
	checkEqual(t, len(tree.Commitment())+len(tree.Blocks()), 0)
	_, err := tree.Proof(stratum.AuxBlock{}, make([]byte, 80), nil, nil)
	checkError(t, err, "is not in the tree", false)
}

func TestTreeSharesNoMemory(t *testing.T) {
	blocks := auxBlocks(0, 1, 98)
	tree := must(stratum.NewAuxTree(blocks...))
	clear(blocks)
	clear(tree.Blocks())
	clear(tree.Commitment())
	checkEqual(t, tree, must(stratum.NewAuxTree(auxBlocks(0, 1, 98)...)))
}

func TestProofRefusesWhatANodeWould(t *testing.T) {
	block := auxBlocks(0, 98)[0]
	tree := must(stratum.NewAuxTree(block))
	committed := tree.Commitment()
	tag, root := committed[:4], committed[4:36]
	good := coinbaseWith(committed, nil)
	for _, c := range []struct {
		coinbase []byte
		want     string
	}{
		{coinbaseWith(nil, nil), "lacks the commitment"},
		{coinbaseWith(committed[:43], nil), "lacks the commitment"},
		{coinbaseWith([]byte{0x51}, committed), "lacks the commitment"},
		{coinbaseWith(slices.Concat(tag, committed), nil), "repeats the tag"},
		{coinbaseWith(slices.Concat(committed, tag), nil), "repeats the tag"},
		{coinbaseWith(slices.Concat(root, committed), nil), "root before the commitment"},
		{slices.Concat(good[:4], []byte{0, 1}, good[4:]), "without a witness"},
		{slices.Concat(good[:41], []byte{0xfd, 44, 0}, good[42:]), "does not begin with"},
		{good[:60], "does not begin with"},
		{nil, "does not begin with"},
	} {
		parent := mineParent(c.coinbase, nil)
		_, err := tree.Proof(block, parent, c.coinbase, nil)
		checkError(t, err, c.want, false)
	}

	// The tag counts only in the input's script, and the root only where it is first.
	for _, coinbase := range [][]byte{coinbaseWith(committed, tag), coinbaseWith(slices.Concat(committed, root), nil)} {
		proof := must(tree.Proof(block, mineParent(coinbase, nil), coinbase, nil))
		if err := (mergedNode{98, sha256dPoW}).judge(mergedHeader(98, 0), proof); err != nil {
			t.Errorf("coinbase %x: %v", coinbase, err)
		}
	}
}

func TestProofRefusesPartsThatDisagree(t *testing.T) {
	block := auxBlocks(0, 98)[0]
	tree := must(stratum.NewAuxTree(block))
	coinbase, branches := coinbaseWith(tree.Commitment(), nil), [][32]byte{countingHash}
	parent := mineParent(coinbase, branches)
	for _, c := range []struct {
		block            stratum.AuxBlock
		header, coinbase []byte
		branches         [][32]byte
		want             string
	}{
		{auxBlocks(1, 98)[0], parent, coinbase, branches, "of chain 98 is not in the tree"},
		{stratum.AuxBlock{Hash: block.Hash, ChainID: 1}, parent, coinbase, branches, "of chain 1 is not in the tree"},
		{block, parent[:79], coinbase, branches, "has 79 bytes, not 80"},
		{block, slices.Concat(parent, countingHash[:]), coinbase, branches, "has 112 bytes, not 80"},
		{block, parent, coinbaseWith(tree.Commitment(), []byte{0x51}), branches, "merkle root"},
		{block, parent, coinbase, nil, "merkle root"},
		{block, parent, coinbase, make([][32]byte, 33), "more than 32 merkle branches"},
	} {
		_, err := tree.Proof(c.block, c.header, c.coinbase, c.branches)
		checkError(t, err, c.want, false)
	}
}
