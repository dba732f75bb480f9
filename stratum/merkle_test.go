package stratum_test

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/stratum"
)

func TestBranchesGiveRealHeaders(t *testing.T) {
	for _, name := range []string{"bitcoin-testnet4-40000", "litecoin-900000", "dogecoin-371337", "ravencoin-1220400", "groestlcoin-2000000"} {
		block, body := getBlockTemplate(name)
		want := fromHex(block.Header)[:80]
		job := stratum.Job{
			PrevHash: block.PreviousBlockHash.LE(),
			Coinb1:   fromHex(block.CoinbaseTxn.Data),
			Branches: body.Branches(),
			Version:  binary.LittleEndian.Uint32(want),
			Bits:     block.bits(),
		}
		session := stratum.Session{SingleSHA256: name == "groestlcoin-2000000"}
		work, err := session.Work(job, stratum.Submit{Time: block.CurTime, Nonce: binary.LittleEndian.Uint32(want[76:])})
		if err != nil || !slices.Equal(work.Header, want) {
			t.Errorf("%s: header %x, %v, want %x", name, work.Header, err, want)
		}
	}
}

func hashTwice(data []byte) [32]byte {
	inner := sha256.Sum256(data)
	return sha256.Sum256(inner[:])
}

// wholeTreeRoot is the merkle root as a node computes it, with no branches.
func wholeTreeRoot(level [][32]byte) [32]byte {
	if len(level) == 1 {
		return level[0]
	}
	var next [][32]byte
	for pair := range slices.Chunk(level, 2) {
		next = append(next, hashTwice(slices.Concat(pair[0][:], pair[len(pair)-1][:])))
	}
	return wholeTreeRoot(next)
}

func TestBranchesAgreeWithTheWholeTree(t *testing.T) {
	coinbase := []byte("coinbase")
	leaves := [][32]byte{hashTwice(coinbase)}
	for i := range 130 {
		leaves = append(leaves, hashTwice([]byte{byte(i)}))
	}
	given := slices.Clone(leaves)
	for n := range len(leaves) {
		branches := stratum.Branches(given[1 : 1+n])
		if !slices.Equal(given, leaves) {
			t.Fatalf("%d txids: Branches wrote to its argument (-want +got):\n%s", n, cmp.Diff(leaves, given, conformance.CmpHashes))
		}
		if want := bits.Len(uint(n)); len(branches) != want {
			t.Errorf("%d txids: %d branches, want %d", n, len(branches), want)
		}
		work := must(stratum.Session{}.Work(stratum.Job{Coinb1: coinbase, Branches: branches}, stratum.Submit{}))
		got, want := hex.EncodeToString(work.Header[36:68]), wholeTreeRoot(leaves[:1+n])
		if got != hex.EncodeToString(want[:]) {
			t.Errorf("%d txids: root %s, want %x", n, got, want)
		}
	}
}
