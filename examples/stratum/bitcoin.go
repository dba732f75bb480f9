package main

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/sha256d"
)

const (
	maxExtranonce = 64 // bytes, of either part
	maxBranches   = 32

	// With no extranonce2 to roll, the nonces themselves are shared out in this many pieces.
	nonceSlices = 256
)

// bitcoin is the dialect of sha256d, scrypt and yescrypt pools.
type bitcoin struct {
	algorithm   powhash.Algorithm
	extranonce1 []byte
	size        int // of extranonce2
}

func (d *bitcoin) setExtranonce(params values) error {
	var r hexReader
	extranonce1 := r.read("extranonce1", params.at(0), 0, maxExtranonce)
	size, err := strconv.Atoi(params.at(1).String())
	if err != nil || size < 0 || size > maxExtranonce {
		return fmt.Errorf("the size of extranonce2 is %.20q, not 0 to %d", params.at(1), maxExtranonce)
	}
	if r.err == nil {
		d.extranonce1, d.size = extranonce1, size
	}
	return r.err
}

// The params are id, prevhash, coinb1, coinb2, branches, version, nbits, ntime,
// clean and, for Koto, the Sapling root.
func (d *bitcoin) notify(params values, target powhash.Target) (n notice, err error) {
	var r hexReader
	header := slices.Concat(
		swapWords(r.read("version", params.at(5), 4, 4)),
		swapWords(r.read("prevhash", params.at(1), 32, 32)),
		make([]byte, 32), // the merkle root
		swapWords(r.read("ntime", params.at(7), 4, 4)),
		swapWords(r.read("nbits", params.at(6), 4, 4)),
		make([]byte, 4)) // the nonce
	if d.takesSaplingRoot() && binary.LittleEndian.Uint32(header) >= 5 {
		header = append(header, swapWords(r.read("Sapling root", params.at(9), 32, 32))...)
	}
	before := slices.Concat(r.read("coinb1", params.at(2), 0, maxMessage), d.extranonce1)
	after := r.read("coinb2", params.at(3), 0, maxMessage)
	var branches [][]byte
	for _, branch := range params.at(4).values() {
		if branches = append(branches, r.read("merkle branch", branch, 32, 32)); len(branches) > maxBranches {
			return n, fmt.Errorf("more than %d merkle branches", maxBranches)
		}
	}
	if r.err != nil {
		return n, r.err
	}

	id, ntime, size := json.RawMessage(params.at(0)), fmt.Sprintf("%08x", binary.LittleEndian.Uint32(header[68:])), d.size
	n = notice{clean: params.at(8).truthy(), target: target}
	if n.pieces = 1 << (8 * min(size, 7)); size == 0 {
		n.pieces = nonceSlices
	}
	n.piece = func(i uint64) (powhash.Job, func(powhash.Solution) []any) {
		extranonce2 := make([]byte, size)
		copy(extranonce2, binary.LittleEndian.AppendUint64(nil, i))
		root := sha256d.Sum(slices.Concat(before, extranonce2, after))
		for _, branch := range branches {
			root = sha256d.Sum(slices.Concat(root[:], branch))
		}
		piece := powhash.Job{Work: powhash.Work{Header: slices.Clone(header)}, Target: target, Count: powhash.AllNonces}
		copy(piece.Header[36:], root[:])
		if size == 0 {
			piece.Count = 1 << 32 / nonceSlices
			piece.Start = i * piece.Count
		}
		return piece, func(s powhash.Solution) []any {
			return []any{id, hex.EncodeToString(extranonce2), ntime, fmt.Sprintf("%08x", s.Nonce)}
		}
	}
	return n, nil
}

func (d *bitcoin) takesSaplingRoot() bool {
	return d.algorithm.Screen(powhash.Share{Work: powhash.Work{Header: make([]byte, 112)}}) != powhash.Malformed
}

// swapWords reverses each four bytes, which turns Stratum's order into a header's.
func swapWords(b []byte) []byte {
	for word := range slices.Chunk(b, 4) {
		slices.Reverse(word)
	}
	return b
}
