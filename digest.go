package powhash

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
)

// A Digest is the output of a hash, as a 256-bit number. Families differ in the
// byte order of that number, so the type is opaque: say which order you have,
// and which you want. Digests can be compared with ==.
//
// Its text is 64 hex digits, most significant first, as block explorers print it.
type Digest struct {
	be [32]byte
}

// DigestFromLE returns the digest whose least significant byte is b[0]. That is
// the raw output of sha256d, scrypt and yescrypt.
func DigestFromLE(b [32]byte) Digest { return Digest{reversed(&b)} }

// DigestFromBE returns the digest whose most significant byte is b[0]. That is
// the raw output of ProgPoW.
func DigestFromBE(b [32]byte) Digest { return Digest{b} }

// LE returns the digest's bytes, least significant first.
func (d Digest) LE() [32]byte { return reversed(&d.be) }

// BE returns the digest's bytes, most significant first.
func (d Digest) BE() [32]byte { return d.be }

// String returns 64 hex digits, most significant first.
func (d Digest) String() string { return hex.EncodeToString(d.be[:]) }

// MarshalText returns the same text as String.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d.be[:]), nil }

// UnmarshalText reads 64 hex digits in either case, after an optional 0x.
func (d *Digest) UnmarshalText(text []byte) error { return parseNumber(&d.be, "digest", string(text)) }

// reversed works by words because it runs once for each hash of a batch.
func reversed(b *[32]byte) (r [32]byte) {
	binary.BigEndian.PutUint64(r[0:], binary.LittleEndian.Uint64(b[24:]))
	binary.BigEndian.PutUint64(r[8:], binary.LittleEndian.Uint64(b[16:]))
	binary.BigEndian.PutUint64(r[16:], binary.LittleEndian.Uint64(b[8:]))
	binary.BigEndian.PutUint64(r[24:], binary.LittleEndian.Uint64(b[0:]))
	return r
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
