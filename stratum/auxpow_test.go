package stratum

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/powhash/powhash/internal/testing/conformance"
)

type hexBytes []byte

func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

func asHashes(list []hexBytes) (hashes [][32]byte) {
	for _, hash := range list {
		hashes = append(hashes, [32]byte(hash))
	}
	return hashes
}

type realProof struct {
	Note             string
	Nonce, Slot      uint32
	Coinbase, AuxPoW hexBytes
	Branches         []hexBytes
	ChainBranches    []hexBytes `json:"chain_branches"`
	ParentHeader     hexBytes   `json:"parent_header"`
}

// tree rebuilds what a proof shows of its tree. Other chains are hidden behind the branches.
func (p realProof) tree(block AuxBlock) AuxTree {
	levels := len(p.ChainBranches)
	leaf := auxLeaf{block, auxSlot(block.ChainID, p.Nonce, levels), asHashes(p.ChainBranches)}
	root := block.Hash.LE()
	for height, branch := range leaf.branches {
		index := p.Slot >> height & 1
		root = sparseLevel{nodes: map[uint32][32]byte{index: root}, empty: branch}.parents().at(0)
	}
	return AuxTree{[]auxLeaf{leaf}, auxCommitment(root, p.Nonce, levels)}
}

func TestPublicAuxPoWs(t *testing.T) {
	var rows []json.RawMessage
	if err := json.Unmarshal(conformance.PublicFile(t, "auxpow.json"), &rows); err != nil || len(rows) == 0 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for i, row := range rows {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			var p realProof
			var block AuxBlock
			for _, into := range []any{&p, &block} {
				if err := json.Unmarshal(row, into); err != nil {
					t.Fatal(err)
				}
			}
			got, err := p.tree(block).Proof(block, p.ParentHeader, p.Coinbase, asHashes(p.Branches))
			if err != nil {
				t.Fatalf("%s: %v", p.Note, err)
			}
			// No node checks the 32 bytes behind the coinbase, and pools differ in them.
			parentID := doubleSHA256(p.ParentHeader)
			want := slices.Clone(p.AuxPoW)
			copy(want[len(p.Coinbase):], parentID[:])
			if !bytes.Equal(got, want) {
				t.Errorf("%s: proof %x, want %x", p.Note, got, []byte(want))
			}
		})
	}
}
