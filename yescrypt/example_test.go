package yescrypt_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"log"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/yescrypt"
)

// The proof of work of BitZeny's block 1.
func Example() {
	header, _ := hex.DecodeString("02000000cef5b89f4ebf38a73cd440439edaca4afa7c7ad82be281473b9e5ee5f7090000" +
		"5df17cda32f206b3f27d9c3a262f3709a08164b05846532f0afd3a456bd550c59f5d5d54ffff3f1ef5190000")

	ctx := context.Background()
	h, err := yescrypt.YescryptR8.New(ctx, powhash.Config{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := h.Hash(ctx, powhash.Work{Header: header})
	fmt.Println(result.Digest, err, h.Close())
	// Output: 000034eb351a15b084541892985dca366c8fb0f3f6f4842e598a07faa17f3611 <nil> <nil>
}

func ExampleNewAlgorithm() {
	a, err := yescrypt.NewAlgorithm(yescrypt.Params{Version: yescrypt.Version10, N: 4096, R: 32, Pers: "My coin"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Name())
	// Output: yespower(N=4096,r=32,pers="My coin")
}
