package stratum_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/stratum"
)

// A seed of this length would slow every mutation.
const longSeed = 4 << 10

// fuzz seeds the corpus with the sample's variations. Params are either refused
// cleanly, or survive a round trip and are given to use.
func (s sample[M]) fuzz(f *testing.F, use func(*testing.T, M)) {
	add := func(params []byte) {
		if len(params) < longSeed {
			f.Add(params)
		}
	}
	for _, c := range s.taken {
		add(s.with(c.at, c.item))
	}
	for _, c := range s.refused {
		add(s.with(c.at, c.item))
	}
	f.Fuzz(func(t *testing.T, params []byte) {
		message := s.value
		if err := unmarshal(params, &message); err != nil {
			checkError(t, err, "stratum: ", s.minersFault)
			checkSafeToLog(t, err.Error())
			checkEqual(t, message, s.value)
			return
		}
		checkRoundTrip(t, message)
		use(t, message)
	})
}

func checkSafeToLog(t *testing.T, text string) {
	t.Helper()
	if len(text) > 300 || strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }) {
		t.Errorf("unsafe to log: %q", text)
	}
}

var fuzzSession = stratum.Session{Extranonce1: []byte{0}, Extranonce2Size: 2, VersionMask: 0x1fffe000}

func FuzzJob(f *testing.F) {
	jobSample.fuzz(f, func(t *testing.T, job stratum.Job) {
		if work, err := fuzzSession.Work(job, submitSample.value); err != nil || len(work.Header) != 80 {
			t.Errorf("header %x, %v", work.Header, err)
		}
	})
}

func FuzzSubmit(f *testing.F) {
	submitSample.fuzz(f, func(t *testing.T, submit stratum.Submit) {
		_, err := fuzzSession.Work(jobSample.value, submit)
		checkBlame(t, err, len(submit.Extranonce2) == 2 && submit.VersionBits&0xe0001fff == 0)
	})
}

func FuzzKawPowJob(f *testing.F) {
	kawPowJobSample.fuzz(f, func(t *testing.T, job stratum.KawPowJob) {
		_, err := fuzzSession.KawPowShare(job, kawPowSubmitSample.value)
		checkBlame(t, err, job.HeaderHash == countingHash)
	})
}

func FuzzKawPowSubmit(f *testing.F) {
	kawPowSubmitSample.fuzz(f, func(t *testing.T, submit stratum.KawPowSubmit) {
		_, err := fuzzSession.KawPowShare(kawPowJobSample.value, submit)
		checkBlame(t, err, submit.HeaderHash == countingHash && submit.Nonce>>56 == 0)
	})
}

func FuzzEthashJob(f *testing.F) {
	ethashJobSample.fuzz(f, func(t *testing.T, job stratum.EthashJob) {
		_, err := job.Share(ethashSubmitSample.value)
		checkBlame(t, err, job.HeaderHash == countingHash)
	})
}

func FuzzEthashSubmit(f *testing.F) {
	ethashSubmitSample.fuzz(f, func(t *testing.T, submit stratum.EthashSubmit) {
		_, err := ethashJobSample.value.Share(submit)
		checkBlame(t, err, submit.HeaderHash == countingHash)
	})
}

// A job of this dialect goes into no other call, so the round trip is all.
func FuzzEthStratumJob(f *testing.F) {
	ethStratumJobSample.fuzz(f, func(*testing.T, stratum.EthStratumJob) {})
}

func FuzzEthStratumSubmit(f *testing.F) {
	ethStratumSubmitSample.fuzz(f, func(t *testing.T, submit stratum.EthStratumSubmit) {
		_, _, err := fuzzSession.EthStratumShare(ethashJobSample.value, submit)
		checkBlame(t, err, submit.Omitted == 2 || submit.Omitted == 0 && submit.Nonce>>56 == 0)
	})
}

