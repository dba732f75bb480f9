package main

import (
	"fmt"
	"strings"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/rounds"
)

// A block describes one of the two blocks of a prehash: which of its schedule words
// vary with the nonce, and which are zero.
type block struct {
	name        string
	index       int // 0 for the header's block, and 1 for the digest's
	first       int // the first word that varies with the nonce
	wholeRounds int // the number of rounds whose new a matters
	varies      [64]bool
	zero        [64]bool
}

// roundsLeft counts the rounds that either block needs after the round of its first varying
// word: the header's 4 to 63, and the digest's 1 to 60. Only the digest's last word, h, is
// compared, and rounds 61 to 63 merely move e there.
const roundsLeft = 60

var (
	header = block{name: "header", index: 0, first: 3, wholeRounds: 64}.varyingUpTo(3)

	// A new a takes four rounds to have any effect on e.
	digest = block{name: "digest", index: 1, first: 0, wholeRounds: 57}.varyingUpTo(7)

	// anyBlock assumes nothing, and takes every term from the schedule.
	anyBlock = block{}.varyingUpTo(15)
)

// varyingUpTo completes b for a message whose words vary from b.first to last.
func (b block) varyingUpTo(last int) *block {
	for t := range 16 {
		b.varies[t] = b.first <= t && t <= last
		b.zero[t] = last+1 < t && t < 15
	}
	for t := 16; t < 64; t++ {
		b.varies[t] = b.varies[t-2] || b.varies[t-7] || b.varies[t-15] || b.varies[t-16]
	}
	return &b
}

// last returns the last round that is needed.
func (b *block) last() int { return b.first + roundsLeft }

// defineFields defines the macros that [block.field] uses.
func defineFields(f *asm.File) {
	f.Doc("Word i of a field in either block of the prehash.")
	f.Alias("HEADER(field, i)", "(prehash_header+field+4*(i))(SI)")
	f.Alias("DIGEST(field, i)", "(prehash_digest+field+4*(i))(SI)")
}

// field returns word i of a field of the block in the prehash.
func (b *block) field(name string, i int) string {
	return fmt.Sprintf("%s(block_%s, %d)", strings.ToUpper(b.name), name, i)
}

// round runs as much of round t as matters.
func (b *block) round(v *rounds.Vector, t int) {
	if t < b.wholeRounds {
		v.Round(t)
	} else {
		v.HalfRound(t)
	}
}

// expand computes word t, which varies.
func (b *block) expand(f *asm.File, s *rounds.Schedule, t int) {
	if b.varies[t-2] && b.varies[t-7] && b.varies[t-15] && b.varies[t-16] {
		s.Expand(t)
	} else {
		b.expandByTerms(f, s, t)
	}
}

// expandByTerms computes word t, with a step for each of its terms that varies.
func (b *block) expandByTerms(f *asm.File, s *rounds.Schedule, t int) {
	fixed := func(back int) bool { return !b.varies[t-back] && !b.zero[t-back] }
	w := s.Word(t)
	if !b.varies[t-2] {
		f.Emit("VPBROADCASTD %s, %s", b.field("terms", t), w)
	} else {
		s.Sigma1(w)
		if fixed(7) || fixed(15) || fixed(16) {
			s.AddWord(b.field("terms", t), w)
		}
	}
	for _, back := range []int{7, 16} {
		if b.varies[t-back] {
			f.Emit("VPADDD %s, %[2]s, %[2]s", s.W(t-back), w)
		}
	}
	if b.varies[t-15] {
		s.AddSigma0(t-15, w)
	}
	s.Store(t)
}
