package scrypt_test

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"log"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/scrypt"
)

// The first blocks of two chains.
var (
	litecoinGenesis, _ = hex.DecodeString("010000000000000000000000000000000000000000000000000000000000000000000000" +
		"d9ced4ed1130f7b7faad9be25323ffafa33232a17c3edf6cfd97bee6bafbdd97b9aa8e4ef0ff0f1ecd513f7c")
	yacoinGenesis, _ = hex.DecodeString("010000000000000000000000000000000000000000000000000000000000000000000000" +
		"4f24f24c9df325e9dd69ccb721806db2f7d7579dfad391a57666f09f41768b67b4e38951ffff0f1e7df10100")
)

// Find the nonce of Litecoin's first block again.
func Example() {
	ctx := context.Background()
	h, err := scrypt.Litecoin.New(ctx, powhash.Config{})
	if err != nil {
		log.Fatal(err)
	}
	target, _ := powhash.TargetFromBits(0x1e0ffff0)
	job := powhash.Job{Work: powhash.Work{Header: litecoinGenesis}, Target: target, Start: 2084524400, Count: 100}
	_, err = h.Search(ctx, job, func(s powhash.Solution) bool {
		fmt.Println(s.Nonce, s.Digest)
		return false
	})
	fmt.Println(err, h.Close())
	// Output:
	// 2084524493 0000050c34a64b415b6b15b37f2216634b5b1669cb9a2e38d76f7213b0671e00
	// <nil> <nil>
}

func ExampleSum1024() {
	fmt.Println(powhash.DigestFromLE(scrypt.Sum1024(litecoinGenesis)))
	// Output: 0000050c34a64b415b6b15b37f2216634b5b1669cb9a2e38d76f7213b0671e00
}

func ExampleYACoinN() {
	time := binary.LittleEndian.Uint32(yacoinGenesis[68:])
	a, err := scrypt.NewAlgorithm(scrypt.Params{N: scrypt.YACoinN(time), Jane: true})
	if err != nil {
		log.Fatal(err)
	}
	h, err := a.New(context.Background(), powhash.Config{MaxMemory: 64 << 20})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	result, err := h.Hash(context.Background(), powhash.Work{Header: yacoinGenesis})
	fmt.Println(a.Name(), result.Digest, err)
	// Output: scrypt-jane:4 0000060fc90618113cde415ead019a1052a9abc43afcccff38608ff8751353e5 <nil>
}
