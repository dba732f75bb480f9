package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/powhash/powhash/examples/stratum/internal/pool"
)

// checkNoneMissing hashes every nonce of each extranonce2, up to the last share, and
// requires that the miner submitted exactly the nonces that meet the target.
func (p *scriptedPool) checkNoneMissing(user, extranonce1 string, shares []call) {
	p.Helper()
	next := map[string]uint32{}
	for _, c := range shares {
		header := headerOf(extranonce1, c.Params)
		nonce := next[c.Params[2]]
		for ; ; nonce++ {
			binary.LittleEndian.PutUint32(header[76:], nonce)
			if digest := twice(header); digest[31] == 0 && (digest[30] != 0xff || digest[29] != 0xff) { // below 00ffff00...
				break
			}
		}
		if c.Params[0] != user || c.Params[4] != fmt.Sprintf("%08x", nonce) {
			p.Fatalf("got %q, want %s's nonce %08x", c.Params, user, nonce)
		}
		next[c.Params[2]] = nonce + 1
	}
}

// awaitHeldShare returns once the worker, with a share that it may not send yet, has stopped hashing.
func (p *scriptedPool) awaitHeldShare() {
	p.Helper()
	p.log.clear()
	p.awaitMatch(`(.* 0\.000 H/s, .*\n){3}$`)
}

func TestMainPoolDiesAndComesBack(t *testing.T) {
	main, backup := mineOnTwo(t, "")
	main.start("01", oneZero)
	shares := main.hold()
	main.awaitHeldShare()
	main.notify("not clean", false) // This job must not make the miner drop the held share.
	main.sync()
	main.acceptAll(shares)
	shares = append(shares, main.hold()...)
	if job := shares[maxUnanswered].Params[1]; job != "j" {
		t.Errorf("the share that was held is lost: the next is for %q", job)
	}
	main.checkNoneMissing("me", "01", shares)
	main.awaitHeldShare()
	main.hangUp()
	const lostWithTheConnection = maxUnanswered + 1

	backup.start("02", oneZero)
	shares = backup.hold()
	main.awaitHeldShare()
	main.start("03", oneZero)
	main.sync()
	backup.acceptAll(shares)
	last := backup.drain()
	if len(last) == 0 {
		t.Error("the backup never got the share that was held")
	}
	backup.checkNoneMissing("spare", "02", append(shares, last...))

	main.checkNoneMissing("me", "03", main.hold())
	accepted := 2*maxUnanswered + len(last)
	main.awaitLog(fmt.Sprintf("%d accepted, 0 rejected, %d stale", accepted, lostWithTheConnection))
}

func TestTheFirstPoolWithWorkWins(t *testing.T) {
	listeners := []net.Listener{listen(t), listen(t), listen(t)}
	first := mineOn(t, listeners[0], "-u", "me", "-o", listeners[0].Addr().String(), "-o", listeners[1].Addr().String(), "-o", listeners[2].Addr().String())
	second, third := &scriptedPool{T: t, listener: listeners[1]}, &scriptedPool{T: t, listener: listeners[2]}
	defer second.hangUp()
	defer third.hangUp()

	first.greet(`[[],"01",4]`)
	first.tell("mining.notify", "cannot be mined")
	second.accept()
	second.answer(second.expect(subscribe), `[[],"02",4]`)
	second.answer(second.expect(authorize), "false")
	third.start("03", oneZero)
	third.checkShare("03", third.share("j"), 1)

	second.start("02", oneZero)
	third.drain()
	second.checkShare("02", second.share("j"), 1)

	first.tell("mining.set_difficulty", oneZero)
	first.notify("j", true)
	second.drain()
	first.checkShare("01", first.share("j"), 1)
}

func TestAMainPoolThatHangsHasOnlyAHeadStart(t *testing.T) {
	_, backup := rig{adjust: func(o *options) { o.client.Times.HeadStart = 20 * time.Millisecond }}.mineOnTwo(t, "")
	backup.start("02", oneZero)
	backup.checkShare("02", backup.share("j"), 1)
}

func TestTheMinerEndsWhenEveryPoolRefuses(t *testing.T) {
	main, backup := mineOnTwo(t, "")
	for _, p := range []*scriptedPool{main, backup} {
		p.accept()
		p.answer(p.expect(subscribe), `[[],"01",4]`)
		p.answer(p.expect(authorize), "false")
	}
	for conn, err := main.listener.Accept(); err == nil; conn, err = main.listener.Accept() {
		conn.Close()
	}
	if err := main.stop(); !errors.Is(err, pool.ErrLogin) {
		t.Errorf("it ended with %v", err)
	}
}
