package integration

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"
)

// Anyone can spend an output to openScript, with trueScript as the witness, so these tests need no keys.
var (
	trueScript     = []byte{txscript.OP_TRUE}
	trueScriptHash = sha256.Sum256(trueScript)
	openScript     = slices.Concat([]byte{txscript.OP_0, txscript.OP_DATA_32}, trueScriptHash[:])
)

// A coin is an output to openScript.
type coin struct {
	outpoint wire.OutPoint
	value    int64
}

func coinsOf(tx *wire.MsgTx) (coins []coin) {
	txid := tx.TxHash()
	for i, out := range tx.TxOut {
		if bytes.Equal(out.PkScript, openScript) {
			coins = append(coins, coin{wire.OutPoint{Hash: txid, Index: uint32(i)}, out.Value})
		}
	}
	return coins
}

func serialize(t *testing.T, tx *wire.MsgTx) []byte {
	t.Helper()
	var data bytes.Buffer
	check(t, tx.Serialize(&data))
	return data.Bytes()
}

// split sends the node a witness transaction that makes that many coins of one.
func (n *node) split(c coin, parts int) []coin {
	n.t.Helper()
	const feeEach = 5000
	tx := wire.NewMsgTx(2)
	tx.AddTxIn(wire.NewTxIn(&c.outpoint, nil, [][]byte{trueScript}))
	for range parts {
		tx.AddTxOut(wire.NewTxOut(c.value/int64(parts)-feeEach, openScript))
	}
	n.ask("sendrawtransaction", hex.EncodeToString(serialize(n.t, tx)))
	return coinsOf(tx)
}

// cutCoinbase returns a coinbase that pays openScript, as it is before and after
// the extranonces. Its script ends with those and the commitment to merged chains.
func cutCoinbase(t *testing.T, from template, extranonces int, auxCommitment []byte) (coinb1, coinb2 []byte) {
	t.Helper()
	gap := bytes.Repeat([]byte{0xee}, extranonces)
	script, err := txscript.NewScriptBuilder().AddInt64(int64(from.Height)).AddData(gap).AddData(auxCommitment).Script()
	check(t, err)
	tx := wire.NewMsgTx(2)
	tx.AddTxIn(wire.NewTxIn(&wire.OutPoint{Index: wire.MaxPrevOutIndex}, script, nil))
	tx.AddTxOut(wire.NewTxOut(from.CoinbaseValue, openScript))

	commitment, err := hex.DecodeString(from.WitnessCommitment)
	check(t, err)
	if len(commitment) == sha256.Size { // btcd gives the hash, and litecoind the whole script
		commitment = append([]byte{txscript.OP_RETURN, txscript.OP_DATA_36, 0xaa, 0x21, 0xa9, 0xed}, commitment...)
	}
	if len(commitment) > 0 {
		tx.AddTxOut(wire.NewTxOut(0, commitment))
	}
	coinb1, coinb2, _ = bytes.Cut(serialize(t, tx), gap)
	return coinb1, coinb2
}
