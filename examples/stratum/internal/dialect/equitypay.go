package dialect

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

const equityPayHeaderSize = 181

// cutEquityPayRoots turns EquityPay's job into Bitcoin's, and returns what follows byte 80
// of its header. The third item is the state root and the UTXO root, in prevhash's order.
func cutEquityPayRoots(params rpc.Value) (rest rpc.Value, tail []byte, err error) {
	const noRoots = "EquityPay's header needs the state and UTXO roots, but the third item"
	items := params.Items()
	text := items.At(2).String()
	if digits := len(cli.Digits(text)); digits != 128 {
		return nil, nil, fmt.Errorf("%s has %d hex digits, not 128", noRoots, digits)
	}
	roots, err := cli.Hex(text)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", noRoots, err)
	}
	for word := range slices.Chunk(roots, 4) {
		slices.Reverse(word)
	}
	// A mined block has a null stake outpoint and an empty signature.
	tail = slices.Concat(roots, make([]byte, 32), []byte{0xff, 0xff, 0xff, 0xff, 0})
	rest, err = json.Marshal(slices.Delete(items, 2, 3))
	return rest, tail, err
}
