package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/sha256d"
)

func TestOneBadCardDoesNotStopTheRig(t *testing.T) {
	bad := powhash.Config{Device: drivertest.CardNamed("rtx3070").Idle()} // it fails its self-test
	var logged strings.Builder
	logger := log.New(&logged, "", 0)
	m, err := startMiner(context.Background(), options{algorithm: sha256d.Bitcoin, configs: []powhash.Config{bad, {Threads: 1}}}, logger)
	if err != nil {
		t.Fatal(err)
	}
	m.close()
	if len(m.workers) != 1 || !strings.Contains(logged.String(), "not mining on "+cli.DeviceName(bad.Device)) {
		t.Errorf("%d Hashers, and the log:\n%s", len(m.workers), &logged)
	}

	if _, err := startMiner(context.Background(), options{algorithm: sha256d.Bitcoin, configs: []powhash.Config{bad}}, logger); !errors.Is(err, powhash.ErrUnavailable) {
		t.Errorf("with nothing else to mine on: %v", err)
	}
}

func TestTheMinerEndsWhenEveryDeviceHasFailed(t *testing.T) {
	p := rig{adjust: func(o *options) {
		fake(o, func(powhash.Device, uint64) error { return powhash.ErrUnavailable }, card(0), card(1))
	}}.mineOn(t, listen(t))
	p.start("01", oneZero)
	p.drain()
	if _, err := p.listener.Accept(); err == nil || !strings.Contains(fmt.Sprint(p.stop()), "nothing left to mine on") {
		t.Errorf("it ended with %v", p.stop())
	}
}

func TestEpochsThatFitOnlyOneAtATimeAreAllMined(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds epochs")
	}
	p := mineOnURL(t, rig{}, "stratum1+tcp://me@HOST", "-a", "ethash", "-max-memory", "24M")
	p.startProxy("a0", 1)
	p.say(`{"id":0,"result":%s}`, proxyWork("a1", 0))
	p.proxyShare("a1")
	p.say(`{"id":0,"result":%s}`, proxyWork("a2", 1))
	p.proxyShare("a2")
	if strings.Contains(p.log.String(), "skips this job") {
		t.Error("a job was skipped")
	}
}

func TestAPoolThatGoesToAnotherEpochAndBackCostsNoSecondBuild(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds epochs")
	}
	p := mineOnURL(t, rig{}, "stratum1+tcp://me@HOST", "-a", "ethash", "-status", "1h")
	p.startProxy("a0", 0)
	p.proxyShare("a0")
	for i := range uint64(5) {
		mark := fmt.Sprint("b", i)
		p.say(`{"id":0,"result":%s}`, proxyWork(mark, 1-i%2))
		p.proxyShare(mark)
	}
	if builds := strings.Count(p.log.String(), ": 100%"); builds != 2 {
		t.Errorf("two epochs took %d builds", builds)
	}
}

func TestTheNextEpochIsBuiltAheadThoughJobsOutpaceBuilds(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds epochs")
	}
	p := mineOn(t, listen(t), "-a", "kawpow", "-status", "1h")
	p.greet(`[null,"01"]`)
	deadline := time.Now().Add(2 * time.Minute)
	for !strings.Contains(p.log.String(), "building the cache of epoch 1: 100%") {
		if time.Now().After(deadline) {
			t.Fatal("the next epoch was never built")
		}
		p.tell("mining.notify", "j", branch, zeros, "ff", true, 7495, "01010000")
		time.Sleep(10 * time.Millisecond)
	}
}

func TestABackgroundFailureIsLoggedWhenItChanges(t *testing.T) {
	var logged strings.Builder
	o := options{algorithm: fakeAlgorithm{Algorithm: sha256d.Bitcoin}, configs: []powhash.Config{{}}}
	m, err := startMiner(context.Background(), o, log.New(&logged, "", 0))
	if err != nil {
		t.Fatal(err)
	}
	logged.Reset()
	m.showBackgroundErrs()
	failure := &m.workers[0].hasher.(*fakeHasher).backgroundErr
	for _, text := range []string{"disk full", "disk full", "no memory"} {
		failure.Store(errors.New(text))
		m.showBackgroundErrs()
	}
	failure.Store(errors.New("at the exit"))
	m.close()
	const prefix = "cpu: work in the background failed: "
	if want := prefix + "disk full\n" + prefix + "no memory\n" + prefix + "at the exit\n"; logged.String() != want {
		t.Errorf("the log is:\n%s", &logged)
	}
}

func TestACacheThatCannotBeWrittenIsLoggedAndMiningGoesOn(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds an epoch")
	}
	dir := filepath.Join(t.TempDir(), "cache")
	p := mineOnURL(t, rig{}, "stratum1+tcp://me@HOST", "-a", "ethash", "-cache", dir)
	p.greeted(submitLogin, yes)
	// The Hasher is open by now. A file in the folder's place stops even root.
	if err := errors.Join(os.RemoveAll(dir), os.WriteFile(dir, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	p.reply(getWork, `"result":`+proxyWork("a1", 0))
	const failed = "cpu: work in the background failed: "
	p.awaitLog(failed)
	p.proxyShare("a1")
	p.hangUp()
	if err := p.stop(); err != nil || strings.Count(p.log.String(), failed) != 1 {
		t.Errorf("it ended with %v, and should have logged the failure once", err)
	}
}
