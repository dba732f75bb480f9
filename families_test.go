package powhash_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/big"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	_ "github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/waitgroup"
	"github.com/powhash/powhash/progpow"
	_ "github.com/powhash/powhash/scrypt"
	_ "github.com/powhash/powhash/yescrypt"
)

// The tests in this file put the real families behind a Verifier.

// firstRealBlocks returns one real block for each of a family's first few algorithms that have any.
func firstRealBlocks(t *testing.T, family string, most int) (blocks []conformance.Vector) {
	seen := map[string]bool{}
	for _, v := range conformance.Blocks(t, family) {
		if name := v.Algorithm.Name(); v.Target != (powhash.Target{}) && !seen[name] && len(blocks) < most {
			seen[name], blocks = true, append(blocks, v)
		}
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no real block", family)
	}
	return blocks
}

func TestRealBlocks(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds an epoch")
	}
	for family, most := range map[string]int{"sha256d": 1, "scrypt": 4, "yescrypt": 99, "progpow": 1, "ethash": 1} {
		for _, block := range firstRealBlocks(t, family, most) {
			t.Run(block.Algorithm.Name(), func(t *testing.T) { checkRealBlock(t, block) })
		}
	}
}

func checkRealBlock(t *testing.T, block conformance.Vector) {
	v := newVerifier(t, conformance.Open(t, block.Algorithm, powhash.Config{}), block.Height, block.Height)
	exact := powhash.Target(block.Digest.BE())
	var below powhash.Target
	new(big.Int).Sub(new(big.Int).SetBytes(exact[:]), big.NewInt(1)).FillBytes(below[:])

	var shares []powhash.Share
	for _, target := range []powhash.Target{block.Target, exact, below} {
		shares = append(shares, powhash.Share{Work: block.Work, Mix: block.Mix, Target: target})
	}
	want := []powhash.Verdict{powhash.Accepted, powhash.Accepted, powhash.AboveTarget}
	if block.Algorithm.UsesHeight() {
		ground := powhash.Share{Work: block.Work, Target: powhash.Target{0x01}}
		for n := 0; block.Algorithm.Screen(ground) != powhash.Unverified; n++ {
			copy(ground.Mix[:], fmt.Sprint(n))
		}
		shares, want = append(shares, ground, powhash.Share{Work: block.Work, Target: easiest}), append(want, powhash.BadMix, powhash.BadMix)
	}

	batch := make([]powhash.Outcome, len(shares))
	if err := v.VerifyBatch(context.Background(), shares, batch); err != nil {
		t.Fatal(err)
	}
	for i, s := range shares {
		got, err := v.Verify(context.Background(), s)
		if err != nil || got.Verdict != want[i] {
			t.Errorf("share %d: %v, %v; want %v", i, got.Verdict, err, want[i])
		}
		if diff := cmp.Diff(got, batch[i], conformance.CmpHashes); diff != "" {
			t.Errorf("share %d (-Verify +VerifyBatch):\n%s", i, diff)
		}
		if got.Verdict != powhash.Accepted {
			continue
		}
		if diff := cmp.Diff(block.Result, got.Result, conformance.CmpHashes); diff != "" {
			t.Errorf("the result of share %d (-want +got):\n%s", i, diff)
		}
	}
}

var fillDatasets = flag.Bool("fill-datasets", false, "have TestPoolJudgesRealBlocks wait for full datasets, which takes minutes")

// This is the code of docs/pools.md, with its deadline of a second.
func TestPoolJudgesRealBlocks(t *testing.T) {
	conformance.SkipUnlessLong(t, "it builds late epochs")
	for _, block := range slices.Concat(conformance.Blocks(t, "progpow"), conformance.Blocks(t, "ethash")) {
		if name := block.Algorithm.Name(); (name != "kawpow" || block.Height != 1_220_400) && (name != "etchash" || block.Height != 11_700_000) {
			continue
		}
		for _, full := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/full=%t", block.Algorithm.Name(), full), func(t *testing.T) { judgeAsAPool(t, block, full) })
		}
	}
}

