package conformance

import (
	"encoding/hex"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/powhash/powhash"
)

// CmpHashes is the option that [cmp.Diff] needs for a value that holds a [powhash.Digest],
// whose unexported fields would make it panic. It also prints a mix as one line of hex.
var CmpHashes = cmp.Options{
	cmpopts.EquateComparable(powhash.Digest{}),
	cmp.Transformer("hex", func(mix [32]byte) string { return hex.EncodeToString(mix[:]) }),
}
