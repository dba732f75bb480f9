package stratum

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Body is what follows the coinbase in a block, Litecoin's MWEB part included.
// Keep it with its job. The zero Body has nothing, and a Litecoin block built
// from it is invalid.
//
// Only UnmarshalJSON changes a Body, and it leaves copies as they were. Any number
// of goroutines may call the other methods, whose results are the caller's own.
type Body struct {
	count             int    // of the transactions after the coinbase
	tail              []byte // those transactions, and then the MWEB part
	branches          [][32]byte
	witnessCommitment []byte // nil if the template has none, or segwit is not active
}

// UnmarshalJSON reads the whole result of getblocktemplate, which must have
// "transactions". A transaction with no "txid" goes by its "hash", and one with
// no "data" is an error. An empty or null "mweb" is none. Any other is an error
// if there are no transactions, since that block would be invalid.
//
// A struct that embeds a Body gets this method, and so none of its own fields.
// Unmarshal the result a second time for those.
func (b *Body) UnmarshalJSON(result []byte) error {
	var template struct {
		Transactions, MWEB, WeightLimit item
		WitnessCommitment               item `json:"default_witness_commitment"`
	}
	if err := splitResult(result, maxTemplate, &template); err != nil {
		return badTemplate(err)
	}
	var r reader
	txids, tail := r.transactions(template.Transactions)
	if mweb := r.optionalBytes("mweb", template.MWEB, maxTemplate); mweb != nil {
		// A node reads the MWEB part only behind the HogEx, and refuses a block that lacks either.
		if len(txids) == 0 {
			r.check(errors.New("transactions is empty, but mweb needs the template's last transaction, the HogEx"))
		}
		const present = 1
		tail = append(tail, present)
		tail = append(tail, mweb...)
	}
	commitment := r.optionalBytes("default_witness_commitment", template.WitnessCommitment, maxCoinbasePart)
	// A node may give a commitment before segwit is active, when a witness would spoil the block.
	segwit := !isBlank(template.WeightLimit) && r.wholeNumber("weightlimit", template.WeightLimit, 64) > 0
	if !segwit {
		commitment = nil
	}
	if r.err != nil {
		return badTemplate(r.err)
	}
	*b = Body{count: len(txids), tail: tail, branches: Branches(txids), witnessCommitment: commitment}
	return nil
}

// transactions reads a template's list one by one, so that a long list of
// anything else is refused at its first item.
func (r *reader) transactions(list item) (txids [][32]byte, data []byte) {
	decoder := json.NewDecoder(bytes.NewReader(list))
	if first, _ := decoder.Token(); first != json.Delim('[') {
		r.refuse("transactions", list, "is not an array")
		return nil, nil
	}
	for decoder.More() {
		txid, tx, err := nextTransaction(decoder)
		if err != nil {
			r.check(fmt.Errorf("transaction %d: %w", len(txids)+1, err))
			return nil, nil
		}
		txids = append(txids, txid)
		data = append(data, tx...)
	}
	return txids, data
}

// nextTransaction returns the txid in a header's byte order.
func nextTransaction(decoder *json.Decoder) (txid [32]byte, data []byte, err error) {
	var tx struct{ Data, TxID, Hash item }
	// The list is known to be JSON, so only the item's type can be wrong.
	if decoder.Decode(&tx) != nil {
		return txid, nil, errors.New("it is not an object")
	}
	var r reader
	data = r.bytes("data", tx.Data, maxTemplate)
	if len(data) == 0 {
		r.refuse("data", tx.Data, "is empty")
	}
	// Nodes from before segwit have only the hash, which is then the txid.
	if isBlank(tx.TxID) && !isBlank(tx.Hash) {
		txid = r.hash("hash", tx.Hash)
	} else {
		txid = r.hash("txid", tx.TxID)
	}
	return reversed(txid), data, r.err
}

// Branches returns the merkle branches for the [Job] of this Body.
func (b Body) Branches() [][32]byte { return slices.Clone(b.branches) }

// Block returns the bytes for submitblock. The header may have any length, and
// the coinbase is that of [Session.Coinbase]. Neither is checked, so try each new
// job on the node, as a proposal to getblocktemplate.
//
// The coinbase gets the witness of BIP 141 if all of these hold:
//   - the template has a "weightlimit" above 0, which tells that segwit is active;
//   - the coinbase holds the template's "default_witness_commitment";
//   - the coinbase's bytes 2 to 36, counted from 0, are 00 00 01 and zeros: it has
//     a plain version, and no witness yet.
func (b Body) Block(header, coinbase []byte) []byte {
	if b.needsWitness(coinbase) {
		coinbase = withWitness(coinbase)
	}
	return slices.Concat(header, compactSize(1+b.count), coinbase, b.tail)
}

func (b Body) needsWitness(coinbase []byte) bool {
	// These are the version's upper half, the count of inputs, and the input's null txid.
	// Firo has a type in that half, and a payload behind the lock time.
	plain := [2 + 1 + 32]byte{2: 1}
	isPlain := len(coinbase) >= 2 && bytes.HasPrefix(coinbase[2:], plain[:])
	return isPlain && b.witnessCommitment != nil && bytes.Contains(coinbase, b.witnessCommitment)
}

// withWitness adds the reserved value of zeros, which is what a template's commitment covers.
func withWitness(coinbase []byte) []byte {
	markerAndFlag := []byte{0, 1}
	witness := [2 + 32]byte{1, 32} // one item, of 32 bytes
	lockTimeAt := len(coinbase) - 4
	return slices.Concat(coinbase[:4], markerAndFlag, coinbase[4:lockTimeAt], witness[:], coinbase[lockTimeAt:])
}

// compactSize is Bitcoin's encoding of a count. The package's limits keep each below 2^32.
func compactSize(n int) []byte {
	switch {
	case n < 0xfd:
		return []byte{byte(n)}
	case n <= math.MaxUint16:
		return binary.LittleEndian.AppendUint16([]byte{0xfd}, uint16(n))
	}
	return binary.LittleEndian.AppendUint32([]byte{0xfe}, uint32(n))
}