// A template that is taken gives the block that a plain reading of it does.
func FuzzBody(f *testing.F) {
	for _, c := range takenTemplates {
		f.Add([]byte(c.template))
	}
	for _, c := range refusedTemplates {
		f.Add([]byte(c.template))
	}
	f.Fuzz(func(t *testing.T, template []byte) {
		var body stratum.Body
		if err := body.UnmarshalJSON(template); err != nil {
			checkError(t, err, "stratum: bad template: ", false)
			checkSafeToLog(t, err.Error())
			checkEqual(t, body, stratum.Body{})
			return
		}
		count, tail := plainReading(t, template)
		got := hex.EncodeToString(body.Block(nil, []byte{0xcb}))
		want := fmt.Sprintf("%02xcb%s", 1+count, tail)
		if 1+count < 0xfd && got != want { // a larger count takes more bytes
			t.Errorf("block %s, want %s", got, want)
		}
		checkEqual(t, len(body.Branches()), bits.Len(uint(count)))
	})
}

// plainReading returns a good template's count of transactions, and the hex behind the coinbase.
func plainReading(t *testing.T, template []byte) (count int, tail string) {
	t.Helper()
	var members struct{ Transactions, MWEB json.RawMessage }
	var list []struct{ Data json.RawMessage }
	if err := errors.Join(json.Unmarshal(template, &members), json.Unmarshal(members.Transactions, &list)); err != nil {
		t.Fatal(err)
	}
	digits := func(value json.RawMessage) string {
		var text string
		_ = json.Unmarshal(value, &text) // what is not a string has no digits
		return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "0x")
	}
	for _, tx := range list {
		tail += digits(tx.Data)
	}
	if mweb := digits(members.MWEB); mweb != "" {
		tail += "01" + mweb
	}
	return len(list), tail
}

func FuzzAuxBlock(f *testing.F) {
	for _, result := range takenAuxBlocks {
		f.Add([]byte(result))
	}
	for _, c := range refusedAuxBlocks {
		if len(c.result) < longSeed {
			f.Add([]byte(c.result))
		}
	}
	f.Fuzz(func(t *testing.T, result []byte) {
		block := auxBlockSample
		if err := block.UnmarshalJSON(result); err != nil {
			checkError(t, err, "stratum: bad merged block: ", false)
			checkSafeToLog(t, err.Error())
			checkEqual(t, block, auxBlockSample)
			return
		}
		if block.Target == (powhash.Target{}) {
			t.Error("the target is zero")
		}
		if got := must(stratum.NewAuxTree(block)).Commitment(); hex.EncodeToString(got[4:36]) != block.Hash.String() {
			t.Errorf("commitment %x for block %v", got, block.Hash)
		}
	})
}

// Proof reads a coinbase as far as its script. It must agree with a node on every script, and survive any other bytes.
func FuzzProof(f *testing.F) {
	block := auxBlocks(0, 98)[0]
	tree := must(stratum.NewAuxTree(block))
	committed := tree.Commitment()
	good := coinbaseWith(committed, nil)
	goodProof := must(tree.Proof(block, mineParent(good, nil), good, nil))
	paths := goodProof[len(good) : len(goodProof)-80]
	for _, seed := range [][]byte{nil, committed[:4], committed[4:36], committed, good, make([]byte, 300)} {
		f.Add(seed, []byte{})
		f.Add([]byte{}, seed)
	}
	f.Fuzz(func(t *testing.T, before, after []byte) {
		if _, err := tree.Proof(block, mineParent(before, nil), before, nil); err == nil && !bytes.Contains(before, committed) {
			t.Errorf("a proof from the coinbase %x", before)
		}
		script := slices.Concat(before, committed, after)
		if len(script) > math.MaxUint16 {
			return
		}
		coinbase := coinbaseWith(script, nil)
		parent := mineParent(coinbase, nil)
		_, err := tree.Proof(block, parent, coinbase, nil)
		refusal := mergedNode{98, sha256dPoW}.judge(mergedHeader(98, 0), slices.Concat(coinbase, paths, parent))
		if (err == nil) != (refusal == nil) {
			t.Errorf("script %x: Proof gives %v, and the node %v", script, err, refusal)
		}
	})
}

func checkBlame(t *testing.T, err error, good bool) {
	t.Helper()
	var want error
	if !good {
		want = stratum.ErrSubmit
	}
	if !errors.Is(err, want) {
		t.Errorf("error %v, want %v", err, want)
	}
}
