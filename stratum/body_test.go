package stratum_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/powhash/powhash/stratum"
)

const (
	// countingReversed is how RPC shows countingHash.
	countingReversed = "1f1e1d1c1b1a191817161514131211100f0e0d0c0b0a09080706050403020100"

	aTransaction = `{"data":"d1d2","txid":"` + countingReversed + `"}`
	commitment   = "6a24aa21a9ed" + wordsSwapped
	segwit       = `"weightlimit":4000000,"default_witness_commitment":"` + commitment + `"`
)

func object(members ...string) string { return "{" + strings.Join(members, ",") + "}" }

func transactions(items ...string) string { return `"transactions":` + array(items...) }

func readBody(t *testing.T, template string) (body stratum.Body) {
	t.Helper()
	if err := body.UnmarshalJSON([]byte(template)); err != nil {
		t.Fatalf("%.200s: %v", template, err)
	}
	return body
}

// A block here has the header aa and the coinbase cb.
var takenTemplates = []struct {
	template, block string
	branches        int
}{
	{object(transactions()), "aa01cb", 0},
	{" \r\n" + object(transactions(aTransaction), `"rules":["mweb"]`) + "\r\n", "aa02cbd1d2", 1},
	{object(transactions(aTransaction, `{"data":"0xE1","txid":"`+counting+`"}`)), "aa03cbd1d2e1", 2},
	{object(transactions(`{"data":"d1","txid":"0X` + strings.ToUpper(countingReversed) + `","hash":"` + counting + `"}`)), "aa02cbd1", 1},
	{object(transactions(`{"data":"d1","hash":"` + countingReversed + `"}`)), "aa02cbd1", 1},
	{object(transactions(`{"data":"d1","txid":null,"hash":"` + countingReversed + `"}`)), "aa02cbd1", 1},
	{object(`"mweb":"E1e2"`, transactions(aTransaction)), "aa02cbd1d201e1e2", 1},
	{object(`"mweb":""`, transactions(aTransaction)), "aa02cbd1d2", 1},
	{object(`"mweb":null`, transactions(aTransaction), segwit), "aa02cbd1d2", 1},
}

var refusedTemplates = []struct{ template, want string }{
	{``, "is not an object"},
	{`null`, "is not an object"},
	{"\x1b[2J", `"\x1b[2J" is not an object`},
	{array(aTransaction), "is not an object"},
	{`{"transactions":[`, "not JSON"},
	{object(transactions()) + "{}", "not JSON"},
	{`{"result":` + object(transactions()) + `,"error":null}`, "transactions is missing"},
	{`{"transactions":null}`, `transactions "null" is not an array`},
	{`{"transactions":` + aTransaction + `}`, "is not an array"},
	{object(transactions(aTransaction, `"d1"`)), "transaction 2: it is not an object"},
	{object(transactions(`null`)), "transaction 1: data is missing"},
	{object(transactions(aTransaction, `{"txid":"`+counting+`"}`)), "transaction 2: data is missing"},
	{object(transactions(aTransaction, `{"data":"d1"}`)), "transaction 2: txid is missing"},
	{object(transactions(`{"data":"0x","txid":"` + counting + `"}`)), `data "0x" is empty`},
	{object(transactions(`{"data":"d1d","txid":"` + counting + `"}`)), `data "d1d" has an odd number`},
	{object(transactions(`{"data":"\u001b[2J","txid":"` + counting + `"}`)), `data "\x1b[2J" is not hex`},
	{object(transactions(`{"data":12,"txid":"` + counting + `"}`)), `data "12" is a JSON number`},
	{object(transactions(`{"data":"d1","txid":"00","hash":"` + counting + `"}`)), `txid "00" has 2 hex digits`},
	{object(transactions(`{"data":"d1","hash":"00"}`)), `hash "00" has 2 hex digits`},
	{object(transactions(), `"mweb":"e"`), `mweb "e" has an odd number`},
	{object(transactions(), `"mweb":"e1"`), "transactions is empty, but mweb needs"},
	{object(transactions(), `"mweb":{}`), `mweb "{}" is not a string`},
	{object(transactions(), `"weightlimit":"much"`), `weightlimit "much" is not a whole number`},
	{object(transactions(), `"default_witness_commitment":"zz"`), `default_witness_commitment "zz" is not hex`},
}

func TestBodyReadsTemplates(t *testing.T) {
	for _, c := range takenTemplates {
		body := readBody(t, object(transactions(aTransaction), `"mweb":"ff"`)) // nothing of it may survive
		if err := body.UnmarshalJSON([]byte(c.template)); err != nil {
			t.Errorf("%s: %v", c.template, err)
		}
		if got := hex.EncodeToString(body.Block([]byte{0xaa}, []byte{0xcb})); got != c.block {
			t.Errorf("%s: block %s, want %s", c.template, got, c.block)
		}
		if got := body.Branches(); len(got) != c.branches || len(got) > 0 && got[0] != countingHash {
			t.Errorf("%s: branches %x, want %d that begin with %s", c.template, got, c.branches, counting)
		}
	}
}

func TestBodyRefusesTemplates(t *testing.T) {
	old := readBody(t, object(transactions(aTransaction)))
	for _, c := range refusedTemplates {
		body := old
		checkError(t, body.UnmarshalJSON([]byte(c.template)), c.want, false)
		checkEqual(t, body, old)
	}
}

