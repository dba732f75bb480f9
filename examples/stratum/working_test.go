package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/powhash/powhash"
)

// These tests follow the rule for a working pool from end to end. Package pool tests its arithmetic.

const internalError = `"error":[20,"Internal error",null]`

// refuseAll refuses shares until the miner hangs up, and returns how many came.
func (p *scriptedPool) refuseAll(body string) (n int) {
	p.Helper()
	id := regexp.MustCompile(`"id":\d+`)
	for deadline := time.Now().Add(time.Minute); p.conn.SetReadDeadline(deadline) == nil && p.lines.Scan(); n++ {
		p.say(`{%s,%s}`, id.Find(p.lines.Bytes()), body)
	}
	var timeout interface{ Timeout() bool }
	if errors.As(p.lines.Err(), &timeout) && timeout.Timeout() {
		p.Fatalf("the miner is still there after %d refusals", n)
	}
	return n
}

func TestAJobThatDoesNotFitLeavesTheRigToTheBackup(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds an epoch")
	}
	main, backup := mineOnTwo(t, "stratum1+tcp://", "-a", "ethash", "-max-memory", "40M")
	main.startProxy("a1", 400)
	backup.startProxy("b2", 0)
	backup.proxyShare("b2")
	main.awaitLog("cannot mine the job from " + main.listener.Addr().String() + ": powhash: not enough memory")
}

func TestAnUnfitEpochDoesNotInterruptTheBackupAgain(t *testing.T) {
	// One card is too small for epoch 400, and the other is broken.
	main, backup := rig{adjust: func(o *options) {
		fake(o, func(d powhash.Device, height uint64) error {
			if d == card(1) {
				return powhash.ErrUnavailable
			}
			if height >= 400*30000 {
				return powhash.ErrMemory
			}
			return nil
		}, card(0), card(1))
	}}.mineOnTwo(t, "stratum1+tcp://", "-a", "ethash")
	main.startProxy("a1", 400)
	backup.startProxy("b2", 0)
	backup.proxyShare("b2")
	for _, mark := range []string{"a2", "a3", "a4"} {
		main.say(`{"id":0,"result":%s}`, proxyWork(mark, 400))
	}
	main.sync()
	backup.proxyShare("b2")
	if n := strings.Count(main.log.String(), "mining for"); n != 2 {
		t.Errorf("the rig changed pools %d times", n)
	}

	main.say(`{"id":0,"result":%s}`, proxyWork("a5", 1))
	backup.drain()
	main.proxyShare("a5")
}

func TestOneDeviceThatFitsKeepsThePool(t *testing.T) {
	p := mineOnURL(t, rig{adjust: func(o *options) {
		fake(o, func(d powhash.Device, _ uint64) error {
			return map[powhash.Device]error{card(0): powhash.ErrMemory}[d]
		}, card(0), card(1))
	}}, "stratum1+tcp://me@HOST", "-a", "ethash")
	p.startProxy("a1", 400)
	p.awaitLog("fake:0, card skips this job")
	for range 3 * maxUnanswered {
		p.proxyShare("a1")
	}
	if strings.Contains(p.log.String(), "cannot mine") {
		t.Error("the job was declined")
	}
}

func TestALongRunOfRefusalsEndsTheConnection(t *testing.T) {
	impatient := rig{adjust: func(o *options) { o.client.Times.LongRun = 20 * time.Millisecond }}
	t.Run("with a backup", func(t *testing.T) {
		main, backup := impatient.mineOnTwo(t, "")
		main.start("01", oneZero)
		for range 3 {
			main.share("j")
		}
		main.refuseAll(internalError)
		backup.start("02", oneZero)
		backup.checkShare("02", backup.share("j"), 1)

		// Jobs alone no longer dismiss the backup. An accepted share does.
		main.start("03", oneZero)
		main.log.clear()
		accepting := make(chan struct{})
		go func() {
			defer close(accepting)
			backup.refuseAll(yes)
		}()
		held := main.expect(submit)
		select {
		case <-accepting:
			t.Error("the backup was dismissed")
		case <-time.After(5 * testTimes.Settle):
		}
		main.answer(held, "true")
		<-accepting
	})

	for name, body := range map[string]string{"rejected": internalError, "stale": `"error":[21,"Job not found",null]`} {
		t.Run("alone, "+name, func(t *testing.T) {
			p := impatient.mineOn(t, listen(t))
			p.start("01", oneZero)
			p.refuseAll(body)
			p.awaitLog("the pool has accepted none of the last")
			p.start("02", oneZero)
			p.checkShare("02", p.share("j"), 1)
		})
	}
}

func TestARetrialForgivesTwoRefusals(t *testing.T) {
	p := rig{adjust: func(o *options) { o.client.Times.LongRun = 0 }}.mineOn(t, listen(t))
	p.start("01", oneZero)
	p.refuseAll(internalError)
	p.start("02", oneZero)
	p.reply(submit, internalError)
	p.reply(submit, internalError)
	p.share("j")
	p.awaitLog("H/s, 1 accepted")
}

func TestAFewStaleSharesDoNotEndTheConnection(t *testing.T) {
	for longRun, stale := range map[time.Duration]int{0: 9, time.Hour: 100} {
		p := rig{adjust: func(o *options) { o.client.Times.LongRun = longRun }}.mineOn(t, listen(t))
		p.start("01", oneZero)
		for range 3 {
			for range stale {
				p.reply(submit, `"error":[21,"Job not found",null]`)
			}
			p.share("j")
		}
		p.awaitLog(fmt.Sprintf("3 accepted, 0 rejected, %d stale", 3*stale))
	}
}

func TestRefusedEasyBlocksAreNoRun(t *testing.T) {
	p := rig{adjust: func(o *options) { o.client.Times.LongRun = 0 }}.mineOn(t, listen(t))
	p.greet(`[[],"01",4]`)
	p.tell("mining.set_difficulty", 1e6)
	p.tell("mining.notify", "j", prevhash, "c1", "c2c2", []string{branch}, "20000004", "207fffff", "504e86b9", true)
	for _, c := range p.hold() {
		p.answer(c, "false")
	}
	if more := p.sync(); len(more) > 0 {
		t.Errorf("it sent %d more", len(more))
	}
}

func TestAFlappingPoolGetsBackOffAndCostsTheBackupNothing(t *testing.T) {
	main, backup := rig{adjust: func(o *options) { o.client.Times.Settle = time.Hour }}.mineOnTwo(t, "")
	for i := range 6 {
		main.log.clear()
		main.start("01", 1e6)
		main.awaitLog("mining for " + main.listener.Addr().String())
		main.hangUp()
		if i == 0 {
			backup.start("02", twoZeros)
		}
		// The backup's first connection is its only one. Its shares are answered, or a worker would wait.
		backup.acceptAll(backup.sync())
		backup.checkShare("02", backup.share("j"), 2)
	}
	main.awaitMatch(`again in [34]00ms`) // the wait has doubled from 10 ms to 320
}

func TestAPoolThatHasWorkedMayRefuseTheLogin(t *testing.T) {
	p := mineOn(t, listen(t))
	p.start("01", oneZero)
	p.share("j")
	p.hangUp()
	p.play([]step{{subscribe, `"result":[[],"01",4]`, badLogin}})
	p.start("02", oneZero)
	p.checkShare("02", p.share("j"), 1)
}
