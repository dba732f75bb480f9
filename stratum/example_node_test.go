package stratum_test

import (
	"encoding/hex"
	"encoding/json"
	"log"
	"os"
	"strconv"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/stratum"
)

// A template is what a pool reads for itself from the result of getblocktemplate.
// A Digest reads a hash as RPC shows it, and its LE is a header's order.
type template struct {
	Height, Version, CurTime uint32
	PreviousBlockHash        powhash.Digest
	Bits                     string
	CoinbaseTxn              struct{ Data string } // a pool builds its own

	Header string // as the chain has it, for the tests
}

// getBlockTemplate stands in for a node, whose result it reads twice.
func getBlockTemplate(name string) (t template, body stratum.Body) {
	result := must(os.ReadFile("testdata/" + name + ".json"))
	if err := json.Unmarshal(result, &t); err != nil {
		log.Panic(err)
	}
	if err := body.UnmarshalJSON(result); err != nil {
		log.Panic(err)
	}
	return t, body
}

func (t template) bits() uint32 { return uint32(must(strconv.ParseUint(t.Bits, 16, 32))) }

func fromHex(digits string) []byte { return must(hex.DecodeString(digits)) }

// must keeps the examples short. A pool would answer the miner or log the error.
func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
