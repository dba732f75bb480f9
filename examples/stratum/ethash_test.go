package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/stratum/internal/pool"
)

// Replies to a request, without its id.
const (
	yes         = `"result":true`
	no          = `"result":false`
	notFound    = `"error":{"code":-3,"message":"Method not found"}`
	unsupported = `"error":{"code":20,"message":"Unsupported request eth_submitLogin"}`
	notReady    = `"error":{"code":20,"message":"Not ready"}`
	badLogin    = `"result":null,"error":{"code":-1,"message":"Invalid login"}`
	niceHash    = `"result":[["mining.notify","5e55","EthereumStratum/1.0.0"],"0a5f"]`
	anyArray    = `"result":[[["mining.notify","1"]],"08000002",4]`
)

var fakeRig = rig{adjust: func(o *options) { fake(o, nil) }}

func seedOf(epoch uint64) string {
	seed, _ := ethash.Ethash.EpochSeed(30000 * epoch)
	return fmt.Sprintf("%x", seed)
}

// proxyWork is an ETHPROXY job, whose header hash begins with the mark.
func proxyWork(mark string, epoch uint64) string {
	return fmt.Sprintf(`["0x%s","0x%s","0x00ff%s"]`, headerHash(mark), seedOf(epoch), zeros[4:])
}

// reply reads a request of the given method, and answers it.
func (p *scriptedPool) reply(method, body string) call {
	p.Helper()
	c := p.expect(method)
	p.say(`{"id":%v,%s}`, c.ID, body)
	return c
}

// greeted takes a new connection, and answers its greeting.
func (p *scriptedPool) greeted(method, body string) call {
	p.Helper()
	p.accept()
	return p.reply(method, body)
}

func (p *scriptedPool) startProxy(mark string, epoch uint64) {
	p.Helper()
	p.greeted(submitLogin, yes)
	p.reply(getWork, `"result":`+proxyWork(mark, epoch))
}

// proxyShare accepts shares until one is for the job with the mark.
func (p *scriptedPool) proxyShare(mark string) {
	p.Helper()
	for p.reply(submitWork, yes).Params[1] != "0x"+headerHash(mark) {
		continue
	}
}

// mineNiceHash takes a new connection through to a share in EthereumStratum/1.0.0.
func (p *scriptedPool) mineNiceHash(subscription string) {
	p.Helper()
	p.greeted(subscribe, subscription)
	p.reply(authorize, yes)
	p.reply(subscribeExtranonce, yes)
	p.tell("mining.notify", "j", zeros, branch, true)
	p.share("j")
}

func (p *scriptedPool) expectExit(reason string) {
	p.Helper()
	if conn, err := p.listener.Accept(); err == nil {
		conn.Close()
		p.Fatal("the miner came back")
	}
	if err := p.stop(); !errors.Is(err, pool.ErrLogin) || !strings.Contains(err.Error(), reason) {
		p.Errorf("it ended with %v, want %s", err, reason)
	}
}

func TestTheDialectThatGaveWorkIsKeptUntilItKeepsFailing(t *testing.T) {
	p := fakeRig.mineOn(t, listen(t), "-a", "etchash", "-u", "0xabc.rig1")
	greeting := p.greeted(subscribe, notFound)
	if diff := cmp.Diff(texts{userAgent, "EthereumStratum/1.0.0"}, greeting.Params); diff != "" {
		t.Errorf("the greeting's params (-want +got):\n%s", diff)
	}
	p.startProxy("a1", 0)
	p.proxyShare("a1")
	p.hangUp()
	for range 3 {
		login := p.greeted(submitLogin, notFound)
		if diff := cmp.Diff(texts{"0xabc", "x"}, login.Params); diff != "" {
			t.Errorf("the login's params (-want +got):\n%s", diff)
		}
		if login.Worker != "rig1" {
			t.Errorf("it sent %s", p.lines.Text())
		}
	}
	p.mineNiceHash(niceHash)
}

func TestADialectIsNotKeptForTakingTheLogin(t *testing.T) {
	p := fakeRig.mineOn(t, listen(t), "-a", "ethash")
	p.accept()
	p.hangUp()
	p.greeted(submitLogin, yes)
	p.reply(getWork, `"error":{"code":20,"message":"Unsupported request eth_getWork"}`)
	p.hangUp()
	p.mineNiceHash(niceHash)
}

func TestADialectIsKeptOnlyForAJobThatFits(t *testing.T) {
	for _, c := range []struct {
		epochs []uint64
		next   string
	}{{[]uint64{1}, submitLogin}, {[]uint64{0, 1}, subscribe}} {
		p := rig{adjust: func(o *options) {
			fake(o, func(_ powhash.Device, height uint64) error { return map[uint64]error{30000: powhash.ErrMemory}[height] })
		}}.mineOn(t, listen(t), "-a", "ethash")
		p.greeted(subscribe, niceHash)
		p.reply(authorize, yes)
		p.reply(subscribeExtranonce, yes)
		for _, epoch := range c.epochs {
			p.tell("mining.notify", "j", seedOf(epoch), branch, true)
		}
		p.acceptAll(p.sync())
		p.awaitLog("cannot mine the job")
		p.hangUp()
		p.greeted(c.next, no)
	}
}

