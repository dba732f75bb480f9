package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyFalseOrAnErrorRefusesALogin(t *testing.T) {
	for _, reply := range []string{`,"result":null,"error":null`, ``, `,"result":"ok"`, `,"result":{"status":"OK"},"error":[]`} {
		p := mineOn(t, listen(t), "--no-extranonce")
		p.accept()
		p.answer(p.expect(subscribe), `[[],"01",4]`)
		p.say(`{"id":%v%s}`, p.expect(authorize).ID, reply)
		p.tell("mining.set_difficulty", oneZero)
		p.notify("j", true)
		p.checkShare("01", p.expect(submit).Params, 1)
	}
}

func TestRefusalsAreShownAndCountedByReason(t *testing.T) {
	p := mineOn(t, listen(t))
	p.start("01", oneZero)
	for _, reply := range []string{
		`"reject-reason":"Stale","result":false,"error":null`,
		`"reject-reason":"Duplicate","result":false,"error":null`,
		`"result":false,"error":null`, `"result":false,"error":""`,
		`"error":[23,"low difficulty share of 0.25",null]`, `"error":{"code":23,"message":"low difficulty share of 1e-7"}`,
		`"error":[20,"",null]`,
	} {
		p.say(`{"id":%v,%s}`, p.expect(submit).ID, reply)
	}
	p.awaitLog("0 accepted, 6 rejected, 1 stale")
	p.awaitLog(`a share was stale: "Stale"`)
	p.awaitLog(`a share was rejected: "Duplicate"`)
	p.hangUp()
	if err := p.stop(); err != nil {
		t.Error(err)
	}
	p.awaitLog(`refusals: 1 for "Duplicate", 1 for "Stale", 1 for "[#,\"\",null]", 2 for "low difficulty share of #", 2 for "no reason given"`)
}

func TestPing(t *testing.T) {
	p := mineOn(t, listen(t))
	p.greet(`[[],"01",4]`)
	for request, id := range map[string]any{`"id":7,"params":[]`: 7.0, `"id":0`: 0.0, `"id":"a","params":{}`: "a"} {
		p.say(`{"method":"mining.ping",%s}`, request)
		if c := p.next(); c.ID != id || c.Result != "pong" {
			t.Errorf("%s gets %s", request, p.lines.Text())
		}
	}
}

func TestAForgottenLoginIsRenewed(t *testing.T) {
	p := mineOn(t, listen(t))
	for i, failure := range []string{`[24,"unauthorized worker",null]`, `{"code":25}`, `"Worker not authorised"`} {
		extranonce1 := fmt.Sprint("0", i)
		p.start(extranonce1, oneZero)
		p.checkShare(extranonce1, p.share("j"), 1)
		p.say(`{"id":%v,"result":null,"error":%s}`, p.expect(submit).ID, failure)
	}
	p.start("ff", oneZero)
	p.checkShare("ff", p.share("j"), 1)
}

func TestSilenceEndsAConnection(t *testing.T) {
	p := mineOn(t, listen(t), "--timeout", "0.5")
	// The pool sends all its replies at once, so that a slow machine cannot trigger the timeout early.
	p.accept()
	p.say(`{"id":1,"result":[[],"01",4]}` + "\n" + `{"id":2,"result":true}` + "\n" + `{"id":3,"result":true}`)
	p.notify("too hard for any share", true)
	p.awaitLog("silent for 500ms")
	p.accept()
	p.expect(subscribe)
}

func TestBlocksEasierThanSharesAreSubmitted(t *testing.T) {
	p := mineOn(t, listen(t))
	p.greet(`[[],"01",4]`)
	p.tell("mining.set_difficulty", 1e6)
	p.tell("mining.notify", "j", prevhash, "c1", "c2c2", []string{branch}, "20000004", "1f00ffff", "504e86b9", true)
	for range 3 {
		header := headerOf("01", p.share("j"))
		copy(header[72:], fromHex("ffff001f"))
		if digest := twice(header); slices.Max(digest[30:]) != 0 {
			t.Errorf("%x is no block", digest)
		}
	}
	p.awaitLog("meets the block's target")
}

