package powhash

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"strings"
)

// A Digest is the output of a hash, as a 256-bit number. Families differ in the
// byte order of that number, so the type is opaque: say which order you have,
// and which you want. Digests can be compared with ==.
//
// Its text is 64 hex digits, most significant first, as block explorers print it.
type Digest struct {
	// Go passes separate words in registers, but an array on the stack.
	w3, w2, w1, w0 uint64
}

// DigestFromLE returns the digest whose least significant byte is b[0]. That is
// the raw output of sha256d, scrypt and yescrypt.
func DigestFromLE(b [32]byte) Digest {
	le := binary.LittleEndian
	return Digest{le.Uint64(b[24:]), le.Uint64(b[16:]), le.Uint64(b[8:]), le.Uint64(b[0:])}
}

// DigestFromBE returns the digest whose most significant byte is b[0]. That is
// the raw output of ProgPoW and Ethash.
func DigestFromBE(b [32]byte) Digest {
	be := binary.BigEndian
	return Digest{be.Uint64(b[0:]), be.Uint64(b[8:]), be.Uint64(b[16:]), be.Uint64(b[24:])}
}

// LE returns the digest's bytes, least significant first.
func (d Digest) LE() (b [32]byte) {
	for i, word := range [...]uint64{d.w0, d.w1, d.w2, d.w3} {
		binary.LittleEndian.PutUint64(b[8*i:], word)
	}
	return b
}

// BE returns the digest's bytes, most significant first.
func (d Digest) BE() (b [32]byte) {
	for i, word := range [...]uint64{d.w3, d.w2, d.w1, d.w0} {
		binary.BigEndian.PutUint64(b[8*i:], word)
	}
	return b
}

// String returns 64 hex digits, most significant first.
func (d Digest) String() string { return Target(d.BE()).String() }

// Format makes %x print 64 digits, as %v does.
func (d Digest) Format(f fmt.State, verb rune) { Target(d.BE()).Format(f, verb) }

// MarshalText returns the same text as String.
func (d Digest) MarshalText() ([]byte, error) { return Target(d.BE()).MarshalText() }

// UnmarshalText reads 64 hex digits in either case, after an optional 0x.
func (d *Digest) UnmarshalText(text []byte) error {
	b := d.BE()
	err := parseNumber(&b, "digest", string(text))
	*d = DigestFromBE(b)
	return err
}

func (d Digest) atMost(limit Digest) bool {
	_, borrow := bits.Sub64(limit.w0, d.w0, 0)
	_, borrow = bits.Sub64(limit.w1, d.w1, borrow)
	_, borrow = bits.Sub64(limit.w2, d.w2, borrow)
	_, borrow = bits.Sub64(limit.w3, d.w3, borrow)
	return borrow == 0
}

// parseNumber leaves n alone on failure. It refuses short text, which some
// pools mean as a small number and others as the leading digits of a large one.
func parseNumber(n *[32]byte, what, text string) error {
	digits := strings.TrimSpace(text)
	if strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X") {
		digits = digits[2:]
	}
	if len(digits) != 2*len(n) {
		return fmt.Errorf("powhash: a %s is 64 hex digits, not %d", what, len(digits))
	}
	b, err := hex.DecodeString(digits)
	if err != nil {
		return fmt.Errorf("powhash: %s %q is not hex", what, digits)
	}
	copy(n[:], b)
	return nil
}
