package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/progpow"
)

// kawpow is the dialect of ProgPoW pools.
type kawpow struct {
	algorithm  *progpow.Algorithm
	extranonce []byte // the leading bytes of every nonce
}

func (d *kawpow) setExtranonce(params values) error {
	var r hexReader
	if extranonce := r.read("extranonce", params.at(0), 0, 4); r.err == nil {
		d.extranonce = extranonce
	}
	return r.err
}

// The params are id, header hash, epoch seed, share target, clean, height and bits.
func (d *kawpow) notify(params values, target powhash.Target) (n notice, err error) {
	var r hexReader
	headerHash := [32]byte(r.read("header hash", params.at(1), 32, 32))
	seed := [32]byte(r.read("epoch seed", params.at(2), 32, 32))
	if r.err != nil {
		return n, r.err
	}
	n = notice{clean: params.at(4).truthy(), target: target}
	if params.at(3).truthy() {
		if n.target, err = parseShortTarget(params.at(3)); err != nil {
			return n, err
		}
	}
	if n.height, err = strconv.ParseUint(params.at(5).String(), 10, 64); err != nil {
		return n, fmt.Errorf("the height is %.30q, not a whole number", params.at(5))
	}
	want, err := d.algorithm.EpochSeed(n.height)
	if err != nil {
		return n, err
	}
	if seed != want {
		return n, fmt.Errorf("the epoch seed is not that of %s at height %d: this is another algorithm, or the chain has changed its rules",
			d.algorithm.Name(), n.height)
	}

	// A piece lasts a GPU at least a tenth of a second.
	var first [8]byte
	freeBits := 64 - 8*copy(first[:], d.extranonce)
	pieceBits := max(freeBits-16, 24)
	n.pieces = 1 << (freeBits - pieceBits)
	id, whole := json.RawMessage(params.at(0)), powhash.Job{Work: progpow.NewWork(headerHash, 0, n.height), Target: n.target}
	n.piece = func(i uint64) (powhash.Job, func(powhash.Solution) []any) {
		piece := whole
		piece.Start, piece.Count = binary.BigEndian.Uint64(first[:])+i<<pieceBits, 1<<pieceBits
		return piece, func(s powhash.Solution) []any {
			return []any{id, fmt.Sprintf("0x%016x", s.Nonce), fmt.Sprintf("0x%x", headerHash), fmt.Sprintf("0x%x", s.Mix)}
		}
	}
	return n, nil
}

// parseShortTarget reads a target whose leading zeros may have been left out.
func parseShortTarget(v value) (powhash.Target, error) {
	digits := cli.Digits(v.String())
	target, err := powhash.ParseTarget(strings.Repeat("0", max(64-len(digits), 0)) + digits)
	if err == nil && target == (powhash.Target{}) {
		err = errors.New("the target is zero")
	}
	return target, err
}