func TestADialectThatOnlyFlapsIsGivenUp(t *testing.T) {
	p := rig{adjust: func(o *options) {
		fake(o, nil)
		o.client.Times.Settle = time.Hour
	}}.mineOn(t, listen(t), "-a", "ethash")
	for range 3 {
		p.greeted(subscribe, niceHash)
		p.reply(authorize, yes)
		p.reply(subscribeExtranonce, yes)
		p.tell("mining.notify", "j", zeros, branch, true)
		p.expect(submit)
		p.hangUp()
	}
	p.startProxy("a1", 0)
	p.proxyShare("a1")
}

func TestADialectIsNotKeptForAnyArray(t *testing.T) {
	p := fakeRig.mineOn(t, listen(t), "-a", "ethash")
	p.greeted(subscribe, anyArray)
	p.reply(authorize, yes)
	p.tell("mining.notify", "j", branch, zeros, "00ff"+zeros[4:])
	p.startProxy("a1", 0)
	p.proxyShare("a1")

	// A pool that omits the dialect's name, but whose jobs are right, is mined.
	fakeRig.mineOn(t, listen(t), "-a", "ethash").mineNiceHash(anyArray)
}

func TestASilentPoolIsSoonTriedInTheOtherDialect(t *testing.T) {
	p := rig{adjust: func(o *options) { o.client.Times.Probe = 20 * time.Millisecond }}.mineOn(t, listen(t), "-a", "ethash")
	p.awaitLog("no sign of speaking EthereumStratum/1.0.0")
	p.awaitLog(", in ETHPROXY")
	p.awaitLog("no sign of speaking ETHPROXY")
}

// A step is one connection: its greeting, and the answers to that and to what follows. With no answer, the pool hangs up.
type step []string

func (p *scriptedPool) play(steps []step) {
	p.Helper()
	for _, s := range steps {
		p.accept()
		c := p.expect(s[0])
		for i, body := range s[1:] {
			if i > 0 {
				c = p.next()
			}
			p.say(`{"id":%v,%s}`, c.ID, body)
		}
		if len(s) == 1 {
			p.hangUp()
		}
	}
}

func TestAWrongDialectIsNoWrongUser(t *testing.T) {
	for name, steps := range map[string][]step{
		"not ready":             {{subscribe, notReady}, {submitLogin, unsupported}},
		"long not ready":        slices.Repeat([]step{{subscribe, notReady}, {submitLogin, unsupported}}, 3),
		"and gives no reason":   slices.Repeat([]step{{subscribe, notReady}, {submitLogin, no}}, 3),
		"dropped once":          {{subscribe}, {submitLogin, badLogin}},
		"knows neither for now": {{subscribe, notFound}, {submitLogin, notFound}},
		"too busy for logins":   {{subscribe, niceHash, `"error":"Server busy"`}, {submitLogin, unsupported}},
	} {
		t.Run(name, func(t *testing.T) {
			p := fakeRig.mineOn(t, listen(t), "-a", "ethash")
			p.play(steps)
			p.mineNiceHash(niceHash)
		})
	}

	t.Run("shown in between", func(t *testing.T) {
		p := fakeRig.mineOn(t, listen(t), "-a", "ethash")
		p.play([]step{{subscribe}, {submitLogin, no}, {subscribe, niceHash}})
		p.expect(authorize)
		p.hangUp()
		p.play([]step{{submitLogin, no}})
		p.mineNiceHash(niceHash)
	})
}

func TestAWrongUserEndsTheMinerHoweverTheOtherDialectIsTreated(t *testing.T) {
	twice := func(steps ...step) []step { return slices.Repeat(steps, 2) }
	refused := step{submitLogin, badLogin}
	for name, steps := range map[string][]step{
		"unknown":                {{subscribe, notFound}, refused},
		"dropped":                twice(step{subscribe}, refused),
		"refused":                twice(step{subscribe, no}, refused),
		"never ready":            twice(step{subscribe, notReady}, refused),
		"answered with true":     twice(step{subscribe, yes}, refused),
		"refused in both":        {{subscribe, anyArray, badLogin}, refused},
		"in EthereumStratum":     {{subscribe, niceHash, badLogin}},
		"after a drop":           {{subscribe}, {submitLogin, unsupported}, {subscribe, niceHash, badLogin}},
		"dropped, later unknown": {{subscribe}, {submitLogin, notFound}, {subscribe, notFound}, refused},
	} {
		t.Run(name, func(t *testing.T) {
			p := fakeRig.mineOn(t, listen(t), "-a", "ethash")
			p.play(steps)
			p.expectExit("Invalid login")
		})
	}

	t.Run("any login is taken", func(t *testing.T) {
		p := fakeRig.mineOn(t, listen(t), "-a", "ethash")
		p.play([]step{{subscribe}, {submitLogin, yes, unsupported}})
		p.hangUp()
		p.play([]step{{subscribe, niceHash, badLogin}})
		p.expectExit("Invalid login")
	})
}

