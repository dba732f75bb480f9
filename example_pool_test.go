package powhash_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/big"
	"runtime"
	"slices"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/sha256d"
)

// The examples in this file are those of docs/pools.md and docs/stratum.md.

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// A miner's difficulty has just risen, and shares for its last one are still on their way.
// Verify against the easiest target that earns anything, and then see which are met.
func ExampleVerifier_Verify_variableDifficulty() {
	ctx := context.Background()
	hasher := must(sha256d.Bitcoin.New(ctx, powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)

	diff1 := sha256d.Bitcoin.Diff1()
	current, previous := must(diff1.AtDifficulty(4096)), must(diff1.AtDifficulty(2048))
	block := must(powhash.TargetFromBits(0x1a05db8b))
	easiest := slices.MaxFunc([]powhash.Target{current, previous, block}, func(a, b powhash.Target) int {
		return bytes.Compare(a[:], b[:])
	})

	outcome := must(verifier.Verify(ctx, powhash.Share{Work: powhash.Work{Header: header}, Target: easiest}))
	if outcome.Verdict != powhash.Accepted {
		return
	}
	switch {
	case current.MetBy(outcome.Digest):
		fmt.Println("credit 4096")
	case previous.MetBy(outcome.Digest):
		fmt.Println("credit 2048")
	}
	fmt.Println("a block:", block.MetBy(outcome.Digest))
	// Output:
	// credit 2048
	// a block: false
}

// Give each share a deadline, and answer a refusal as the pool's own fault.
func ExampleVerifier_Verify_deadline() {
	hasher := must(sha256d.Bitcoin.New(context.Background(), powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)
	share := powhash.Share{Work: powhash.Work{Header: header}, Target: sha256d.Bitcoin.Diff1()}

	for _, deadline := range []time.Duration{time.Minute, 0} {
		ctx, cancel := context.WithTimeout(context.Background(), deadline)
		outcome, err := verifier.Verify(ctx, share)
		cancel()
		switch {
		case errors.Is(err, context.DeadlineExceeded): // ErrBusy too
			fmt.Println("too busy; raise the difficulty")
		case err != nil:
			log.Print(err)
		default:
			fmt.Println(outcome.Verdict)
		}
	}
	// Output:
	// Accepted
	// too busy; raise the difficulty
}

// A pool follows the chain, gives each share a deadline, and looks for a block among those
// that are accepted. With FullDataset in the Config, nothing else changes.
func ExampleVerifier_Follow_pool() {
	hasher := must(ethash.Ethash.New(context.Background(), powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)
	share := ethereumBlock1()
	blockTarget := must(ethash.TargetFromDifficulty(big.NewInt(17171480576)))

	if err := verifier.Follow(share.Height-1, share.Height); err != nil {
		log.Panic(err)
	}
	isBlock, err := judgeShare(verifier, share, blockTarget, time.Minute) // the first share waits for the light cache
	fmt.Println("a block:", isBlock, err)
	// Output: a block: true <nil>
}

func judgeShare(verifier *powhash.Verifier, share powhash.Share, blockTarget powhash.Target, deadline time.Duration) (isBlock bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	outcome, err := verifier.Verify(ctx, share)
	return outcome.Verdict == powhash.Accepted && blockTarget.MetBy(outcome.Digest), err
}

// ethereumBlock1 returns that block as a share of difficulty 1.
func ethereumBlock1() powhash.Share {
	headerHash := must(hex.DecodeString("85913a3057ea8bec78cd916871ca73802e77724e014dda65add3405d02240eb7"))
	mix := must(hex.DecodeString("969b900de27b6ac6a67742365dd65f55a0526c41fd18e1b16f1a1215c2e66f59"))
	work := ethash.NewWork([32]byte(headerHash), 0x539bd4979fef1ec4, 1)
	return powhash.Share{Work: work, Mix: [32]byte(mix), Target: ethash.Ethash.Diff1()}
}

// A refused share with a mix is weak or broken, and hashing it without the mix tells which.
func ExampleShare_noMix() {
	ctx := context.Background()
	hasher := must(ethash.Ethash.New(ctx, powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)
	if err := verifier.Follow(1, 1); err != nil {
		log.Panic(err)
	}
	weak, broken := ethereumBlock1(), ethereumBlock1()
	weak.Target = must(ethash.Ethash.Diff1().AtDifficulty(1000))
	broken.Mix[0]++

	for _, share := range []powhash.Share{weak, broken} {
		refused := must(verifier.Verify(ctx, share))
		share.NoMix = true
		truth := must(verifier.Verify(ctx, share))
		fmt.Println(refused.Verdict, "with the right mix:", truth.Mix == share.Mix)
	}
	// Output:
	// AboveTarget with the right mix: true
	// AboveTarget with the right mix: false
}

// One Verifier for each coin, with the cores divided among them, and their counts as metrics.
func ExampleVerifier_Stats() {
	ctx := context.Background()
	coins := []string{"sha256d", "scrypt"}
	verifiers := map[string]*powhash.Verifier{}
	for _, name := range coins {
		config := powhash.Config{Threads: max(runtime.GOMAXPROCS(0)/len(coins), 1), MaxMemory: 256 << 20}
		hasher := must(must(powhash.Lookup(name)).New(ctx, config))
		defer hasher.Close()
		verifiers[name] = powhash.NewVerifier(hasher)
	}

	share := powhash.Share{Work: powhash.Work{Header: header}, Target: sha256d.Bitcoin.Diff1()}
	for _, name := range coins {
		must(verifiers[name].Verify(ctx, share))
		fmt.Printf("%s %s\n", name, must(json.Marshal(verifiers[name].Stats())))
	}
	// Output:
	// sha256d {"Queued":0,"Accepted":1,"AboveTarget":0,"BadMix":0,"Malformed":0,"Busy":0,"Errors":0}
	// scrypt {"Queued":0,"Accepted":0,"AboveTarget":1,"BadMix":0,"Malformed":0,"Busy":0,"Errors":0}
}