func TestBodyRefusesCheaply(t *testing.T) {
	crowd := []byte(object(transactions(strings.Repeat("{},", 1<<20) + "{}")))
	var err error
	if bytes := allocatedBy(func() { err = new(stratum.Body).UnmarshalJSON(crowd) }); bytes > 3*uint64(len(crowd)) {
		t.Errorf("allocated %d bytes for a template of %d", bytes, len(crowd))
	}
	checkError(t, err, "transaction 1: data is missing", false)

	if testing.Short() {
		return
	}
	// Its pages are never touched, so it takes no real memory.
	checkError(t, new(stratum.Body).UnmarshalJSON(make([]byte, 1<<30+1)), "over the limit of 1073741824", false)
}

func TestZeroBodyHasNothing(t *testing.T) {
	checkEqual(t, stratum.Body{}.Block([]byte{0xaa}, []byte{0xcb}), fromHex("aa01cb"))
	checkEqual(t, len(stratum.Body{}.Branches()), 0)
}

func TestBlockCountsTransactions(t *testing.T) {
	for withCoinbase, count := range map[int]string{252: "fc", 253: "fdfd00", 0xffff: "fdffff", 0x10000: "fe00000100"} {
		if testing.Short() && withCoinbase > 253 {
			continue
		}
		body := readBody(t, object(transactions(slices.Repeat([]string{aTransaction}, withCoinbase-1)...)))
		want := fromHex(count + "cb" + strings.Repeat("d1d2", withCoinbase-1))
		if got := body.Block(nil, []byte{0xcb}); !bytes.Equal(got, want) {
			t.Errorf("%d transactions: %d bytes that begin %x, want %d that begin %x", withCoinbase, len(got), got[:6], len(want), want[:6])
		}
	}
}

func TestCoinbaseGetsAWitnessOnlyWhereItMust(t *testing.T) {
	const lockTime = "0a0b0c0d"
	input := "01" + strings.Repeat("00", 32) + "ffffffff" + "025151" + "ffffffff"
	output := "01" + "0000000000000000" + "26" + commitment
	plain := "02000000" + input + output + lockTime
	witnessed := "02000000" + "0001" + input + output + "0120" + strings.Repeat("00", 32) + lockTime
	for _, c := range []struct {
		name, members, coinbase string
		gets                    bool
	}{
		{"segwit", segwit, plain, true},
		{"btcd's bare hash", `"weightlimit":4000000,"default_witness_commitment":"` + wordsSwapped + `"`, plain, true},
		{"before segwit", `"default_witness_commitment":"` + commitment + `"`, plain, false},
		{"a proxy's zero for no weightlimit", `"weightlimit":0,"default_witness_commitment":"` + commitment + `"`, plain, false},
		{"no commitment in the template", `"weightlimit":4000000`, plain, false},
		{"an empty commitment", `"weightlimit":4000000,"default_witness_commitment":""`, plain, false},
		{"no commitment in the coinbase", segwit, "02000000" + input + "00" + lockTime, false},
		{"a witness already", segwit, witnessed, false},
		{"Firo's type and payload", segwit, "03000500" + input + output + lockTime + "02e1e2", false},
		{"a time behind the version", segwit, "01000000" + "01c2c066" + input + output + lockTime, false},
		{"only the commitment", segwit, commitment, false},
		{"no coinbase", segwit, "", false},
	} {
		want := c.coinbase
		if c.gets {
			want = witnessed
		}
		body := readBody(t, object(transactions(), c.members))
		if got := hex.EncodeToString(body.Block(nil, fromHex(c.coinbase))); got != "01"+want {
			t.Errorf("%s: block %s, want 01%s", c.name, got, want)
		}
	}
}

func TestBodySharesNoMemory(t *testing.T) {
	template := []byte(object(transactions(aTransaction), `"mweb":"e1"`))
	var body stratum.Body
	if err := body.UnmarshalJSON(template); err != nil {
		t.Fatal(err)
	}
	kept := body
	clear(template)
	clear(body.Branches())
	buffer := []byte{0xaa, 0xcb, 0xee}
	clear(body.Block(buffer[:1], buffer[1:2]))
	checkEqual(t, buffer, []byte{0xaa, 0xcb, 0xee})
	if err := body.UnmarshalJSON([]byte(object(transactions(`{"data":"ff","txid":"` + counting + `"}`)))); err != nil {
		t.Fatal(err)
	}
	checkEqual(t, kept.Block(nil, nil), fromHex("02d1d201e1"))
	checkEqual(t, kept.Branches(), [][32]byte{countingHash})
}

// BenchmarkBody reads a template as large as a full Bitcoin block's.
func BenchmarkBody(b *testing.B) {
	tx := fmt.Sprintf(`{"data":%s,"txid":%q,"hash":%q,"depends":[],"fee":1000,"sigops":1,"weight":1000}`, zeroBytes(400), counting, counting)
	template := []byte(object(transactions(slices.Repeat([]string{tx}, 4000)...), segwit))
	b.SetBytes(int64(len(template)))
	b.ResetTimer()
	for range b.N {
		if err := new(stratum.Body).UnmarshalJSON(template); err != nil {
			b.Fatal(err)
		}
	}
}
