package stratum_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/stratum"
)

const (
	auxHash = `"hash":"` + counting + `"`
	auxID   = `"chainid":98`
	auxBits = `"bits":"1b364184"`

	// This is the target of auxBits, little-endian.
	auxTarget = `"000000000000000000000000000000000000000000000000` + `8441360000000000"`
)

var auxBlockSample = stratum.AuxBlock{
	Hash: powhash.DigestFromBE(countingHash), ChainID: 98, Target: powhash.Target{5: 0x36, 6: 0x41, 7: 0x84},
}

var takenAuxBlocks = []string{
	object(auxHash, auxID, auxBits, `"height":371337`, `"coinbasevalue":6250000000000`),
	object(auxHash, auxID, auxBits, `"target":`+quoted(counting), `"_target":7`),
	object(auxHash, auxID, `"target":`+auxTarget),
	object(auxHash, auxID, `"_target":`+auxTarget, `"target":`+quoted(counting)),
	object(auxHash, auxID, `"bits":null`, `"_target":""`, `"target":`+auxTarget),
	object(`"hash":"0X`+strings.ToUpper(counting)+`"`, `"chainid":"98"`, `"bits":"0x1B364184"`),
}

var refusedAuxBlocks = []struct{ result, want string }{
	{`null`, "is not an object"},
	{`true`, "is not an object"},
	{`{"hash"`, "not JSON"},
	{`{"result":` + object(auxHash, auxID, auxBits) + `}`, "hash is missing"},
	{object(`"hash":"\u001b[2J"`, auxID, auxBits), `hash "\x1b[2J" is not hex`},
	{object(auxHash, auxBits), "chainid is missing"},
	{object(auxHash, auxBits, `"chainid":null`), "chainid"},
	{object(auxHash, auxBits, `"chainid":-1`), `chainid "-1" is not a whole number`},
	{object(auxHash, auxBits, `"chainid":4294967296`), "is not a whole number of 32 bits"},
	{object(auxHash, auxBits, `"chainid":"0062"`), "could be decimal or hex"},
	{object(auxHash, auxID), "bits, _target and target are all missing"},
	{object(auxHash, auxID, `"bits":456540548`, `"target":`+auxTarget), `bits "456540548" is a JSON number`},
	{object(auxHash, auxID, `"bits":"1b000000"`), "bits 1b000000 give a zero target"},
	{object(auxHash, auxID, `"bits":"1b864184"`), "bits 1b864184 give a negative target"},
	{object(auxHash, auxID, `"_target":"844136"`), `_target "844136" has 6 hex digits, not 64`},
	{object(auxHash, auxID, `"target":`+zeroBytes(32)), "is zero"},
	{object(auxHash, auxID, auxBits, `"extra":`+zeroBytes(8<<10)), "over the limit of 16384"},
	// Its Target is big-endian, and must not be read as a node's.
	{string(must(json.Marshal(auxBlockSample))), "hash is missing"},
}

func TestAuxBlockJSON(t *testing.T) {
	for _, result := range takenAuxBlocks {
		var block stratum.AuxBlock
		if err := json.Unmarshal([]byte(result), &block); err != nil {
			t.Errorf("%s: %v", result, err)
		}
		if diff := cmp.Diff(auxBlockSample, block, conformance.CmpHashes); diff != "" {
			t.Errorf("%s (-want +got):\n%s", result, diff)
		}
		checkEqual(t, block.Hash.String(), counting)
	}
	for _, c := range refusedAuxBlocks {
		block := stratum.AuxBlock{ChainID: 7}
		checkError(t, block.UnmarshalJSON([]byte(c.result)), c.want, false)
		checkEqual(t, block, stratum.AuxBlock{ChainID: 7})
	}
}
