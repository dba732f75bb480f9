package main

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const order = 64

// A matrix has elements of four bits.
type matrix [order][order]byte

// newMatrix returns the first matrix of full rank that the seed gives.
//
// A zero seed gives only zeros, on which kaspad would loop for ever. No block has that
// seed, but a miner may send one, so it gets the zero matrix.
func newMatrix(seed [32]byte) (m matrix) {
	if seed == [32]byte{} {
		return m
	}
	var random xoshiro
	for i := range random {
		random[i] = binary.LittleEndian.Uint64(seed[8*i:])
	}
	for {
		for i := range m {
			for sixteen := range slices.Chunk(m[i][:], 16) {
				nibbles := random.next()
				for j := range sixteen {
					sixteen[j] = byte(nibbles>>(4*j)) & 15
				}
			}
		}
		if m.hasFullRank() {
			return m
		}
	}
}

// hasFullRank eliminates in floating point, with kaspad's pivots and its tolerance,
// because those are what decide a block.
func (m *matrix) hasFullRank() bool {
	const tolerance = 1e-9
	var elements [order][order]float64
	rows := make([]*[order]float64, order)
	for i := range m {
		for j, element := range m[i] {
			elements[i][j] = float64(element)
		}
		rows[i] = &elements[i]
	}
	for column := range order {
		isNonzero := func(row *[order]float64) bool { return math.Abs(row[column]) > tolerance }
		i := slices.IndexFunc(rows, isNonzero)
		if i < 0 {
			return false
		}
		pivot := rows[i]
		rows = slices.Delete(rows, i, i+1)
		for j := column + 1; j < order; j++ {
			pivot[j] /= pivot[column]
		}
		for _, row := range rows {
			if isNonzero(row) {
				for j := column + 1; j < order; j++ {
					row[j] -= pivot[j] * row[column]
				}
			}
		}
	}
	return true
}

// mix multiplies the matrix by a hash's nibbles, and xors the top four bits of each sum into them.
func (m *matrix) mix(hash [32]byte) [32]byte {
	var vector [order]uint32
	for i, b := range hash {
		vector[2*i], vector[2*i+1] = uint32(b>>4), uint32(b&15)
	}
	for i := range hash {
		var high, low uint32
		for j, nibble := range &vector {
			high += uint32(m[2*i][j]) * nibble
			low += uint32(m[2*i+1][j]) * nibble
		}
		hash[i] ^= byte(high>>10<<4 | low>>10)
	}
	return hash
}

// xoshiro is the state of Blackman and Vigna's generator xoshiro256++.
type xoshiro [4]uint64

func (s *xoshiro) next() uint64 {
	a, b, c, d := s[0], s[1], s[2], s[3]
	*s = xoshiro{a ^ b ^ d, a ^ b ^ c, a ^ c ^ b<<17, bits.RotateLeft64(b^d, 45)}
	return bits.RotateLeft64(a+d, 23) + a
}
