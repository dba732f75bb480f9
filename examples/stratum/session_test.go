package main

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/powhash/powhash/examples/stratum/internal/pool"
)

// Difficulties at which a sha256d share begins with one and two zero bytes.
const oneZero, twoZeros = 0x1p-24, 0x1p-16

func TestMessagesInAnyOrder(t *testing.T) {
	p := mineOn(t, listen(t), "-p", "secret")
	p.accept()
	extranonce1 := strings.Repeat("AB", 28)
	subscription := p.expect(subscribe)
	p.notify("early", true)
	p.say("\r\n"+`{"id":"%v","result":[[],"%s",3],"error":null}`+"\r", subscription.ID, extranonce1)
	login := p.expect(authorize)
	p.answer(login, "true")
	if login.Params[0] != "me" || login.Params[1] != "secret" {
		t.Errorf("it logged in with %q", login.Params)
	}
	p.expect(subscribeExtranonce) // which gets no answer
	p.tell("mining.set_difficulty", fmt.Sprint(twoZeros))
	share := p.share("early")
	p.checkShare(extranonce1, share, 2)
	if len(share) != 5 || share[0] != "me" || len(share[2]) != 6 {
		t.Errorf("it submitted %q", share)
	}

	p.tell("mining.set_extranonce", "77", 8)
	p.checkShare(extranonce1, p.share("early"), 2)
	p.notify("later", false)
	share = p.share("later")
	p.checkShare("77", share, 2)
	if len(share[2]) != 16 {
		t.Errorf("it submitted %q", share)
	}

	// That request is not made again, since it may have caused the hang-up.
	p.hangUp()
	p.accept()
	p.answer(p.expect(subscribe), `[null,"",0]`)
	p.answer(p.expect(authorize), "true")
	p.tell("mining.set_difficulty", twoZeros)
	p.notify("no extranonce", true)
	p.checkShare("", p.share("no extranonce"), 2)
	p.hangUp()
	if err := p.stop(); err != nil {
		t.Errorf("when interrupted: %v", err)
	}
}

func TestNewExtranonceWaitsForTheNextJob(t *testing.T) {
	p := mineOn(t, listen(t))
	p.accept()
	p.answer(p.expect(subscribe), `[[],"01",4]`)
	login := p.expect(authorize)
	p.notify("before", true)
	p.tell("mining.set_extranonce", "77", 4)
	p.answer(login, "true")
	p.expect(subscribeExtranonce)
	p.tell("mining.set_difficulty", twoZeros)
	p.checkShare("01", p.share("before"), 2)
	p.notify("after", true)
	p.checkShare("77", p.share("after"), 2)
}

func TestBusyPoolIsNotFlooded(t *testing.T) {
	// A long user makes these shares longer than KawPow's are with a usual one.
	p := mineOn(t, listen(t), "-u", strings.Repeat("u", 300))
	p.greet(`[[],"01",4]`)
	p.tell("mining.set_difficulty", oneZero)
	p.notify("j", true)
	first, unread := p.expect(submit), len(p.lines.Bytes())+1
	for range maxUnanswered - 1 {
		p.expect(submit)
		unread += len(p.lines.Bytes()) + 1
	}
	if unread > 10<<10 {
		t.Errorf("it sent %d bytes without an answer", unread)
	}
	p.say(`{"id":"v","method":"client.get_version"}`)
	if c := p.next(); c.ID != "v" {
		t.Errorf("it went on with %s", c.Method)
	}
	p.answer(first, "true")
	p.checkShare("01", p.share("j"), 1)
}

func TestRepliesAreCounted(t *testing.T) {
	p := mineOn(t, listen(t), "-m", "65536")
	p.greet(`[[],"01",4]`)
	p.tell("mining.set_difficulty", 1)
	p.notify("j", true)
	for _, reply := range []string{
		`"result":true`, `"result":true,"error":null`, `"result":{"status":"OK"},"error":false`,
		`"result":false`, `"result":null,"error":[23,"Low difficulty",null]`, `"result":true,"error":"no\u001b[2J"`, `"error":{"code":210}`,
		`"result":null,"error":[21,"gone"]`, `"error":{"code":21}`, `"result":false,"error":"Stale share"`,
	} {
		c := p.expect(submit)
		p.checkShare("01", c.Params, 2)
		p.say(`{"id":%v,%s}`, c.ID, reply)
	}
	p.awaitLog("H/s, 3 accepted, 4 rejected, 3 stale")
	p.awaitLog(`rejected: "no\x1b[2J"`)
}

func TestBadMessagesAreLoggedAndSurvived(t *testing.T) {
	p := mineOn(t, listen(t))
	p.greet(`[[],"01",4]`)
	for line, says := range map[string]string{
		"\x1b[2J":                        `malformed message: "\x1b[2J"`,
		`{"method":7}`:                   `malformed message: "{\"method\":7}"`,
		strings.Repeat("x", 3<<20):       "more than 1048576 bytes",
		`{"id":999,"result":true}`:       "a reply to no request",
		`{"method":"mining.dance\n"}`:    `unknown method "mining.dance\n"`,
		`{"method":"mining.notify"}`:     "are not an array",
		`{"method":"mining.set_target"}`: "the target is zero",
		`{"method":"client.show_message","params":["hi\u0007"]}`:       `the pool says "hi\a"`,
		`{"method":"mining.set_difficulty","params":[-1]}`:             "difficulty -1 is not",
		`{"method":"mining.set_difficulty","params":[{}]}`:             `"{}" is not a number`,
		`{"method":"mining.set_extranonce","params":["00",999999999]}`: "not 0 to 64",
		`{"method":"client.reconnect","params":["pool.invalid",1]}`:    `"pool.invalid" is not the host`,
		`{"method":"client.reconnect","params":["","1/x"]}`:            `"1/x" is not a port`,
	} {
		p.say("%s", line)
		p.awaitLog(says)
	}
	p.tell("mining.set_difficulty", twoZeros)
	p.notify("j", true)
	p.checkShare("01", p.share("j"), 2)
}

func TestReconnectToAnotherPort(t *testing.T) {
	home, other := listen(t), listen(t)
	p := mineOn(t, home)
	p.greet(`[[],"01",4]`)
	host, port, _ := net.SplitHostPort(other.Addr().String())
	p.tell("client.reconnect", host, port, 0)
	p.listener = other
	p.greet(`[[],"02",4]`)

	p.hangUp()
	p.listener = home
	p.greet(`[[],"03",4]`)
}

func TestBackOffGrows(t *testing.T) {
	p := mineOn(t, listen(t))
	for range 7 {
		p.accept()
		p.answer(p.expect(subscribe), `[[],"01"]`)
	}
	p.awaitLog("does not suit sha256d")
	if log := p.log.String(); !strings.Contains(log, "again in 0s") || !strings.Contains(log, "again in 300ms") && !strings.Contains(log, "again in 400ms") {
		t.Error("the wait did not double from 10 ms to 320")
	}
}

func TestWrongUserEndsTheMiner(t *testing.T) {
	p := mineOn(t, listen(t))
	p.accept()
	p.answer(p.expect(subscribe), `[[],"01",4]`)
	p.answer(p.expect(authorize), "false")
	if _, err := p.listener.Accept(); err == nil || !errors.Is(p.stop(), pool.ErrLogin) {
		t.Errorf("it ended with %v", p.stop())
	}
}
