package stratum

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// Proof returns a block's AuxPoW, for submitauxblock. The header is the parent
// chain's, of 80 bytes, the coinbase is that of [Session.Coinbase], and the
// branches are the job's.
//
// It fails if those three disagree, or if no block of the tree has this Hash and
// ChainID. It also fails, as the node would, if the coinbase's script lacks the
// commitment, repeats the commitment's tag, or has the tree's root earlier. A
// miner's extranonce2 can cause the last two, yet no error is [ErrSubmit].
//
// It checks no work, so it can test a new job.
func (t AuxTree) Proof(block AuxBlock, header, coinbase []byte, branches [][32]byte) ([]byte, error) {
	i := slices.IndexFunc(t.leaves, func(leaf auxLeaf) bool {
		return leaf.block.Hash == block.Hash && leaf.block.ChainID == block.ChainID
	})
	if i < 0 {
		return nil, noProof(fmt.Errorf("block %v of chain %d is not in the tree", block.Hash, block.ChainID))
	}
	if err := checkParent(header, coinbase, branches); err != nil {
		return nil, noProof(err)
	}
	if err := t.checkCommitment(coinbase); err != nil {
		return nil, noProof(err)
	}
	parentID := doubleSHA256(header)
	leaf := t.leaves[i]
	return slices.Concat(coinbase, parentID[:], merkleProof(branches, 0), merkleProof(leaf.branches, leaf.slot), header), nil
}

func noProof(cause error) error { return fmt.Errorf("stratum: no AuxPoW: %w", cause) }

func checkParent(header, coinbase []byte, branches [][32]byte) error {
	const merkleRootAt = 4 + 32
	switch {
	case len(header) != headerSize:
		return fmt.Errorf("the header has %d bytes, not %d", len(header), headerSize)
	case len(branches) > maxBranches:
		return errTooManyBranches
	case merkleRoot(doubleSHA256(coinbase), branches) != [32]byte(header[merkleRootAt:]):
		return errors.New("the coinbase and the branches do not give the header's merkle root")
	}
	return nil
}

func (t AuxTree) checkCommitment(coinbase []byte) error {
	script, ok := inputScript(coinbase)
	if !ok {
		return errors.New("the coinbase does not begin with a version and one input, without a witness")
	}
	at := bytes.Index(script, t.commitment)
	root := t.commitment[len(auxTag):][:32]
	switch {
	case at < 0:
		return errors.New("the coinbase's script lacks the commitment")
	case bytes.Count(script, []byte(auxTag)) > 1:
		return fmt.Errorf("the coinbase's script repeats the tag %x", auxTag)
	case bytes.Index(script, root) < at+len(auxTag):
		return errors.New("the coinbase's script has the tree's root before the commitment")
	}
	return nil
}

// inputScript returns the script of a coinbase's only input. The parent need not be
// a valid block, so the script may be longer than the 100 bytes that its chain allows.
func inputScript(coinbase []byte) (script []byte, ok bool) {
	const (
		countAt  = 4                    // behind the version
		lengthAt = countAt + 1 + 32 + 4 // behind the count and the outpoint
	)
	if len(coinbase) < lengthAt+3 || coinbase[countAt] != 1 {
		return nil, false
	}
	length := int(coinbase[lengthAt])
	if length == 0xfd {
		length = int(binary.LittleEndian.Uint16(coinbase[lengthAt+1:]))
	}
	// Nodes take only the shortest encoding of a length.
	rest, ok := bytes.CutPrefix(coinbase[lengthAt:], compactSize(length))
	if !ok || length > len(rest) {
		return nil, false
	}
	return rest[:length], true
}

// merkleProof is a count, the branches from the leaf up, and the leaf's index.
func merkleProof(branches [][32]byte, index uint32) []byte {
	proof := compactSize(len(branches))
	for _, branch := range branches {
		proof = append(proof, branch[:]...)
	}
	return binary.LittleEndian.AppendUint32(proof, index)
}
