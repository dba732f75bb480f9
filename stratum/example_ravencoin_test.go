package stratum_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/progpow"
	"github.com/powhash/powhash/stratum"
)

// A KawPow submit becomes Ravencoin's block 1,220,400. The block is real to the
// byte. The messages are rebuilt from it, so the names, the difficulty and the
// length of the extranonce are made up.
func Example_ravencoin() {
	ctx := context.Background()
	hasher := must(progpow.KawPow.New(ctx, powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)

	// On each template. The header's first 80 bytes have Bitcoin's layout, with
	// the height for a nonce, and the miner changes none of them.
	template, body := getBlockTemplate("ravencoin-1220400")
	coinbase := fromHex(template.CoinbaseTxn.Data)
	fields := stratum.Job{
		PrevHash: template.PreviousBlockHash.LE(),
		Coinb1:   coinbase,
		Branches: body.Branches(),
		Version:  template.Version,
		Bits:     template.bits(),
	}
	work := must(stratum.Session{}.Work(fields, stratum.Submit{Time: template.CurTime, Nonce: template.Height}))
	prefix := [80]byte(work.Header)

	height := uint64(template.Height)
	job := stratum.KawPowJob{
		ID:         stratum.ID{Text: "3c"},
		HeaderHash: progpow.HeaderHash(prefix),
		Seed:       must(progpow.KawPow.EpochSeed(height)),
		Target:     must(progpow.KawPow.Diff1().AtDifficulty(1)),
		Height:     height,
		Bits:       template.bits(),
	}
	if err := verifier.Follow(height-1, height); err != nil {
		log.Panic(err)
	}

	// On each connection.
	session := stratum.Session{Extranonce1: fromHex("504c")}

	// On each submit.
	params := []byte(`["worker", "3c", "0x504c0000204b556d",
		"0x3afceaa95517c5d22961050a93258646fa50f1e6bafbdf09f3d233f4a9267558",
		"0x60cf4a1b02238f71f4583601dd40ec4e2366b063ebdb18770257f3046d5ba7fd"]`)
	var submit stratum.KawPowSubmit
	if err := submit.UnmarshalJSON(params); err != nil {
		log.Panic(err)
	}
	share := must(session.KawPowShare(job, submit))
	outcome := must(verifier.Verify(ctx, share))
	fmt.Println(outcome.Verdict, outcome.Digest)

	if outcome.Verdict == powhash.Accepted && must(powhash.TargetFromBits(job.Bits)).MetBy(outcome.Digest) {
		header := progpow.AppendHeader(nil, prefix, submit.Nonce, outcome.Mix)
		block := body.Block(header, coinbase)
		fmt.Printf("submitblock: %d bytes, SHA-256 %x\n", len(block), sha256.Sum256(block))
	}
	// Output:
	// Accepted 000000000001358bd99973e3f711b933b43cba19fb9941bde5f3fa0ebc4e0b0c
	// submitblock: 40342 bytes, SHA-256 5d11e1e77c7ec4725e227fca8a6192e657fa896eb9b128d5b8ac4114d3d37d58
}
