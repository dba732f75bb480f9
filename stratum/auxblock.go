package stratum

import (
	"errors"

	"github.com/powhash/powhash"
)

// An AuxBlock is a block of a merged chain, such as Dogecoin or Namecoin, that
// waits for a share of the parent chain to prove its work.
type AuxBlock struct {
	Hash    powhash.Digest // its text goes to submitauxblock
	ChainID uint32
	Target  powhash.Target // for the parent's digest
}

// UnmarshalJSON reads the result of createauxblock or getauxblock. Target is from
// "bits", or else from the little-endian "_target" or "target".
func (b *AuxBlock) UnmarshalJSON(result []byte) error {
	// A struct would match names in any case, and so read the big-endian Target of a
	// marshalled AuxBlock as a node's little-endian one.
	var members map[string]item
	if err := splitResult(result, maxParams, &members); err != nil {
		return badAuxBlock(err)
	}
	var r reader
	read := AuxBlock{
		Hash:    powhash.DigestFromBE(r.hash("hash", members["hash"])),
		ChainID: uint32(r.wholeNumber("chainid", members["chainid"], 32)),
		Target:  r.auxTarget(members),
	}
	if r.err != nil {
		return badAuxBlock(r.err)
	}
	*b = read
	return nil
}

func (r *reader) auxTarget(members map[string]item) powhash.Target {
	if bits := members["bits"]; !isBlank(bits) {
		target, err := powhash.TargetFromBits(r.exactUint32("bits", bits))
		r.check(err)
		return target
	}
	for _, field := range []string{"_target", "target"} {
		if it := members[field]; !isBlank(it) {
			return r.nonzero(field, it, reversed(r.hash(field, it)))
		}
	}
	r.check(errors.New("bits, _target and target are all missing"))
	return powhash.Target{}
}
