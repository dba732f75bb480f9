package dialect

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

const equityPayHeaderSize = 181

// cutEquityPayRoots turns EquityPay's job into Bitcoin's, and returns what follows byte 80
// of its header. The third item is the state root and the UTXO root, in prevhash's order.
func cutEquityPayRoots(params rpc.Value) (rest rpc.Value, tail []byte, err error) {
	items := params.Items()
	roots, err := cli.Hex(items.At(2).String())
	if err != nil || len(roots) != 64 {
		return nil, nil, errors.New("EquityPay's header needs the state and UTXO roots, but the third item is not 128 hex digits")
	}
	for word := range slices.Chunk(roots, 4) {
		slices.Reverse(word)
	}
	// A mined block has a null stake outpoint and an empty signature.
	tail = slices.Concat(roots, make([]byte, 32), []byte{0xff, 0xff, 0xff, 0xff, 0})
	rest, err = json.Marshal(slices.Delete(items, 2, 3))
	return rest, tail, err
}
