package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/progpow"
)

func lookup(t testing.TB, name string) powhash.Algorithm {
	a, err := powhash.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestYespowerEndToEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes hundreds of hashes")
	}
	p := mineOn(t, listen(t), "-a", "yespower", "-N", "2048", "-R", "8")
	p.greet(`[[],"01",4]`)
	p.tell("mining.set_difficulty", 0x1p-12) // one hash in 16
	p.notify("j", true)
	v := powhash.NewVerifier(conformance.Open(t, lookup(t, "yespowertide"), powhash.Config{Backend: "reference"}))
	for range 8 {
		share := powhash.Share{Work: powhash.Work{Header: headerOf("01", p.share("j"))}, Target: powhash.Target{0x0f, 0xff, 0xf0}}
		if got, err := v.Verify(context.Background(), share); got.Verdict != powhash.Accepted {
			t.Fatalf("%v, %v", got.Verdict, err)
		}
	}
}

func TestKawPowAcrossAPeriodAndAnEpoch(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds two epochs")
	}
	// The seed of epoch 1 is the Keccak-256 of 32 zero bytes.
	seeds := []string{strings.Repeat("0", 64), "290decd9548b62a8d60345a988386fc84ba6bc95484008f6362f93160ef3e563"}
	p := mineOn(t, listen(t), "-a", "KawPow")
	p.greet(`["session","0xA1B2"]`)
	v := powhash.NewVerifier(conformance.Open(t, progpow.KawPow, powhash.Config{Backend: "reference"}))

	p.tell("mining.notify", "wrong", branch, seeds[0], "ff", true, 7500, "1d00ffff")
	p.awaitLog("the epoch seed is not that of kawpow at height 7500")
	p.tell("mining.set_target", "0f"+strings.Repeat("f", 62))
	for i, height := range []uint64{7496, 7497, 7499, 7500} {
		job, own := fmt.Sprint(height), []any{nil, "7" + strings.Repeat("f", 62)}[i%2]
		p.tell("mining.notify", job, strings.ToUpper(branch), seeds[height/7500], own, true, height, "1d00ffff")
		for range 3 {
			sent := p.share(job)
			// Only now, or the miner would find the cache built, and show no progress.
			if err := v.SetHeights(context.Background(), height, height); err != nil {
				t.Fatal(err)
			}
			nonce, _ := strconv.ParseUint(sent[2], 0, 64)
			share := powhash.Share{Work: progpow.NewWork([32]byte(fromHex(branch)), nonce, height), Mix: [32]byte(fromHex(sent[4])), Target: powhash.Target{0x10 >> (i % 2)}}
			if got, err := v.Verify(context.Background(), share); got.Verdict != powhash.Accepted || len(sent[2]) != 18 || nonce>>48 != 0xa1b2 || sent[3] != "0x"+branch {
				t.Fatalf("%q: %v, %v", sent, got.Verdict, err)
			}
		}
	}
	p.awaitLog("new block, at height 7500")
	p.awaitLog("cpu: building the cache of epoch 0: 100%")
}