func mineOnURL(t *testing.T, r rig, format string, args ...string) *scriptedPool {
	listener := listen(t)
	return r.mineOn(t, listener, append(args, "-o", strings.Replace(format, "HOST", listener.Addr().String(), 1))...)
}

func TestARefusalUnderAnotherIDAnswersTheHandshake(t *testing.T) {
	p := mineOnURL(t, fakeRig, "stratum1+tcp://0x12@HOST", "-a", "ethash")
	p.accept()
	p.expect(submitLogin)
	p.say(`{"id":999,"jsonrpc":"2.0","result":false,"error":"Invalid user"}`)
	p.expectExit("Invalid user")

	p = mineOn(t, listen(t))
	p.accept()
	p.expect(subscribe)
	p.say(`{"id":null,"error":[20,"Go away",null]}`)
	p.greeted(subscribe, `"result":[[],"01",4]`)
	p.expect(authorize)
	p.say(`{"error":"Invalid user"}`)
	p.expectExit("Invalid user")
}

func TestNoPartOfALoginIsLost(t *testing.T) {
	for _, c := range []struct{ url, flags, account, worker string }{
		{"stratum1+tcp://HOST", "-a ethash -u 0xabc/rig/jo.doe@example.org", "0xabc/rig/jo.doe@example.org", ""},
		{"stratum1+tcp://0xabc@HOST/rig7", "-a ethash", "0xabc/rig7", ""},
		{"stratum1+tcp://0xabc.rig@HOST/#xnsub", "-a ethash", "0xabc", "rig"},
		{"stratum1+tcp://account%2e1234@HOST", "-a ethash", "account.1234", ""},
		{"HOST", "-a progpowz -u ZxAddress.rig", "ZxAddress.rig", ""},
	} {
		p := mineOnURL(t, fakeRig, c.url, words(c.flags)...)
		p.accept()
		if login := p.expect(submitLogin); login.Params[0] != c.account || login.Worker != c.worker {
			t.Errorf("%s %s: it sent %s", c.url, c.flags, p.lines.Text())
		}
	}
}

func TestETHPROXYTakesJobsByNotify(t *testing.T) {
	p := mineOnURL(t, fakeRig, "stratum1+tcp://me@HOST", "-a", "ethash")
	p.greeted(submitLogin, yes)
	p.expect(getWork)
	p.tell("mining.notify", "j", "0x"+headerHash("b2"), "0x"+zeros, "0x00ff"+zeros[4:])
	p.proxyShare("b2")
}

func TestETHPROXYAsksForWorkThatIsNotPushed(t *testing.T) {
	polling := rig{adjust: func(o *options) {
		fake(o, nil)
		o.client.Times.Poll = 20 * time.Millisecond
	}}
	t.Run("with shares refused", func(t *testing.T) {
		p := mineOnURL(t, polling, "stratum1+tcp://me@HOST", "-a", "ethash")
		p.startProxy("a1", 0)
		refused := false
		for c := p.next(); c.Method == getWork || c.Params[1] != "0x"+headerHash("b2"); c = p.next() {
			if c.Method == submitWork {
				p.say(`{"id":%v,"error":{"code":-1,"message":"Work not found"}}`, c.ID)
				refused = true
			} else if refused {
				p.answer(c, proxyWork("b2", 0))
			}
		}
		p.awaitLog(`a share was stale: "Work not found"`)
	})

	// Polls that get no answer must not pile up, and hold back the shares.
	t.Run("with none refused", func(t *testing.T) {
		p := mineOnURL(t, polling, "stratum1+tcp://me@HOST", "-a", "ethash")
		p.startProxy("a1", 0)
		for polls, shared := 0, false; !shared; {
			if c := p.next(); c.Method == getWork {
				polls++
			} else {
				p.answer(c, "true")
				shared = polls > maxUnanswered
			}
		}
	})
}

func TestTheOtherVariantIsNamedWhenEveryShareIsRefused(t *testing.T) {
	for _, c := range []struct {
		algorithm string
		epoch     uint64
		first     string
		advice    string
	}{
		{"ethash", 860, no, "try -a etchash"},
		{"etchash", 860, no, "try -a ethash"},
		{"ethash", 860, yes, ""},
		{"ethash", 388, no, ""},
	} {
		p := mineOnURL(t, fakeRig, "stratum1+tcp://me@HOST", "-a", c.algorithm)
		p.startProxy("a1", c.epoch)
		p.reply(submitWork, c.first)
		for range 4 {
			p.reply(submitWork, no)
		}
		p.sync()
		if log := p.log.String(); !strings.Contains(log, c.advice) || strings.Contains(log, "refused every share") != (c.advice != "") {
			t.Errorf("%+v", c)
		}
	}
}
