package stratum_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"math/big"

	"golang.org/x/crypto/sha3"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/stratum"
)

// An EthereumStratum/1.0.0 submit becomes the header of Ethereum Classic's block
// 1,920,000. The header is real to the byte. The names, the difficulty and the
// extranonce are made up.
func Example_ethereumClassic() {
	ctx := context.Background()
	hasher := must(ethash.Etchash.New(ctx, powhash.Config{}))
	defer hasher.Close()
	verifier := powhash.NewVerifier(hasher)

	// On each template. The node keeps these fields, and its eth_getWork gives the job.
	const height = 1_920_000
	difficulty := big.NewInt(62413376722602)
	fields := [][]byte{
		fromHex("a218e2c611f21232d857e3c8cecdcdf1f65f25a4477f98f6f47e4063807f2308"), // parent
		fromHex("1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347"), // uncles
		fromHex("61c808d82a3ac53231750dadc13c777b59310bd9"),                         // beneficiary
		fromHex("614d7d358b03cbdaf0343529673be20ad45809d02487f023e047efdce9da8aff"), // state
		fromHex("d33068a7f21bff5018a00ca08a3566a06be4196dfe9e39f96e431565a619d455"), // transactions
		fromHex("7bda9aa65977800376129148cbfe89d35a016dd51c95d6e6dc1e76307d315468"), // receipts
		make([]byte, 256),                         // bloom
		difficulty.Bytes(),                        // difficulty
		big.NewInt(height).Bytes(),                // height
		fromHex("47e7c0"),                         // gas limit
		fromHex("014820"),                         // gas used
		fromHex("578f7aa7"),                       // time
		fromHex("e4b883e5bda9e7a59ee4bb99e9b1bc"), // extra data
	}
	job := stratum.EthashJob{
		HeaderHash: keccak256(rlpList(fields)),
		Seed:       must(ethash.Etchash.EpochSeed(height)),
		Target:     must(ethash.TargetFromDifficulty(difficulty)),
		Height:     height,
	}
	blockTarget := job.Target
	if err := verifier.Follow(job.Height-1, job.Height); err != nil {
		log.Panic(err)
	}

	// On each connection.
	session := stratum.Session{Extranonce1: fromHex("0527")}
	job.Target = must(ethash.Etchash.Diff1().AtDifficulty(2))
	notify := stratum.EthStratumJob{ID: stratum.ID{Text: "1f"}, Seed: job.Seed, HeaderHash: job.HeaderHash, Clean: true}

	// On each submit: the worker, the job, and the rest of the nonce. There is no mix.
	var submit stratum.EthStratumSubmit
	if err := submit.UnmarshalJSON([]byte(`["worker", "1f", "6a600980199d"]`)); err != nil {
		log.Panic(err)
	}
	if submit.JobID.Text != notify.ID.Text {
		log.Panic("job not found")
	}
	share, nonce, err := session.EthStratumShare(job, submit)
	if err != nil {
		log.Panic(err)
	}
	outcome := must(verifier.Verify(ctx, share))
	fmt.Println(outcome.Verdict, outcome.Digest)

	if outcome.Verdict == powhash.Accepted && blockTarget.MetBy(outcome.Digest) {
		params := stratum.EthashSubmit{Nonce: nonce, HeaderHash: job.HeaderHash, Mix: outcome.Mix}
		fmt.Printf("eth_submitWork: %s\n", must(json.Marshal(params)))
		header := rlpList(append(fields, outcome.Mix[:], binary.BigEndian.AppendUint64(nil, nonce)))
		fmt.Printf("a header of %d bytes, of block %x\n", len(header), keccak256(header))
	}
	// Output:
	// Accepted 000000000002a1db17533963bfa8f5d9737a75f9fad89dacc02669134795ceee
	// eth_submitWork: ["0x05276a600980199d","0x56bbe5ca53ea2c21154d503488326899bf0d72e7e11e52e8a74a882f130bac0b","0xc52daa7054babe515b17ee98540c0889cf5e1595c5dd77496997ca84a68c8da1"]
	// a header of 530 bytes, of block 94365e3a8c0b35089c1d1195081fe7489b528a84b22199c916180db8b28ade7f
}

func keccak256(data []byte) [32]byte {
	keccak := sha3.NewLegacyKeccak256()
	keccak.Write(data)
	return [32]byte(keccak.Sum(nil))
}

// rlpList is as much of RLP as a header needs. A node has its own.
func rlpList(fields [][]byte) []byte {
	var list []byte
	for _, field := range fields {
		if len(field) != 1 || field[0] >= 0x80 {
			list = append(list, rlpLength(0x80, len(field))...)
		}
		list = append(list, field...)
	}
	return append(rlpLength(0xc0, len(list)), list...)
}

func rlpLength(base byte, n int) []byte {
	if n <= 55 {
		return []byte{base + byte(n)}
	}
	length := big.NewInt(int64(n)).Bytes()
	return append([]byte{base + 55 + byte(len(length))}, length...)
}
