package powhash_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"log"
	"math/big"
	"slices"

	xscrypt "golang.org/x/crypto/scrypt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/scrypt"
)

// The examples in this file are those of docs/nodes.md.

// A node whose callers are at unrelated heights calls Hash, which needs no window.
func ExampleHasher_node() {
	ctx := context.Background()
	hasher := must(ethash.Ethash.New(ctx, powhash.Config{}))
	defer hasher.Close()
	block := ethereumBlock1()
	target := must(ethash.TargetFromDifficulty(big.NewInt(17171480576)))

	result, err := hasher.Hash(ctx, block.Work)
	valid := err == nil && result.Mix == block.Mix && target.MetBy(result.Digest)
	fmt.Println(valid)
	// Output: true
}

// A node follows the chain with each run of headers, and the next epoch is built while it
// checks this one's. These two headers are made up, so their targets are the easiest.
func ExampleVerifier_Follow() {
	ctx := context.Background()
	hasher := must(ethash.Ethash.New(ctx, powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)

	easiest := must(ethash.TargetFromDifficulty(big.NewInt(1)))
	bytes32 := func(digits string) [32]byte { return [32]byte(must(hex.DecodeString(digits))) }
	headers := []powhash.Share{{
		Work:   ethash.NewWork(bytes32("27839a4bbe3b36cc12aa9c98ca7cd0df2708352bf1cee180549177b378e6423c"), 0x38b8e1787d3ef76a, 29999),
		Mix:    bytes32("0458298ec02e9f0252f67959ca9304fc2d2a28c296587b7507fb1500578c4f89"),
		Target: easiest,
	}, {
		Work:   ethash.NewWork(bytes32("ff8c9482d62c891cc7de4a7649fbd4f61c2772fc1ca7618dfe9d195d5d9085a0"), 0x77c0303cd09abb65, 30000),
		Mix:    bytes32("fb65f0c7042811ac1bcccce3aee6e2c1f13278730ac6ca982fc7e1e91b9ccd2e"),
		Target: easiest,
	}}

	for run := range slices.Chunk(headers, 2048) {
		if err := verifier.Follow(run[0].Height, run[len(run)-1].Height); err != nil {
			log.Panic(err)
		}
		outcomes := make([]powhash.Outcome, len(run))
		if err := verifier.VerifyBatch(ctx, run, outcomes); err != nil {
			log.Panic(err) // this node's fault, not the peer's
		}
		for i, outcome := range outcomes {
			fmt.Println(run[i].Height, outcome.Verdict)
		}
	}
	// Output:
	// 29999 Accepted
	// 30000 Accepted
}

// Sum1024 takes the place of x/crypto's scrypt in a Litecoin or Dogecoin node.
func Example_replacingScrypt() {
	before := must(xscrypt.Key(header, header, 1024, 1, 1, 32))
	after := scrypt.Sum1024(header)
	fmt.Println(bytes.Equal(before, after[:]))
	// Output: true
}

// A function like powkit's Compute, which returns the mix and the digest as bytes.
func Example_replacingPowkit() {
	hasher := must(ethash.Ethash.New(context.Background(), powhash.Config{}))
	defer hasher.Close()
	compute := func(headerHash [32]byte, height, nonce uint64) (mix, digest [32]byte, err error) {
		result, err := hasher.Hash(context.Background(), ethash.NewWork(headerHash, nonce, height))
		return result.Mix, result.Digest.BE(), err
	}

	mix, digest, err := compute([32]byte{}, 0, 0)
	fmt.Printf("%x\n%x %v\n", mix, digest, err)
	// Output:
	// c763d8572dec8e75534d2007e265fa95f21be2912fa0625842683ef4329f9021
	// 66168636ccf123558a858e585bf81400de28947be61d503c311dbb9d09703eed <nil>
}
