package stratum

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/powhash/powhash"
)

// An item is one JSON value of an array or an object. It is nil if there is none.
type item = json.RawMessage

// splitParams fills items, a pointer to a Go array of them. What does not fit is
// skipped, and costs no memory.
func splitParams(params []byte, limit int, items any) error {
	if err := checkSize("the params array", len(params), limit); err != nil {
		return err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(params), []byte("[")) {
		return fmt.Errorf("the params %s are not an array", quote(params))
	}
	if err := json.Unmarshal(params, items); err != nil {
		return fmt.Errorf("the params are not JSON: %w", err)
	}
	return nil
}

// splitResult fills members, a pointer to a struct or a map of items, from a node's result.
func splitResult(result []byte, limit int, members any) error {
	if err := checkSize("the result", len(result), limit); err != nil {
		return err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(result), []byte("{")) {
		return fmt.Errorf("the result %s is not an object", quote(result))
	}
	if err := json.Unmarshal(result, members); err != nil {
		return fmt.Errorf("the result is not JSON: %w", err)
	}
	return nil
}

// quote makes a peer's text safe to log.
func quote(text []byte) string {
	const most = 40
	if len(text) > most {
		return fmt.Sprintf("%q...", text[:most])
	}
	return fmt.Sprintf("%q", text)
}

// isBlank reports whether an optional item was left out, in any of the usual ways.
func isBlank(it item) bool {
	return it == nil || string(it) == "null" || string(it) == "false" || string(it) == `""`
}

func isString(it item) bool { return len(it) > 0 && it[0] == '"' }

func isNumber(it item) bool { return len(it) > 0 && strings.IndexByte("-0123456789", it[0]) >= 0 }

// contents returns what a string holds, and any other item as it was written.
func contents(it item) []byte {
	if !isString(it) {
		return it
	}
	// A template is megabytes of plain strings, which need no second parse.
	if bytes.IndexByte(it, '\\') < 0 && utf8.Valid(it) {
		return it[1 : len(it)-1]
	}
	var text string
	if json.Unmarshal(it, &text) != nil {
		return it
	}
	return []byte(text)
}

// A reader decodes a message's fields and keeps the first failure, after which
// its results mean nothing.
type reader struct {
	err error
}

// check records err, and reports whether all is well so far.
func (r *reader) check(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return r.err == nil
}

func (r *reader) refuse(field string, it item, cause string) {
	if it == nil {
		r.check(fmt.Errorf("%s is missing", field))
		return
	}
	r.check(fmt.Errorf("%s %s %s", field, quote(contents(it)), cause))
}

// text reads a string, or a number as it was written.
func (r *reader) text(field string, it item, limit int) string {
	if !isString(it) && !isNumber(it) {
		r.refuse(field, it, "is neither a string nor a number")
	}
	text := contents(it)
	if !r.check(checkSize(field, len(text), limit)) {
		return ""
	}
	return string(text)
}

// digits returns a string's hex digits, without any 0x.
func (r *reader) digits(field string, it item) []byte {
	switch {
	case isNumber(it):
		r.refuse(field, it, "is a JSON number, which could be decimal or hex")
	case !isString(it):
		r.refuse(field, it, "is not a string")
	}
	if r.err != nil {
		return nil
	}
	digits := bytes.TrimSpace(contents(it))
	if bytes.HasPrefix(digits, []byte("0x")) || bytes.HasPrefix(digits, []byte("0X")) {
		digits = digits[2:]
	}
	if bytes.ContainsFunc(digits, isNotHex) {
		r.refuse(field, it, "is not hex")
	}
	return digits
}

func isNotHex(c rune) bool {
	return (c < '0' || c > '9') && (c < 'a' || c > 'f') && (c < 'A' || c > 'F')
}

// bytes reads up to limit bytes. None is nil.
func (r *reader) bytes(field string, it item, limit int) []byte {
	digits := r.digits(field, it)
	if len(digits)%2 != 0 {
		r.refuse(field, it, "has an odd number of hex digits")
	}
	if !r.check(checkSize(field, len(digits)/2, limit)) {
		return nil
	}
	decoded, err := hex.AppendDecode(nil, digits)
	r.check(err)
	return decoded
}

func (r *reader) optionalBytes(field string, it item, limit int) []byte {
	if isBlank(it) {
		return nil
	}
	return r.bytes(field, it, limit)
}

// exact fills dst from just as many digits as that takes.
func (r *reader) exact(dst []byte, field string, it item) {
	digits := r.digits(field, it)
	if len(digits) != 2*len(dst) {
		r.refuse(field, it, fmt.Sprintf("has %d hex digits, not %d", len(digits), 2*len(dst)))
		return
	}
	_, err := hex.Decode(dst, digits)
	r.check(err)
}

// padded fills dst with a big-endian number whose leading zeros may be left out,
// and returns how many were.
func (r *reader) padded(dst []byte, field string, it item) (missing int) {
	digits := r.digits(field, it)
	missing = 2*len(dst) - len(digits)
	if len(digits) == 0 || missing < 0 {
		r.refuse(field, it, fmt.Sprintf("has %d hex digits, not 1 to %d", len(digits), 2*len(dst)))
		return 0
	}
	_, err := hex.Decode(dst, append(bytes.Repeat([]byte("0"), missing), digits...))
	r.check(err)
	return missing
}

func (r *reader) hash(field string, it item) (hash [32]byte) {
	r.exact(hash[:], field, it)
	return hash
}

func (r *reader) exactUint32(field string, it item) uint32 {
	var b [4]byte
	r.exact(b[:], field, it)
	return binary.BigEndian.Uint32(b[:])
}

func (r *reader) exactUint64(field string, it item) uint64 {
	var b [8]byte
	r.exact(b[:], field, it)
	return binary.BigEndian.Uint64(b[:])
}

func (r *reader) paddedUint32(field string, it item) uint32 {
	var b [4]byte
	r.padded(b[:], field, it)
	return binary.BigEndian.Uint32(b[:])
}

// target reads a big-endian target whose leading zeros may be left out.
func (r *reader) target(it item) (target powhash.Target) {
	r.padded(target[:], "target", it)
	return r.nonzero("target", it, target)
}

func (r *reader) nonzero(field string, it item, target powhash.Target) powhash.Target {
	if target == (powhash.Target{}) {
		r.refuse(field, it, "is zero")
	}
	return target
}

// wholeNumber reads a number that is in quotes or not, and is hex only after 0x.
func (r *reader) wholeNumber(field string, it item, bits int) uint64 {
	text := strings.ToLower(strings.TrimSpace(string(contents(it))))
	digits, isHex := strings.CutPrefix(text, "0x")
	base := 16
	if !isHex {
		digits, base = strings.TrimSuffix(text, ".0"), 10
	}
	n, err := strconv.ParseUint(digits, base, bits)
	switch {
	case err != nil:
		r.refuse(field, it, fmt.Sprintf("is not a whole number of %d bits", bits))
	case !isHex && len(digits) > 1 && digits[0] == '0':
		r.refuse(field, it, "has leading zeros, so could be decimal or hex")
	}
	return n
}

func (r *reader) flag(field string, it item) bool {
	if isBlank(it) {
		return false
	}
	set, err := strconv.ParseBool(string(contents(it)))
	if err != nil {
		r.refuse(field, it, "is neither true nor false")
	}
	return set
}
