package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/progpow"
)

// An Etchash job in the epoch that starts at height 25,800,000, and a share of it.
const (
	etcHash  = "d4aef98ccb25369d88476382ae976486cd11c181aaea58862a853695d91676d2"
	etcSeed  = "364b2e765eed376d740e1d14742e0803b9985cf5f6f56ac535d483b850275342"
	etcMix   = "d606263296eb14cbc4442b01ebc0f5aa15ea7f250b6f6cd6b342b8ee7dae5f9e"
	etcNonce = 0x0a5f3c91d2e40756
)

func TestEthashDialects(t *testing.T) {
	proxyJob := `["0x` + etcHash + `","0X` + strings.ToUpper(etcSeed) + `","0x10` + strings.Repeat("0", 60) + `"`
	proxyShare := texts{"0x0a5f3c91d2e40756", "0x" + etcHash, "0x" + etcMix}
	proxy, niceHash := newETHProxy(ethash.Etchash, "me.rig"), ethereumStratum{algorithm: ethash.Etchash, user: "me.rig"}
	for _, c := range []struct {
		dialect    dialect
		extranonce values
		job        string
		height     uint64
		target     powhash.Target
		share      texts
	}{
		{proxy, nil, proxyJob + `]`, 25_800_000, powhash.Target{1: 0x10}, proxyShare},
		{proxy, nil, proxyJob + `,"0x18a2270"]`, 25_830_000, powhash.Target{1: 0x10}, proxyShare},
		{proxy, nil, proxyJob + `,25859999]`, 25_859_999, powhash.Target{1: 0x10}, proxyShare},
		{niceHash, values{value(`"0a5f"`)}, `["1f","` + etcSeed + `","` + etcHash + `",true]`, 25_800_000, powhash.Target{}, texts{"me.rig", "1f", "3c91d2e40756"}},
		{niceHash, values{value(`"0a5"`)}, `[7,"` + etcSeed + `","` + etcHash + `"]`, 25_800_000, powhash.Target{}, texts{"me.rig", "7", "f3c91d2e40756"}},
	} {
		n := readJob(t, c.dialect, c.extranonce, c.job)
		piece, submission := n.piece(0)
		share := paramsOf(t, submission(powhash.Solution{Nonce: etcNonce, Result: powhash.Result{Mix: [32]byte(fromHex(etcMix))}}))
		if !slices.Equal(piece.Header[:32], fromHex(etcHash)) || piece.Height != c.height || n.target != c.target || !slices.Equal(share, c.share) {
			t.Errorf("%s gives %x at %d, the target %v and the share %q", c.job, piece.Header, piece.Height, n.target, share)
		}
	}

	for _, c := range []struct {
		dialect   dialect
		job, says string
	}{
		{newETHProxy(ethash.Ethash, "me"), proxyJob + `,"0x18a2270"]`, "not that of ethash at height 25830000"},
		{newETHProxy(progpow.ProgPoWZ, "me"), proxyJob + `]`, "not a height"},
		{proxy, `[]`, "no work"},
		{proxy, `["0x12"]`, `header hash "0x12" has 2 hex digits, not 64`},
		{niceHash, `["1f","` + etcHash + `","` + etcSeed + `",true]`, "that of no epoch"},
	} {
		if _, err := c.dialect.readJob(value(c.job)); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s gives %v, want %s", c.job, err, c.says)
		}
	}
}

func TestTheEthashDialectIsFoundAndKept(t *testing.T) {
	const unknown = `{"id":%v,"error":{"code":-3,"message":"Method not found"}}`
	p := mineOn(t, listen(t), "-a", "etchash", "-u", "0xabc.rig1")
	p.accept()
	greeting := p.expect(subscribe)
	if !slices.Equal(greeting.Params, texts{userAgent, "EthereumStratum/1.0.0"}) {
		t.Errorf("it sent %s", p.lines.Text())
	}
	p.say(unknown, greeting.ID)
	for range 2 {
		p.accept()
		login := p.expect(submitLogin)
		if !slices.Equal(login.Params, texts{"0xabc", "x"}) || login.Worker != "rig1" {
			t.Errorf("it sent %s", p.lines.Text())
		}
		p.answer(login, "true")
		p.expect(getWork)
		p.hangUp()
	}

	// A pool that only dropped the first connection has refused no user.
	p = mineOn(t, listen(t), "-a", "etchash")
	p.accept()
	p.hangUp()
	p.accept()
	p.say(unknown, p.expect(submitLogin).ID)
	p.accept()
	p.say(unknown, p.expect(subscribe).ID)
	p.accept()
	p.answer(p.expect(submitLogin), "false")
	if _, err := p.listener.Accept(); err == nil || !errors.Is(p.stop(), errRefused) {
		t.Errorf("it ended with %v", p.stop())
	}
}
