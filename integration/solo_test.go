package integration

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"testing"

	"github.com/btcsuite/btcd/chainhash/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/stratum"
)

// A template is what a pool reads for itself from getblocktemplate, and what the tests assert on.
type template struct {
	Height            int
	Version, CurTime  uint32
	PreviousBlockHash powhash.Digest
	Bits              string
	CoinbaseValue     int64
	WitnessCommitment string `json:"default_witness_commitment"`

	Transactions []struct{ TxID, Hash string }
	WeightLimit  int
	MWEB         string
}

// A soloPool is a pool on package stratum, and its only miner.
type soloPool struct {
	t        *testing.T
	node     *node
	hasher   powhash.Hasher
	verifier *powhash.Verifier
	session  stratum.Session
	merged   stratum.AuxTree
	shares   uint32 // the next extranonce2, since a node remembers the header of a block that it refused
}

func newSoloPool(t *testing.T, n *node, algorithm powhash.Algorithm) *soloPool {
	t.Helper()
	hasher, err := algorithm.New(t.Context(), powhash.Config{Threads: 1})
	check(t, err)
	t.Cleanup(func() { check(t, hasher.Close()) })
	session := stratum.Session{Extranonce1: []byte{1, 2, 3, 4}, Extranonce2Size: 4, VersionMask: 0x1fffe000}
	return &soloPool{t: t, node: n, hasher: hasher, verifier: powhash.NewVerifier(hasher), session: session}
}

// A candidate is a block that has been mined, and not yet submitted.
type candidate struct {
	template                template
	header, coinbase, block []byte
	proposal                []byte // the job's block without any work
}

// getBlockTemplate returns the result as the node wrote it.
func (p *soloPool) getBlockTemplate() json.RawMessage {
	p.t.Helper()
	return p.node.askVerbatim("getblocktemplate", map[string]any{"rules": []string{"mweb", "segwit"}})
}

// build takes a template through a job, a submit and the Verifier.
func (p *soloPool) build(result []byte) (c candidate) {
	p.t.Helper()
	var body stratum.Body
	check(p.t, json.Unmarshal(result, &c.template))
	check(p.t, json.Unmarshal(result, &body))
	job := p.newJob(c.template, body)
	p.session.VersionMask &^= job.Version // both nodes signal with bits of the mask

	trial := stratum.Submit{Extranonce2: make([]byte, p.session.Extranonce2Size), Time: job.Time}
	unmined, err := p.session.Work(job, trial)
	check(p.t, err)
	c.proposal = body.Block(unmined.Header, p.session.Coinbase(job, trial))

	// Regtest's own target is met by every other digest.
	shareTarget := powhash.Target{0x0f}
	notify, err := json.Marshal(job)
	check(p.t, err)
	var submit stratum.Submit
	check(p.t, submit.UnmarshalJSON(p.mine(notify, shareTarget)))
	work, err := p.session.Work(job, submit)
	check(p.t, err)
	outcome, err := p.verifier.Verify(p.t.Context(), powhash.Share{Work: work, Target: shareTarget})
	check(p.t, err)
	if outcome.Verdict != powhash.Accepted {
		p.t.Fatalf("the share is %v", outcome.Verdict)
	}

	c.header = work.Header
	c.coinbase = p.session.Coinbase(job, submit)
	c.block = body.Block(c.header, c.coinbase)
	for _, aux := range p.merged.Blocks() {
		_, err := p.merged.Proof(aux, c.header, c.coinbase, job.Branches)
		check(p.t, err)
	}
	return c
}

func (p *soloPool) newJob(from template, body stratum.Body) stratum.Job {
	p.t.Helper()
	bits, err := strconv.ParseUint(from.Bits, 16, 32)
	check(p.t, err)
	coinb1, coinb2 := cutCoinbase(p.t, from, len(p.session.Extranonce1)+p.session.Extranonce2Size, p.merged.Commitment())
	return stratum.Job{
		ID:       stratum.ID{Text: strconv.Itoa(from.Height)},
		PrevHash: from.PreviousBlockHash.LE(),
		Coinb1:   coinb1,
		Coinb2:   coinb2,
		Branches: body.Branches(),
		Version:  from.Version,
		Bits:     uint32(bits),
		Time:     from.CurTime,
	}
}

// mine is the miner, which answers the params of mining.notify with those of mining.submit.
func (p *soloPool) mine(notify []byte, target powhash.Target) []byte {
	p.t.Helper()
	var job stratum.Job
	check(p.t, job.UnmarshalJSON(notify))
	extranonce2 := binary.BigEndian.AppendUint32(nil, p.shares)
	p.shares++
	submit := stratum.Submit{Worker: "rig", JobID: job.ID, Extranonce2: extranonce2, Time: job.Time, Rolled: true, VersionBits: 1 << 13}
	work, err := p.session.Work(job, submit)
	check(p.t, err)
	_, err = p.hasher.Search(p.t.Context(), powhash.Job{Work: work, Target: target, Count: powhash.AllNonces}, func(s powhash.Solution) bool {
		submit.Nonce = uint32(s.Nonce)
		return false
	})
	check(p.t, err)
	params, err := json.Marshal(submit)
	check(p.t, err)
	return params
}

// propose is the dry run. Unlike submitblock, it adds no missing witness.
func (p *soloPool) propose(c candidate) reply {
	return p.node.call("getblocktemplate", map[string]any{"mode": "proposal", "data": hex.EncodeToString(c.proposal)})
}

// extend mines the node's template, and wants that very block as the chain's next.
func (p *soloPool) extend() candidate {
	p.t.Helper()
	height := p.node.height() + 1
	c := p.build(p.getBlockTemplate())
	block := hex.EncodeToString(c.block)
	if got := p.propose(c); got != (reply{}) {
		p.t.Fatalf("the dry run of block %d gives %v", height, got)
	}
	if got := p.node.call("submitblock", block); got != (reply{}) {
		p.t.Fatalf("submitblock of block %d gives %v", height, got)
	}
	if got := p.node.height(); got != height {
		p.t.Fatalf("after block %d, the chain's height is %d", height, got)
	}
	id := chainhash.DoubleHashH(c.header).String()
	if got := p.node.ask("getblock", id, 0); got != block {
		p.t.Fatalf("the node keeps block %d as %.400v, and was given %.400s", height, got, block)
	}
	return c
}

func (p *soloPool) extendTo(height int) {
	p.t.Helper()
	for p.node.height() < height {
		p.extend()
	}
}

// reward returns the output of a block's coinbase.
func (p *soloPool) reward(c candidate) coin {
	p.t.Helper()
	var tx wire.MsgTx
	check(p.t, tx.Deserialize(bytes.NewReader(c.coinbase)))
	return coinsOf(&tx)[0]
}
