package sha256d

import (
	"math/bits"

	"github.com/powhash/powhash/internal/sha2"
)

var generic = method{name: "generic", available: true, scan: scanGeneric, group: 1}

func scanGeneric(j *job, first uint32, hits []uint16) {
	// The words that vary are overwritten for each nonce.
	header, digest := j.header.terms, j.digest.terms
	for i := range hits {
		header[nonceWord] = bits.ReverseBytes32(first + uint32(i))
		j.header.expandHeader(&header)
		s := j.header.finish(&header, nonceWord)
		for t := range s {
			digest[t] = s[t] + j.header.start[t]
		}

		j.digest.expandDigest(&digest)
		s = j.digest.finish(&digest, 0)

		// The e of round 60 only moves down to become the last h.
		hits[i] = 0
		if bits.ReverseBytes32(s[4]+sha2.IV[7]) <= j.limit {
			hits[i] = 1
		}
	}
}

// expandHeader computes the schedule of the header's last block, given w[3].
func (b *block) expandHeader(w *[64]uint32) {
	w[18] = b.terms[18] + sha2.Sigma0(w[3])
	w[19] = b.terms[19] + w[3]
	for t := 20; t < 25; t++ {
		w[t] = b.terms[t] + sha2.Sigma1(w[t-2])
	}
	for t := 25; t < 33; t++ {
		w[t] = b.terms[t] + sha2.Sigma1(w[t-2]) + w[t-7]
	}
	for t := 33; t < 64; t++ {
		w[t] = sha2.Sigma1(w[t-2]) + w[t-7] + sha2.Sigma0(w[t-15]) + w[t-16]
	}
}

// expandDigest computes the digest's schedule up to word 60, given w[:8].
func (b *block) expandDigest(w *[64]uint32) {
	for t := 16; t < 24; t++ {
		w[t] = sha2.Sigma1(w[t-2]) + w[t-7] + sha2.Sigma0(w[t-15]) + w[t-16]
	}
	for t := 24; t < 31; t++ {
		w[t] = b.terms[t] + sha2.Sigma1(w[t-2]) + w[t-7]
	}
	for t := 31; t <= 60; t++ {
		w[t] = sha2.Sigma1(w[t-2]) + w[t-7] + sha2.Sigma0(w[t-15]) + w[t-16]
	}
}

// finish returns the state 60 rounds after that of the first word that varies.
func (b *block) finish(w *[64]uint32, first int) sha2.State {
	s := b.early
	s[0] += w[first]
	s[4] += w[first]
	s.Rounds(w, first+1, first+61)
	return s
}
