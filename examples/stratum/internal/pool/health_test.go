package pool

import (
	"context"
	"errors"
	"io"
	"log"
	"testing"
	"time"

	"github.com/powhash/powhash/examples/stratum/internal/dialect"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
	"github.com/powhash/powhash/sha256d"
)

// at returns a time on the tests' own clock.
func at(seconds float64) time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(seconds * float64(time.Second)))
}

func TestTheRule(t *testing.T) {
	const hour = 3600
	for _, c := range []struct {
		name         string
		refusals     int
		apart, asked float64
		working      bool
	}{
		{"just connected", 0, 0, 9, false},
		{"settled", 0, 0, 10, true},
		{"no share for a day", 0, 0, 24 * hour, true},
		{"a fast rig at a new block", 500, 0.002, 60, true},
		{"an unlucky slow rig", 9, hour, 10 * hour, true},
		{"a fast rig refused", 500, 0.025, 60, false},
		{"a slow rig refused", 10, hour, 10 * hour, false},
	} {
		h := health{times: UsualTimes}
		h.gainWork(at(0))
		for i := range c.refusals {
			h.noteUnpaid(at(float64(i)*c.apart), at(float64(i)*c.apart))
		}
		if h.isWorking(at(c.asked)) != c.working {
			t.Errorf("%s: want working to be %v", c.name, c.working)
		}
		if h.noteAccepted(); !h.isWorking(at(c.asked + 10)) {
			t.Errorf("%s: an accepted share did not end the run", c.name)
		}
		if h.loseWork(at(c.asked)); h.isWorking(at(c.asked + 10)) {
			t.Errorf("%s: it works without a job", c.name)
		}
	}
}

func TestOnlyWorkingResetsTheBackOff(t *testing.T) {
	h := health{times: UsualTimes, backOff: UsualTimes.FirstBackOff}
	connections, now := 0, 0.0
	for ; now < 20; connections++ {
		h.gainWork(at(now))
		h.review(at(now + 0.1))
		h.loseWork(at(now + 0.1))
		now += 0.1 + h.nextWait().Seconds()
	}
	if connections > 7 {
		t.Errorf("%d connections in 20 s", connections)
	}
	h.gainWork(at(now))
	if h.review(at(now + 9)); !h.needsBackup(at(now + 9)) {
		t.Error("the backup was dismissed too soon")
	}
	if h.review(at(now + 11)); h.needsBackup(at(now+11)) || h.nextWait() > 1250*time.Millisecond {
		t.Error("a pool that has settled is not forgiven")
	}
}

func TestAPoolThatPaysNothingComesLast(t *testing.T) {
	address := Address{Dialects: dialect.For(sha256d.Bitcoin, dialect.User{Name: "me"})}
	f := newFailover(context.Background(), Config{Pools: []Address{address, address}, Times: UsualTimes, Log: log.New(io.Discard, "", 0)})
	defer f.end(nil)
	main, backup := f.pools[0], f.pools[1]

	// Each connection ends at a share that gets no answer, and a slow rig finds one an hour.
	for hour := range 10 {
		s := f.newSession(f.ctx, main)
		s.unanswered["9"] = sent{rpc.Submit, at(float64(3600 * hour)), new(share)}
		main.offer, backup.offer = new(offer), new(offer)
		if f.bestOffer(at(float64(3600*hour))) != main.offer {
			t.Fatalf("it was demoted after %d shares", hour)
		}
		f.noteEnd(s, errors.New("the pool hung up"), at(float64(3600*hour)))
	}
	if f.bestOffer(at(17*3600)) != backup.offer || f.bestOffer(at(18*3600)) != main.offer {
		t.Error("a run of 9 hours did not demote the pool for 9 hours")
	}
	backup.offer = nil
	if f.bestOffer(at(17*3600)) != main.offer {
		t.Error("the rig idles while a demoted pool has work")
	}
}

func TestKindsOfRefusal(t *testing.T) {
	for text, want := range map[string]excuse{
		"Method not found": unknownMethod, "Unsupported request eth_submitLogin": unknownMethod, "Not supported.": unknownMethod,
		"the method mining.subscribe does not exist/is not available": unknownMethod,
		"Not ready": notReady, "Server busy, try again later": notReady,
		"Invalid login": noExcuse, "Unknown user": noExcuse, "Unsupported address": noExcuse, "Worker not found": noExcuse,
	} {
		if got := excuseIn(rpc.Reason{Text: text}); got != want {
			t.Errorf("%q is excuse %d, want %d", text, got, want)
		}
	}
	if !tooLate.has(rpc.Reason{Text: "Work not found"}) || tooLate.has(rpc.Reason{Text: "Worker not found"}) {
		t.Error("work and a worker are confused")
	}
}
