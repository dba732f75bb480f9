package integration

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/scrypt"
	"github.com/powhash/powhash/sha256d"
	"github.com/powhash/powhash/stratum"
)

const (
	maturity   = 100 // blocks until a coinbase can be spent
	mwebHeight = 432 // on regtest
)

func TestBtcdTakesBlocks(t *testing.T) {
	t.Parallel()
	n := startNode(t, "btcd")
	t.Log("btcd", n.ask("getinfo").(map[string]any)["version"])
	p := newSoloPool(t, n, sha256d.Bitcoin)
	reward := p.reward(p.extend())
	p.extendTo(1 + maturity)
	p.extendWithCrowds(reward, 0)
	t.Log("height", n.height())
}

func TestLitecoindTakesBlocks(t *testing.T) {
	t.Parallel()
	n, peer := startLitecoind(t)
	t.Log(n.ask("getnetworkinfo").(map[string]any)["subversion"])
	n.ask("createwallet", "test")
	n.ask("generatetoaddress", 2, n.ask("getnewaddress")) // for a first template, and for the wallet's funds
	p := newSoloPool(t, n, scrypt.Litecoin)

	t.Log("before segwit")
	first, second := p.extend(), p.extend()
	if first.template.WitnessCommitment == "" || first.template.WeightLimit != 0 {
		t.Fatalf("want a commitment and no weightlimit in %+v", first.template)
	}
	p.wantRefused("unexpected-witness", func(template map[string]any) { template["weightlimit"] = 4_000_000 })

	t.Log("before MWEB")
	p.extendTo(second.template.Height + maturity)
	p.extendWithCrowds(p.reward(first), 0)
	p.extendTo(mwebHeight - 2)
	if last := p.extend(); last.template.MWEB != "" {
		t.Fatalf("block %d already has an MWEB part", last.template.Height)
	}

	t.Log("with MWEB, and with merged chains")
	tree, err := stratum.NewAuxTree(
		stratum.AuxBlock{Hash: powhash.DigestFromLE([32]byte{1}), ChainID: 98},
		stratum.AuxBlock{Hash: powhash.DigestFromLE([32]byte{2}), ChainID: 2})
	check(t, err)
	p.merged = tree
	// The HogEx is each block's last transaction. Of the wallet's, only a peg-in has a part outside MWEB.
	p.extendWithPayment("a peg-in", n.ask("getnewaddress", "", "mweb"), 60, 2)
	p.extendWithPayment("a payment within MWEB", n.ask("getnewaddress", "", "mweb"), 50, 1)
	p.extendWithPayment("a peg-out", address, 55, 1)
	p.wantRefused("mweb-missing", func(template map[string]any) {
		template["transactions"] = []any{}
		delete(template, "mweb")
		delete(template, "default_witness_commitment")
	})
	p.wantTransactions(p.extend(), 1)
	p.extendWithCrowds(p.reward(second), 1)

	tip := n.ask("getbestblockhash")
	peer.await("the peer to take every block", func() bool { return peer.ask("getbestblockhash") == tip })
	t.Log("height", peer.height())
	n.requireLoopback()
	peer.requireLoopback()
}

// extendWithCrowds mines blocks of witness transactions, on each side of the
// count that first takes three bytes. The node adds some of its own to each.
func (p *soloPool) extendWithCrowds(funds coin, added int) {
	p.t.Helper()
	coins := p.node.split(funds, 300)
	p.wantTransactions(p.extend(), 1+added)
	for _, count := range []int{251, 252, 300} {
		for i := range count - added {
			coins[i] = p.node.split(coins[i], 1)[0]
		}
		c := p.extend()
		p.wantTransactions(c, count)
		if tx := c.template.Transactions[0]; tx.TxID == tx.Hash {
			p.t.Fatalf("transaction %s has no witness", tx.TxID)
		}
	}
}

// extendWithPayment mines a payment of the wallet's, after a control without the MWEB part.
func (p *soloPool) extendWithPayment(what string, to any, litecoins, transactions int) {
	p.t.Helper()
	txid := p.node.ask("sendtoaddress", to, litecoins)
	p.wantRefused("Block decode failed", func(template map[string]any) { delete(template, "mweb") })
	c := p.extend()
	p.wantTransactions(c, transactions)
	if waiting := p.node.ask("getrawmempool").([]any); len(waiting) > 0 {
		p.t.Fatalf("%s, %v, is not in block %d", what, txid, c.template.Height)
	}
	p.t.Logf("%s: block %d, with an MWEB part of %d bytes", what, c.template.Height, len(c.template.MWEB)/2)
}

func (p *soloPool) wantTransactions(c candidate, count int) {
	p.t.Helper()
	if got := len(c.template.Transactions); got != count {
		p.t.Fatalf("block %d has %d transactions after the coinbase, want %d", c.template.Height, got, count)
	}
}

// wantRefused is a control. It mines a spoilt template, whose block both the dry run and submitblock must refuse.
func (p *soloPool) wantRefused(reason string, spoil func(template map[string]any)) {
	p.t.Helper()
	var template map[string]any
	check(p.t, json.Unmarshal(p.getBlockTemplate(), &template))
	spoil(template)
	spoilt, err := json.Marshal(template)
	check(p.t, err)
	c := p.build(spoilt)

	height := p.node.height()
	for _, got := range []reply{p.propose(c), p.node.call("submitblock", hex.EncodeToString(c.block))} {
		if !strings.Contains(fmt.Sprint(got), reason) {
			p.t.Fatalf("a spoilt block %d gives %v, want %s", c.template.Height, got, reason)
		}
	}
	if got := p.node.height(); got != height {
		p.t.Fatalf("a spoilt block moved the chain from height %d to %d", height, got)
	}
}