func judgeAsAPool(t *testing.T, block conformance.Vector, full bool) {
	var filled, total atomic.Uint64
	v := powhash.NewVerifier(conformance.Open(t, block.Algorithm, powhash.Config{FullDataset: full, Progress: func(p powhash.Progress) {
		if p.Task == "dataset" {
			filled.Store(p.Done)
			total.Store(p.Total)
		}
	}}))
	if err := v.Follow(block.Height, block.Height+1); err != nil {
		t.Fatal(err)
	}
	share := powhash.Share{Work: block.Work, Mix: block.Mix, Target: block.Algorithm.Diff1()}
	isJudged := func() bool {
		isBlock, err := judgeShare(v, share, block.Target, time.Second)
		if !isBlock && !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("with %d of %d entries, it is no block: %v", filled.Load(), total.Load(), err)
		}
		return isBlock
	}
	conformance.Eventually(t, "there is a verdict, and the fill has begun", func() bool { return isJudged() && full == (filled.Load() > 0) })
	for full && *fillDatasets && filled.Load() < total.Load() {
		time.Sleep(time.Second)
		if !isJudged() {
			t.Errorf("the block was lost with %d of %d entries", filled.Load(), total.Load())
		}
	}
	conformance.Eventually(t, "there is a last verdict", isJudged)
}

func TestKawPowWindowCrossesEpochs(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds epochs")
	}
	const epochLength = 7500
	epochs := int64(2)
	if conformance.Long() {
		epochs = 20
	}
	before := conformance.Resident(t)
	var builds atomic.Int64
	h := conformance.Open(t, progpow.KawPow, powhash.Config{Threads: 1, Progress: func(p powhash.Progress) {
		if p.Done == p.Total {
			builds.Add(1)
		}
	}})
	v := powhash.NewVerifier(h)

	var latest atomic.Pointer[powhash.Share]
	advance := func(height uint64) {
		s := powhash.Share{Work: progpow.NewWork([32]byte{1}, height, height), Target: easiest}
		err := v.SetHeights(context.Background(), height, height)
		truth, verifyErr := v.Verify(context.Background(), s)
		if err != nil || verifyErr != nil || truth.Verdict != powhash.BadMix {
			t.Fatalf("at height %d: %v, %v, %v", height, err, verifyErr, truth.Verdict)
		}
		s.Mix = truth.Mix
		latest.Store(&s)
	}
	advance(0)

	var miners waitgroup.Group
	var judged atomic.Int64
	for miner := range 6 {
		miners.Go(func() {
			for {
				s, want := *latest.Load(), powhash.Accepted
				if miner%2 == 1 {
					s.Mix[31], want = ^s.Mix[31], powhash.BadMix
				}
				switch got, err := v.Verify(context.Background(), s); {
				case errors.Is(err, powhash.ErrClosed):
					return
				case err == nil && got.Verdict == want:
					judged.Add(1)
				case !errors.Is(err, powhash.ErrHeight) || got.Verdict != powhash.Unverified:
					t.Errorf("at height %d: %v, %v; want %v", s.Height, got.Verdict, err, want)
				}
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
	for epoch := range uint64(epochs) {
		advance((epoch + 1) * epochLength)
	}
	during := conformance.Resident(t)
	h.Close()
	miners.Wait()

	// Each cache is 16 to 19 MiB, and the Hasher keeps three spare caches and the next epoch's cache.
	after := conformance.Resident(t)
	if builds.Load() > epochs+2 || judged.Load() < epochs || during-before > 120<<20 || after-before > 15<<20 {
		t.Errorf("%d builds and %d verdicts; memory grew by %d MiB, and by %d after Close", builds.Load(), judged.Load(), (during-before)>>20, (after-before)>>20)
	}
}
