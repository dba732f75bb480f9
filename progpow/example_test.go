package progpow_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"log"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/progpow"
)

// A hash from the light cache, as a pool computes it.
func Example() {
	ctx := context.Background()
	hasher, err := progpow.KawPow.New(ctx, powhash.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer hasher.Close()

	var headerHash [32]byte
	result, err := hasher.Hash(ctx, progpow.NewWork(headerHash, 0, 0))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("digest %v\nmix    %x\n", result.Digest, result.Mix)
	// Output:
	// digest e601a7257a70dc48fccc97a7330d704d776047623b92883d77111fb36870f3d1
	// mix    6e97b47b134fda0c7888802988e1a373affeb28bcd813b6e9a0fc669c935d03a
}

// Screen checks Ravencoin's block 1,220,400 against its target with no cache at
// all. That proves nothing about the mix, which a Verifier goes on to recompute.
func ExampleParseHeader() {
	header, _ := hex.DecodeString(
		"00000030af5f21f242137729f4e0861087e692d5e6afcaf79bdf12b00645010000000000faed5008" +
			"f0cb2bcdde5455888226c250f6989b854c53e0a0a32b84e0bfde828d312cb35e90ba021b309f1200" +
			"6d554b2000004c50fda75b6d04f357027718dbeb63b066234eec40dd013658f4718f23021b4acf60")
	work, mix, err := progpow.ParseHeader(header)
	if err != nil {
		log.Fatal(err)
	}
	target, _ := powhash.TargetFromBits(0x1b02ba90)
	share := powhash.Share{Work: work, Mix: mix, Target: target}
	fmt.Println(work.Height, progpow.KawPow.Screen(share))

	share.Mix[0]++
	fmt.Println(work.Height, progpow.KawPow.Screen(share))
	// Output:
	// 1220400 Unverified
	// 1220400 AboveTarget
}

// A coin that differs from KawPow only in its parameters needs no code.
func ExampleNewAlgorithm() {
	params := progpow.KawPow.Params()
	params.EpochLength, params.Text = 27500, "EXAMPLE-PROGPOW"
	coin, err := progpow.NewAlgorithm(params)
	if err != nil {
		log.Fatal(err)
	}
	seed, _ := coin.EpochSeed(27500)
	fmt.Printf("%x\n", seed)
	// Output: 290decd9548b62a8d60345a988386fc84ba6bc95484008f6362f93160ef3e563
}
