package sha256d

import (
	"encoding/binary"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/sha2"
)

// A job is all of a search that does not depend on the nonce. Each nonce then
// costs two blocks: the end of the header, and the digest of the header.
type job struct {
	header, digest block
	limit          uint32      // the top 32 bits of the target
	k              *[64]uint32 // the round constants, which assembly cannot name in another package
}

// A block is a message block of which some words vary with the nonce, with all
// the work done that needs none of them.
type block struct {
	words [16]uint32 // zero where they vary
	start sha2.State // before round 0

	// early is the state after the round of the first word that varies,
	// except that the word is still to be added to a and to e.
	early sha2.State

	// terms[t] is the sum of those terms of schedule word t that do not vary.
	terms [64]uint32

	// wk[t] is round constant t, plus schedule word t unless that varies.
	wk [64]uint32
}

// nonceWord is the place of the byte-swapped nonce in the header's last block.
const nonceWord = 3

func (j *job) prepare(header []byte, target *powhash.Target) {
	j.header = block{words: [16]uint32{4: 1 << 31, 15: headerSize * 8}, start: sha2.IV}
	sha2.Generic.Blocks(&j.header.start, header[:sha2.BlockSize])
	for t := range nonceWord {
		j.header.words[t] = binary.BigEndian.Uint32(header[sha2.BlockSize+4*t:])
	}
	j.header.precompute(nonceWord, nonceWord)

	j.digest = block{words: [16]uint32{8: 1 << 31, 15: sha2.Size * 8}, start: sha2.IV}
	j.digest.precompute(0, 7)

	j.limit = binary.BigEndian.Uint32(target[:])
	j.k = &sha2.K
}

// precompute fills in a block of which the words from first to last vary.
func (b *block) precompute(first, last int) {
	// A word that varies counts as zero, and so do its σ0 and σ1.
	var w [64]uint32
	var varies [64]bool
	for t := range w {
		if t < 16 {
			b.terms[t] = b.words[t]
			varies[t] = first <= t && t <= last
		} else {
			b.terms[t] = sha2.Sigma1(w[t-2]) + w[t-7] + sha2.Sigma0(w[t-15]) + w[t-16]
			varies[t] = varies[t-2] || varies[t-7] || varies[t-15] || varies[t-16]
		}
		if !varies[t] {
			w[t] = b.terms[t]
		}
		b.wk[t] = w[t] + sha2.K[t]
	}

	b.early = b.start
	for _, wk := range b.wk[:first+1] {
		b.early.Round(wk)
	}
}
