package usercode

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

const (
	maxShownHeader = 1024

	undefinedBehaviour = "does it read a variable before setting it, or past the end of the job or of an array? If not, suspect the card"
)

// A mismatch is a wrong result of Scan or Kernel. It prints as the facts, and a guess at the cause.
type mismatch struct {
	*Code
	want    engine.Answer
	got     powhash.Digest
	again   func(header []byte) (powhash.Digest, error) // runs the same code on one header
	topOnly bool                                        // it is Scan, whose digests have only a top word
}

func (m mismatch) String() string {
	text := m.describe(m.want)
	if m.topOnly {
		text += line("Scan", m.got.String()[:8])
	} else {
		text += line("Kernel", m.got.String())
	}
	for _, guess := range []func() string{m.unstableSum, m.noOutput, m.otherOrder, m.otherNonce, m.someWords, m.otherInputs} {
		if cause := guess(); cause != "" {
			return text + line("guess", cause)
		}
	}
	return text
}

func (c *Code) describe(a engine.Answer) string {
	text := line("header", headerText(a.Header)) + line("nonce", fmt.Sprintf("%#x", c.Layout.Nonce(a.Header))) + line("Sum", a.Digest.String())
	return strings.TrimPrefix(text, "\n")
}

func line(label, text string) string { return fmt.Sprintf("\n  %-6s  %s", label, text) }

func headerText(header []byte) string {
	if len(header) > maxShownHeader {
		return fmt.Sprintf("%x and %d more bytes", header[:maxShownHeader], len(header)-maxShownHeader)
	}
	return fmt.Sprintf("%x", header)
}

// same compares as much of two digests as the code gives.
func (m mismatch) same(a, b powhash.Digest) bool {
	return a == b || m.topOnly && engine.Top32(a.BE()) == engine.Top32(b.BE())
}

// sum is Sum for a header that a guess has made up.
func (m mismatch) sum(header []byte) (_ powhash.Digest, ok bool) {
	if slices.Max(header) == 0 {
		return powhash.Digest{}, false
	}
	digest, err := m.Digest(slices.Clone(header))
	return digest, err == nil
}

func (m mismatch) unstableSum() string {
	if digest, ok := m.sum(m.want.Header); ok && digest != m.want.Digest {
		return "Sum itself gives another digest now: does it keep state between calls?"
	}
	return ""
}

func (m mismatch) noOutput() string {
	switch {
	case m.topOnly && m.got == fromTop(unset):
		return "it did not set that element of top, and must set them all"
	case !m.topOnly && m.got == powhash.Digest{}:
		return "it did not write to digest"
	}
	return ""
}

func (m mismatch) otherOrder() string {
	if m.got == (powhash.Digest{}) {
		return "" // a narrow digest has zeros to spare, which would match by chance
	}
	// Each of these moves byte i of the digest to byte i^flip.
	for _, order := range []struct {
		flip         int
		kernel, scan string
	}{
		{31, "the bytes are reversed: for a big-endian digest, digest[7-i] is swap32 of word i", "those are the digest's last bytes, reversed: is it big-endian, or little-endian?"},
		{28, "the words are in reverse order: digest[7] is the most significant", "those are the least significant bits, and top takes the most"},
		{3, "the bytes of each word are reversed: see swap32", "the bytes are reversed: see bits.ReverseBytes32"},
		{4, "the halves of each 64-bit word are exchanged", "that is the lower half of the top 64 bits"},
		{7, "the bytes of each 64-bit word are reversed", "the bytes of the top 64 bits are reversed"},
	} {
		var moved [32]byte
		for i, b := range m.want.Digest.LE() {
			moved[i^order.flip] = b
		}
		switch {
		case !m.same(m.got, powhash.DigestFromLE(moved)):
		case m.topOnly:
			return order.scan
		default:
			return order.kernel
		}
	}
	return ""
}

func (m mismatch) otherNonce() string {
	nonce, width := m.Layout.Nonce(m.want.Header), m.Layout.NonceBits
	for _, other := range []struct {
		nonce uint64
		cause string
	}{
		{0, "the job does not hold the nonce, which must be put in"},
		{nonce & 0xffffffff, "the upper half of the nonce is lost"},
		{bits.ReverseBytes64(nonce) >> (64 - width), "the nonce's bytes are reversed, and in the header it is little-endian"},
		{bits.RotateLeft64(nonce, 32), "the halves of the nonce are exchanged"},
		{nonce - 1, "it is one nonce behind"},
		{nonce + 1, "it is one nonce ahead"},
	} {
		if digest, ok := m.sum(m.WithNonce(m.want.Header, other.nonce)); ok && m.same(m.got, digest) {
			return fmt.Sprintf("that is the result for nonce %#x: %s", other.nonce&m.Layout.LastNonce(), other.cause)
		}
	}
	return ""
}

// someWords reports a digest that is right in only some words. It ignores words of all zeros
// or all ones, since those pad a short digest and are always right.
func (m mismatch) someWords() string {
	got, want := m.got.LE(), m.want.Digest.LE()
	gotWords := Words(got[:])
	var wrong []string
	anyRight := false
	for i, word := range Words(want[:]) {
		if gotWords[i] != word {
			wrong = append(wrong, fmt.Sprintf("digest[%d]", i))
		} else if word != 0 && ^word != 0 {
			anyRight = true
		}
	}
	if !anyRight {
		return ""
	}
	return fmt.Sprintf("the words that differ are %s; set all that Sum does, and the compiler will drop what a search does not need", strings.Join(wrong, ", "))
}

// otherInputs looks for the part of the input that makes the difference from KnownHeader.
func (m mismatch) otherInputs() string {
	var failure error
	isWrong := func(header []byte) bool {
		want, ok := m.sum(header)
		if !ok {
			return false
		}
		got, err := m.again(header)
		failure = cmp.Or(failure, err)
		return !m.same(got, want)
	}
	cause := m.narrowDown(isWrong)
	if failure != nil {
		return ""
	}
	return cause
}

func (m mismatch) narrowDown(isWrong func(header []byte) bool) string {
	header := m.want.Header
	known := m.WithNonce(m.Known.Header, m.Layout.Nonce(header))
	switch rightAlone := !isWrong(header); {
	case rightAlone && m.topOnly:
		return "it is right for that nonce alone: does every lane have its own nonce, with all the carries, and its own state?"
	case rightAlone:
		return "it is right at a second try: " + undefinedBehaviour
	case isWrong(m.Known.Header):
		return ""
	case isWrong(known):
		return "it is right for KnownHeader, but not with this nonce: is every bit of the nonce used?"
	}
	at := sort.Search(len(header)-1, func(i int) bool { return isWrong(slices.Concat(header[:i+1], known[i+1:])) })
	known[at] = header[at]
	if !isWrong(known) {
		return ""
	}
	return fmt.Sprintf("it is right for KnownHeader, but not if byte %d of that changes: is that byte in the job, and used?", at)
}
