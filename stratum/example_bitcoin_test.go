package stratum_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/sha256d"
	"github.com/powhash/powhash/stratum"
)

// A submit with version rolling becomes block 40,000 of Bitcoin's testnet4. The
// block is real to the byte. The messages are rebuilt from it, so the names, the
// difficulty, the mask and the cut between the two extranonces are made up.
func Example_bitcoin() {
	ctx := context.Background()
	hasher := must(sha256d.Bitcoin.New(ctx, powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)

	// On each template. This coinbase has 16 bytes for the extranonces at offset 58.
	template, body := getBlockTemplate("bitcoin-testnet4-40000")
	coinbase := fromHex(template.CoinbaseTxn.Data)
	job := stratum.Job{
		ID:       stratum.ID{Text: "1f"},
		PrevHash: template.PreviousBlockHash.LE(),
		Coinb1:   coinbase[:58],
		Coinb2:   coinbase[58+16:],
		Branches: body.Branches(),
		Version:  template.Version,
		Bits:     template.bits(),
		Time:     template.CurTime,
	}

	// On each connection.
	session := stratum.Session{Extranonce1: fromHex("24e1b566"), Extranonce2Size: 12}
	shareTarget := must(sha256d.Bitcoin.Diff1().AtDifficulty(10000))

	// On mining.configure, and on each new job, whose own bits stay out of the mask.
	mask := uint32(0x1fffe000)
	mask &^= job.Version

	// On each submit. The latest mask holds, whichever job the submit is for.
	params := []byte(`["worker", "1f", "000000000000000000000000", "66c0c2ea", "6cd0c45e", "0bb42000"]`)
	var submit stratum.Submit
	if err := submit.UnmarshalJSON(params); err != nil {
		log.Panic(err)
	}
	session.VersionMask = mask
	work := must(session.Work(job, submit))
	outcome := must(verifier.Verify(ctx, powhash.Share{Work: work, Target: shareTarget}))
	fmt.Println(outcome.Verdict, outcome.Digest)

	if must(powhash.TargetFromBits(job.Bits)).MetBy(outcome.Digest) {
		block := body.Block(work.Header, session.Coinbase(job, submit))
		fmt.Printf("submitblock: %d bytes, SHA-256 %x\n", len(block), sha256.Sum256(block))
	}
	// Output:
	// Accepted 000000000000000c1a1fad82b0e133f4772802b6dff7a95990580ae2e15c634f
	// submitblock: 5826 bytes, SHA-256 36a1902df9c8c64a53df824efb19bb0f3c0dc4460b63c2b0ff2d2f543266dcee
}
