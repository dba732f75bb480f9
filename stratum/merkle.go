package stratum

import (
	"crypto/sha256"
	"slices"
)

// Branches returns a [Job]'s merkle branches. The txids are those of the
// transactions after the coinbase, in the block's order, and are not changed.
//
// Each txid is in a header's byte order, the reverse of what a node's RPC shows.
// Take getblocktemplate's "txid" and not its "hash", which covers the witness.
// [Body.Branches] does both.
func Branches(txids [][32]byte) [][32]byte {
	var branches [][32]byte
	// A level of the tree is held without its first node, which depends on the coinbase.
	for level := txids; len(level) > 0; level = parents(level[1:]) {
		branches = append(branches, level[0])
	}
	return branches
}

// parents hashes nodes in pairs. An odd one at the end is paired with itself.
func parents(nodes [][32]byte) [][32]byte {
	level := make([][32]byte, (len(nodes)+1)/2)
	for i := range level {
		level[i] = parent(nodes[2*i], nodes[min(2*i+1, len(nodes)-1)])
	}
	return level
}

func parent(left, right [32]byte) [32]byte {
	var pair [64]byte
	copy(pair[:32], left[:])
	copy(pair[32:], right[:])
	return doubleSHA256(pair[:])
}

func merkleRoot(coinbaseTxID [32]byte, branches [][32]byte) [32]byte {
	root := coinbaseTxID
	for _, branch := range branches {
		root = parent(root, branch)
	}
	return root
}

// reversed turns the byte order that RPC shows into a header's, and back.
func reversed(hash [32]byte) [32]byte {
	slices.Reverse(hash[:])
	return hash
}

func doubleSHA256(data []byte) [32]byte {
	inner := sha256.Sum256(data)
	return sha256.Sum256(inner[:])
}
