package stratum

import (
	"errors"
	"fmt"
	"strings"

	"github.com/powhash/powhash"
)

// The fields of Ethash's jobs are read as any others are, but the usual faults have their
// own words. The example miner's log quotes those words, and operators' scripts match them.

func (r *reader) ethashHash(field string, it item) [32]byte {
	digits := lowerDigits(it)
	if len(digits) != 64 {
		r.check(fmt.Errorf("the %s has %d hex digits, not 64", field, len(digits)))
	}
	if at := strings.IndexFunc(digits, isNotHex); at >= 0 {
		r.check(fmt.Errorf("the %s: %q is not a hex digit", field, digits[at:at+1]))
	}
	return r.hash(field, it)
}

func (r *reader) ethashTarget(it item) powhash.Target {
	digits := lowerDigits(it)
	target, err := powhash.ParseTarget(strings.Repeat("0", max(64-len(digits), 0)) + digits)
	r.check(err)
	if target == (powhash.Target{}) {
		r.check(errZeroTarget)
	}
	return r.target(it)
}

var errZeroTarget = errors.New("the target is zero")

// lowerDigits returns an item's text in lower case and without 0x. A null has no text.
func lowerDigits(it item) string {
	if string(it) == "null" {
		return ""
	}
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(string(contents(it)))), "0x")
}
