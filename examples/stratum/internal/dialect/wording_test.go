package dialect

import (
	"fmt"
	"strings"
	"testing"

	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

// The log quotes these causes, and operators' scripts match them. They are what v0.2.0 gives.
func TestCausesKeepTheirWording(t *testing.T) {
	const needsRoots = "EquityPay's header needs the state and UTXO roots, but "
	bitcoinDialect := newBitcoin(lookup(t, "sha256d"), "me")
	extranonce := func(params rpc.Value) error {
		_, err := bitcoinDialect.WithExtranonce(params.Items())
		return err
	}
	jobIn := func(d Dialect) func(rpc.Value) error {
		return func(params rpc.Value) error {
			_, err := d.ReadJob(params)
			return err
		}
	}
	equityPay := jobIn(bitcoin{equityPay: true})
	dialects := For(ethash.Ethash, User{Name: "me"})
	niceHash, proxy := jobIn(dialects[0]), jobIn(dialects[1])

	// Each # stands for 63 zeros.
	expand := strings.NewReplacer("#", strings.Repeat("0", 63)).Replace
	for _, c := range []struct {
		read         func(rpc.Value) error
		params, want string
	}{
		{extranonce, `["abc",4]`, "extranonce1: an odd number of hex digits"},
		{extranonce, `["0xZZ",4]`, `extranonce1: "z" is not a hex digit`},
		{extranonce, `["##0000",4]`, "extranonce1 has 130 hex digits, not 0 to 128"},
		{extranonce, `["##00z",4]`, "extranonce1 has 129 hex digits, not 0 to 128"},
		{equityPay, `["j","#0","c1"]`, needsRoots + "the third item has 2 hex digits, not 128"},
		{equityPay, `["j","#0"]`, needsRoots + "the third item has 0 hex digits, not 128"},
		{equityPay, `["j","#0","##0g"]`, needsRoots + `the third item: "g" is not a hex digit`},
		{proxy, `["0x12","#0","ff"]`, "the header hash has 2 hex digits, not 64"},
		{proxy, `[null,"#0","ff"]`, "the header hash has 0 hex digits, not 64"},
		{proxy, `[123,"#0","ff"]`, "the header hash has 3 hex digits, not 64"},
		{proxy, `["0X#G","#0","ff"]`, `the header hash: "g" is not a hex digit`},
		{proxy, `["#0"]`, "the epoch seed has 0 hex digits, not 64"},
		{proxy, `["#0","#\u001b","ff"]`, `the epoch seed: "\x1b" is not a hex digit`},
		{proxy, `["#0","#0"]`, "the target is zero"},
		{proxy, `["#0","#0",null]`, "the target is zero"},
		{proxy, `["#0","#0","0x0"]`, "the target is zero"},
		{proxy, `["#0","#0","0xZ"]`, `powhash: target "#z" is not hex`},
		{proxy, `["#0","#0","#ff"]`, "powhash: a target is 64 hex digits, not 65"},
		{niceHash, `[]`, `stratum: job ID "" is not JSON`},
		{niceHash, `[null,"#0","#0"]`, `stratum: job ID "null" is neither a string nor a number`},
		{niceHash, `["#####","#0","#0"]`, "stratum: job ID has 315 bytes, over the limit of 256"},
		{niceHash, `["j","#","zz"]`, "the epoch seed has 63 hex digits, not 64"},
		{niceHash, `["j","#0","#-"]`, `the header hash: "-" is not a hex digit`},
		{niceHash, `["j","#0"]`, "the header hash has 0 hex digits, not 64"},
	} {
		if got := fmt.Sprint(c.read(rpc.Value(expand(c.params)))); got != expand(c.want) {
			t.Errorf("%s gives %q, want %q", c.params, got, c.want)
		}
	}
}
