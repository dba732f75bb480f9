package stratum_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/scrypt"
	"github.com/powhash/powhash/stratum"
)

// A submit becomes a Litecoin block with its MWEB part. The template is litecoind's,
// on regtest, and the block is to the byte the one that the node itself mined from it.
func Example_litecoin() {
	ctx := context.Background()
	hasher := must(scrypt.Litecoin.New(ctx, powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)

	// On each template, asked for with the rules "mweb" and "segwit". This coinbase
	// has one byte for the extranonces, at offset 46.
	template, body := getBlockTemplate("litecoin-regtest-432")
	coinbase := fromHex(template.CoinbaseTxn.Data)
	job := stratum.Job{
		ID:       stratum.ID{Text: "2a"},
		PrevHash: template.PreviousBlockHash.LE(),
		Coinb1:   coinbase[:46],
		Coinb2:   coinbase[46+1:],
		Branches: body.Branches(),
		Version:  template.Version,
		Bits:     template.bits(),
		Time:     template.CurTime,
	}
	blockTarget := must(powhash.TargetFromBits(job.Bits))
	fmt.Printf("a block is a share of difficulty %.3g\n", scrypt.Litecoin.Diff1().Difficulty(powhash.DigestFromBE(blockTarget)))

	// On each connection.
	session := stratum.Session{Extranonce2Size: 1}

	// On each submit. On regtest a block is easier than any share, so its target is the one to meet.
	var submit stratum.Submit
	if err := submit.UnmarshalJSON([]byte(`["worker", "2a", "01", "6b36c76b", "00000001"]`)); err != nil {
		log.Panic(err)
	}
	work := must(session.Work(job, submit))
	outcome := must(verifier.Verify(ctx, powhash.Share{Work: work, Target: blockTarget}))
	fmt.Println(outcome.Verdict)

	if outcome.Verdict == powhash.Accepted {
		block := body.Block(work.Header, session.Coinbase(job, submit))
		fmt.Printf("submitblock: %d bytes, SHA-256 %x\n", len(block), sha256.Sum256(block))
	}
	// Output:
	// a block is a share of difficulty 3.05e-05
	// Accepted
	// submitblock: 2654 bytes, SHA-256 3d06cbd2a2578dc8624e9a00ba82cadba51383983a0dea216720f4f2bf2d2989
}