func TestAPoolThatRefusesEasyBlocksIsNotFlooded(t *testing.T) {
	for _, flags := range [][]string{nil, {"-shares-only"}} {
		p := mineOn(t, listen(t), flags...)
		p.greet(`[[],"01",4]`)
		p.tell("mining.set_difficulty", twoZeros)
		p.tell("mining.notify", "j", prevhash, "c1", "c2c2", []string{branch}, "20000004", "207fffff", "504e86b9", true)
		if flags == nil {
			for _, c := range p.hold() {
				p.say(`{"id":%v,"error":[23,"low difficulty share",null]}`, c.ID)
			}
			p.acceptAll(p.sync())
		}
		for range 3 {
			header := headerOf("01", p.share("j"))
			copy(header[72:], fromHex("ffff7f20"))
			if digest := twice(header); slices.Max(digest[30:]) != 0 {
				t.Errorf("with %q, it sent %x", flags, digest)
			}
		}
	}
}

func TestDifficultyRisesInMidJob(t *testing.T) {
	p := mineOn(t, listen(t))
	p.start("01", oneZero)
	// oldShare accepts shares until one meets only the old difficulty.
	oldShare := func() call {
		for range 100 {
			c := p.expect(submit)
			p.checkShare("01", c.Params, 1)
			if twice(headerOf("01", c.Params))[30] != 0 {
				return c
			}
			p.answer(c, "true")
		}
		t.Fatal("it keeps to the new difficulty")
		return call{}
	}
	// Until the difficulty has risen, a refused share does not show when the pool applies a new difficulty.
	p.say(`{"id":%v,"error":[23,"Low difficulty share",null]}`, oldShare().ID)
	p.tell("mining.set_difficulty", twoZeros)
	p.acceptAll(p.sync())
	for range 3 * maxUnanswered {
		p.answer(oldShare(), "true")
	}

	p.say(`{"id":%v,"result":false,"reject-reason":"Above target"}`, oldShare().ID)
	p.acceptAll(p.sync())
	for range 5 {
		p.checkShare("01", p.share("j"), 2)
	}

	// The miner has learnt the pool's rule, so it applies the next rise without a refused share.
	p.tell("mining.set_difficulty", oneZero)
	p.notify("next", false)
	p.share("next")
	p.tell("mining.set_difficulty", twoZeros)
	p.acceptAll(p.sync())
	for range 5 {
		p.checkShare("01", p.share("next"), 2)
	}
}

func TestWhatTheOperatorSees(t *testing.T) {
	p := mineOn(t, listen(t), "-suggest-difficulty", "0.01")
	p.accept()
	p.answer(p.expect(subscribe), `[[],"01",4]`)
	p.answer(p.expect(authorize), "true")
	suggestion := p.expect(suggestDifficulty)
	if diff := cmp.Diff(texts{"0.01"}, suggestion.Params); diff != "" {
		t.Errorf("the suggested difficulty (-want +got):\n%s", diff)
	}
	p.tell("mining.set_difficulty", 16384)
	p.notify("a", true)
	p.notify("same block", true)
	p.tell("mining.notify", "b", zeros, "c1", "c2c2", nil, "20000004", "1b00ffff", "504e86b9", true)
	p.awaitLog("new block, after " + zeros)
	p.awaitLog("difficulty 16384: 7.037e+13 hashes a share, or one every ") // 2^46
	p.awaitLog("try -suggest-difficulty")
	p.awaitLog("stale; a share every ")
	p.awaitLog("; cpu ")
	if n := strings.Count(p.log.String(), "new block, after "+strings.Repeat("a0b0c0d0", 7)+"00010203"); n != 1 {
		t.Errorf("the first block was announced %d times", n)
	}
	if got := roughTime(0x1p46 / 48e6); got != "17 days" {
		t.Errorf("at 48 MH/s a share takes %s", got)
	}
}

func TestTheLogHasNoPasswordAndNoControls(t *testing.T) {
	for _, password := range []string{`s3cr3t/"<#@`, "q7"} {
		listener := listen(t)
		p := mineOn(t, listener, "-P", "-o", "stratum+tcp://wallet.rig:"+password+"@"+listener.Addr().String())
		p.accept()
		p.answer(p.expect(subscribe), `[[],"01",4]`)
		login := p.expect(authorize)
		p.tell("client.show_message", password)
		p.say("\x1b[2J\u009b\u202e\xff")
		p.say(`{"id":%v,"error":[24,%q]}`, login.ID, password)
		p.drain()
		p.awaitLog(`> {"id":2,"method":"mining.authorize","params":["wallet.rig","(password)"]}`)
		p.awaitLog(`< {"id":1,"result":[[],"01",4]}`)
		if _, err := p.listener.Accept(); err == nil {
			t.Fatal("it came back after a refusal")
		}
		text := fmt.Sprint(p.stop(), p.log)
		if strings.Contains(text, password[:2]) || strings.ContainsAny(text, "\x1b\u009b\u202e") {
			t.Errorf("the log is %q", text)
		}
	}
}
