package stratum_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/sha256d"
	"github.com/powhash/powhash/stratum"
)

// A Bitcoin share, too weak for a Bitcoin block, proves Namecoin's block 19,200.
// Litecoin with Dogecoin differs only in the hasher. The proof is real to the byte,
// and holds the share's header, coinbase and branches. The messages are rebuilt from
// those, so the names, the difficulty and the place of the extranonce are made up.
func Example_mergedMining() {
	ctx := context.Background()
	hasher := must(sha256d.Bitcoin.New(ctx, powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)

	// On each template, and each new block of a merged chain: createauxblock on each of their nodes.
	result := []byte(`{"hash": "d8a7c3e01e1e95bcee015e6fcc7583a2ca60b79e5a3aa0a171eddd344ada903d",
		"chainid": 1, "bits": "1b00b269", "height": 19200}`)
	var namecoin stratum.AuxBlock
	if err := namecoin.UnmarshalJSON(result); err != nil {
		log.Panic(err)
	}
	tree := must(stratum.NewAuxTree(namecoin))

	// The coinbase's script has 0x35 bytes, and ends with a push of the commitment's 0x2c.
	job := stratum.Job{
		ID:       stratum.ID{Text: "2a"},
		PrevHash: [32]byte(fromHex("08be13295c03e67cb70d00dae81ea06e78b9014e5ceb7d9ba504000000000000")),
		Coinb1:   fromHex("01000000010000000000000000000000000000000000000000000000000000000000000000ffffffff35045dee091a01"),
		Coinb2: slices.Concat(fromHex("522c"), tree.Commitment(), fromHex("ffffffff0160a0102a01000000"+
			"434104f8bbe97ed2acbc5bba11c68f6f1a0313f918f3d3c0e8475055e351e3bf442f8c"+
			"8dcee682d2457bdc5351b70dd9e34026766eba18b06eaee2e102efd1ab634667ac00000000")),
		Branches: hashes(
			"050ac4a1a1e1bce0c48e555b1a9f935281968c72d6379b24729ca0425a3fc3cb",
			"433cd348b35ea22806cf21c7b146489aef6989551eb5ad2373ab6121060f3034",
			"1d648757c0217d43e66c57eaed64fc1820ec65d157f33b741965183a5e0c8506",
			"ac2602dfe2f547012d1cc75004d48f97aba46bd9930ff285c9f276f5bd09f356",
			"df19724579d65ec7cb62bf97946dfc6fb0e3b2839b7fdab37cdb60e55122d35b"),
		Version: 1,
		Bits:    0x1a09ee5d,
		Time:    0x4e90239a,
	}
	blockTarget := must(powhash.TargetFromBits(job.Bits))

	// On each connection.
	session := stratum.Session{Extranonce2Size: 1}
	shareTarget := must(sha256d.Bitcoin.Diff1().AtDifficulty(1))

	// On each submit. The miner knows nothing of Namecoin.
	var submit stratum.Submit
	if err := submit.UnmarshalJSON([]byte(`["worker", "2a", "4d", "4e90239a", "8650651c"]`)); err != nil {
		log.Panic(err)
	}
	work := must(session.Work(job, submit))
	targets := []powhash.Target{shareTarget, blockTarget}
	for _, aux := range tree.Blocks() {
		targets = append(targets, aux.Target)
	}
	outcome := must(verifier.Verify(ctx, powhash.Share{Work: work, Target: easiest(targets...)}))
	fmt.Println(outcome.Verdict)
	fmt.Println("a Bitcoin block:", blockTarget.MetBy(outcome.Digest))

	for _, aux := range tree.Blocks() {
		if outcome.Verdict == powhash.Accepted && aux.Target.MetBy(outcome.Digest) {
			proof := must(tree.Proof(aux, work.Header, session.Coinbase(job, submit), job.Branches))
			fmt.Println("submitauxblock:", aux.Hash)
			fmt.Printf("with %d bytes, SHA-256 %x\n", len(proof), sha256.Sum256(proof))
		}
	}
	// Output:
	// Accepted
	// a Bitcoin block: false
	// submitauxblock: d8a7c3e01e1e95bcee015e6fcc7583a2ca60b79e5a3aa0a171eddd344ada903d
	// with 462 bytes, SHA-256 63a10768ccda210f136c4578c4e62e65f9fc1381126b944a1f4985c950618ec2
}

func easiest(targets ...powhash.Target) powhash.Target {
	return slices.MaxFunc(targets, func(a, b powhash.Target) int { return slices.Compare(a[:], b[:]) })
}

func hashes(texts ...string) (list [][32]byte) {
	for _, text := range texts {
		list = append(list, [32]byte(fromHex(text)))
	}
	return list
}
