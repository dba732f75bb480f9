package stratum

import (
	"encoding/binary"
	"fmt"
	"slices"
)

const (
	// auxTag marks the commitment in a coinbase's script.
	auxTag = "\xfa\xbemm"

	// Nodes refuse a deeper tree.
	maxAuxLevels = 30

	// Two chains that share a slot do so with every nonce, so no other nonce gives a smaller tree.
	auxNonce = 0
)

// An AuxTree is the merkle tree of one job's merged blocks. Keep it with its job.
// Its zero value has no blocks.
//
// It never changes, and its methods' results are the caller's own, so any number
// of goroutines may call them.
type AuxTree struct {
	leaves     []auxLeaf
	commitment []byte
}

// An auxLeaf is a block with its merkle path to the root.
type auxLeaf struct {
	block    AuxBlock
	slot     uint32
	branches [][32]byte // from the leaf up
}

// NewAuxTree makes the smallest tree with a slot for each block's chain, with
// nonce 0 and empty leaves of zeros. Chain IDs that are equal modulo 2^30 are an
// error. Only the occupied part of the tree takes time and memory.
func NewAuxTree(blocks ...AuxBlock) (AuxTree, error) {
	if len(blocks) == 0 {
		return AuxTree{}, nil
	}
	levels, err := auxLevels(blocks)
	if err != nil {
		return AuxTree{}, err
	}

	leaves := make([]auxLeaf, len(blocks))
	level := sparseLevel{nodes: map[uint32][32]byte{}}
	for i, block := range blocks {
		leaves[i] = auxLeaf{block: block, slot: auxSlot(block.ChainID, auxNonce, levels)}
		level.nodes[leaves[i].slot] = block.Hash.LE()
	}
	for height := range levels {
		for i := range leaves {
			sibling := (leaves[i].slot >> height) ^ 1
			leaves[i].branches = append(leaves[i].branches, level.at(sibling))
		}
		level = level.parents()
	}
	return AuxTree{leaves, auxCommitment(level.at(0), auxNonce, levels)}, nil
}

// auxSlot is the leaf at which a chain's node expects its block.
func auxSlot(chainID, nonce uint32, levels int) uint32 {
	step := func(x uint32) uint32 { return 1103515245*x + 12345 }
	return step(step(nonce)+chainID) % (1 << levels)
}

// auxLevels returns the fewest levels that give each chain a slot of its own.
func auxLevels(blocks []AuxBlock) (int, error) {
	for levels := 0; ; levels++ {
		a, b, found := collision(blocks, levels)
		if !found {
			return levels, nil
		}
		if levels == maxAuxLevels {
			return 0, fmt.Errorf("stratum: chain IDs %d and %d share a slot in every tree", a, b)
		}
	}
}

// collision returns the IDs of two chains that a tree of that many levels gives the same slot.
func collision(blocks []AuxBlock, levels int) (a, b uint32, found bool) {
	owners := make(map[uint32]uint32)
	for _, block := range blocks {
		slot := auxSlot(block.ChainID, auxNonce, levels)
		if owner, taken := owners[slot]; taken {
			return owner, block.ChainID, true
		}
		owners[slot] = block.ChainID
	}
	return 0, 0, false
}

// A sparseLevel is one level of a merkle tree, whose nodes are mostly the same.
type sparseLevel struct {
	nodes map[uint32][32]byte // those with a block below them, by index
	empty [32]byte            // every other node
}

func (l sparseLevel) at(index uint32) [32]byte {
	if node, ok := l.nodes[index]; ok {
		return node
	}
	return l.empty
}

func (l sparseLevel) parents() sparseLevel {
	above := sparseLevel{nodes: map[uint32][32]byte{}, empty: parent(l.empty, l.empty)}
	for index := range l.nodes {
		above.nodes[index/2] = parent(l.at(index&^1), l.at(index|1))
	}
	return above
}

func auxCommitment(root [32]byte, nonce uint32, levels int) []byte {
	root = reversed(root)
	commitment := append([]byte(auxTag), root[:]...)
	commitment = binary.LittleEndian.AppendUint32(commitment, 1<<levels)
	return binary.LittleEndian.AppendUint32(commitment, nonce)
}

// Blocks returns the tree's blocks, in the order given.
func (t AuxTree) Blocks() []AuxBlock {
	var blocks []AuxBlock
	for _, leaf := range t.leaves {
		blocks = append(blocks, leaf.block)
	}
	return blocks
}

// Commitment returns the 44 bytes that go into the script of the coinbase's
// input, or none for a tree without blocks.
func (t AuxTree) Commitment() []byte { return slices.Clone(t.commitment) }
