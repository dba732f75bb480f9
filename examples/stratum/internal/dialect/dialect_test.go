package dialect

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/progpow"
)

var (
	prevhash = "00010203" + strings.Repeat("a0b0c0d0", 7)
	zeros    = strings.Repeat("0", 64) // also the seed of epoch 0
	branch   = strings.Repeat("0123456789abcdef", 4)
)

func fromHex(text string) []byte {
	b, _ := hex.DecodeString(text)
	return b
}

func lookup(t testing.TB, name string) powhash.Algorithm {
	a, err := powhash.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func readJob(t *testing.T, d Dialect, extranonce rpc.Values, params string) Job {
	t.Helper()
	var err error
	if extranonce != nil {
		if d, err = d.WithExtranonce(extranonce); err != nil {
			t.Fatal(err)
		}
	}
	n, err := d.ReadJob(rpc.Value(params))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func paramsOf(t *testing.T, r rpc.Request) (params []string) {
	t.Helper()
	text, err := json.Marshal(r.Params)
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range rpc.Value(text).Items() {
		params = append(params, item.String())
	}
	return params
}

func TestRecordedExchanges(t *testing.T) {
	var exchanges []struct {
		Algorithm, Header string
		Difficulty        float64
		Subscription      rpc.Message    `json:"subscribe_response"`
		Target            powhash.Target `json:"share_target"`
		Notify, Submit    rpc.Message
	}
	if err := json.Unmarshal(conformance.PublicFile(t, "stratum.json"), &exchanges); err != nil || len(exchanges) == 0 {
		t.Fatal(err)
	}
	for _, e := range exchanges {
		algorithm := lookup(t, e.Algorithm)
		if target, err := algorithm.Diff1().AtDifficulty(e.Difficulty); target != e.Target {
			t.Fatalf("target %v, %v", target, err)
		}
		n := readJob(t, newBitcoin(algorithm, "me"), e.Subscription.Result.Items()[1:], string(e.Notify.Params))
		sent := e.Submit.Params.Items()
		piece, submission := n.Piece(uint64(binary.LittleEndian.Uint32(fromHex(sent[2].String()))))
		// Those miners rolled the version and the time, which this one has no need to.
		if want := fromHex(e.Header); !bytes.Equal(piece.Header[4:68], want[4:68]) || !bytes.Equal(piece.Header[72:76], want[72:76]) {
			t.Errorf("the header is %x, want %x", piece.Header, want)
		}
		nonce := binary.LittleEndian.Uint32(fromHex(e.Header)[76:])
		if got := paramsOf(t, submission(powhash.Solution{Nonce: uint64(nonce)})); got[2] != sent[2].String() || got[4] != sent[4].String() {
			t.Errorf("it would submit %s, want %s", got, sent)
		}
	}
}

func TestSaplingRoot(t *testing.T) {
	params := `["j","` + prevhash + `","","",[],"00000005","1d00ffff","504e86b9",true,"` + prevhash + `"]`
	for name, tail := range map[string]string{"yescryptr8g": "03020100" + strings.Repeat("d0c0b0a0", 7), "yescrypt": ""} {
		n := readJob(t, newBitcoin(lookup(t, name), "me"), nil, params)
		if piece, _ := n.Piece(0); !bytes.Equal(piece.Header[80:], fromHex(tail)) {
			t.Errorf("%s: the header is %x", name, piece.Header)
		}
	}
}

func TestEquityPayHeader(t *testing.T) {
	// The fields of its block 0, whose merkle root no job can give.
	const roots = "d0ff65e9d06acd022b40dce283de448031b2063e3d8cea2714c9ae80951477101" + "71fe856a655cc1be64583ff6ef8c0921be0485bc0ad6c99b52f620121b463e3"
	blocks := conformance.Blocks(t, "../../../../yescrypt")
	genesis := blocks[slices.IndexFunc(blocks, func(v conformance.Vector) bool { return len(v.Header) == 181 })]
	d := newBitcoin(genesis.Algorithm, "me")
	const rest = `","c1","c2",[],"00000001","1f3fffff","6155c625",true]`
	piece, _ := readJob(t, d, nil, `["j","`+zeros+`","`+roots+rest).Piece(0)
	copy(piece.Header[36:68], genesis.Header[36:])
	copy(piece.Header[76:80], genesis.Header[76:])
	if !bytes.Equal(piece.Header, genesis.Header) {
		t.Errorf("the header is %x", piece.Header)
	}
	if _, err := d.ReadJob(rpc.Value(`["j","` + zeros + rest)); err == nil || !strings.Contains(err.Error(), "needs the state and UTXO roots") {
		t.Errorf("a job without roots gives %v", err)
	}
}

func TestPiecesTileTheirSpace(t *testing.T) {
	params := `["j","` + branch + `","` + zeros + `","ff",true,0]`
	for extranonce, want := range map[string][2]uint64{"": {0, 0}, "ff": {0xff << 56, 0}, "abc": {0xabc << 52, 0xabd << 52}, "01020304": {0x01020304 << 32, 0x01020305 << 32}} {
		n := readJob(t, kawpow{algorithm: progpow.KawPow}, rpc.Values{rpc.Value(`"` + extranonce + `"`)}, params)
		if n.Target != (powhash.Target{31: 0xff}) {
			t.Fatalf("target %v", n.Target)
		}
		first, _ := n.Piece(0)
		second, _ := n.Piece(1)
		last, _ := n.Piece(n.Pieces - 1)
		if first.Start != want[0] || second.Start != first.Start+first.Count || last.Start+last.Count != want[1] {
			t.Errorf("after %q, the pieces are %#x, %#x ... %#x, of %#x", extranonce, first.Start, second.Start, last.Start, last.Count)
		}
	}
}

// An Etchash job in the epoch that starts at height 25,800,000, and a share of it.
const (
	etcHash  = "d4aef98ccb25369d88476382ae976486cd11c181aaea58862a853695d91676d2"
	etcSeed  = "364b2e765eed376d740e1d14742e0803b9985cf5f6f56ac535d483b850275342"
	etcMix   = "d606263296eb14cbc4442b01ebc0f5aa15ea7f250b6f6cd6b342b8ee7dae5f9e"
	etcNonce = 0x0a5f3c91d2e40756
)

func TestEthashDialects(t *testing.T) {
	proxyJob := `["0x` + etcHash + `","0X` + strings.ToUpper(etcSeed) + `","0x10` + strings.Repeat("0", 60) + `"`
	proxyShare := []string{"0x0a5f3c91d2e40756", "0x" + etcHash, "0x" + etcMix}
	proxy, niceHash := newETHProxy(ethash.Etchash, User{Name: "me.rig"}), ethereumStratum{algorithm: ethash.Etchash, user: "me.rig"}
	for _, c := range []struct {
		dialect    Dialect
		extranonce rpc.Values
		job        string
		height     uint64
		target     powhash.Target
		share      []string
	}{
		{proxy, nil, proxyJob + `]`, 25_800_000, powhash.Target{1: 0x10}, proxyShare},
		{proxy, nil, proxyJob + `,"0x18a2270"]`, 25_830_000, powhash.Target{1: 0x10}, proxyShare},
		{proxy, nil, proxyJob + `,25859999]`, 25_859_999, powhash.Target{1: 0x10}, proxyShare},
		{niceHash, rpc.Values{rpc.Value(`"0a5f"`)}, `["1f","` + etcSeed + `","` + etcHash + `",true]`, 25_800_000, powhash.Target{}, []string{"me.rig", "1f", "3c91d2e40756"}},
		{niceHash, rpc.Values{rpc.Value(`"0a5"`)}, `[7,"` + etcSeed + `","` + etcHash + `"]`, 25_800_000, powhash.Target{}, []string{"me.rig", "7", "f3c91d2e40756"}},
	} {
		n := readJob(t, c.dialect, c.extranonce, c.job)
		piece, submission := n.Piece(0)
		share := paramsOf(t, submission(powhash.Solution{Nonce: etcNonce, Result: powhash.Result{Mix: [32]byte(fromHex(etcMix))}}))
		if !slices.Equal(piece.Header[:32], fromHex(etcHash)) || piece.Height != c.height || n.Target != c.target {
			t.Errorf("%s gives %x at %d, and the target %v", c.job, piece.Header, piece.Height, n.Target)
		}
		if diff := cmp.Diff(c.share, share); diff != "" {
			t.Errorf("the share of %s (-want +got):\n%s", c.job, diff)
		}
	}

	for _, c := range []struct {
		dialect   Dialect
		job, says string
	}{
		{newETHProxy(ethash.Ethash, User{Name: "me"}), proxyJob + `,"0x18a2270"]`, "not that of ethash at height 25830000"},
		{newETHProxy(ethash.Ethash, User{Name: "me"}), proxyJob + `,"0x18a2270"]`, "try -a etchash"},
		{newETHProxy(progpow.ProgPoWZ, User{Name: "me"}), proxyJob + `]`, "not a height"},
		{proxy, `[]`, "no work"},
		{proxy, `["0x12"]`, "header hash has 2 hex digits, not 64"},
		{niceHash, `["1f","` + etcHash + `","` + etcSeed + `",true]`, "that of no epoch"},
	} {
		if _, err := c.dialect.ReadJob(rpc.Value(c.job)); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s gives %v, want %s", c.job, err, c.says)
		}
	}
}

func TestETHPROXYSplitsOnlyAPlainLogin(t *testing.T) {
	for _, c := range []struct {
		algorithm       powhash.Algorithm
		user            User
		account, worker string
	}{
		{ethash.Ethash, User{Name: "0xabc.rig-1"}, "0xabc", "rig-1"},
		{ethash.Ethash, User{Name: "0xabc"}, "0xabc", ""},
		{ethash.Ethash, User{Name: "0xabc/rig/jo.doe@example.org"}, "0xabc/rig/jo.doe@example.org", ""},
		{ethash.Ethash, User{Name: "0xabc.rig/jo"}, "0xabc.rig/jo", ""},
		{ethash.Ethash, User{Name: "jo@example.org"}, "jo@example.org", ""},
		{ethash.Ethash, User{Name: "account.1234.rig"}, "account.1234.rig", ""},
		{ethash.Ethash, User{Name: "0xabc."}, "0xabc.", ""},
		{ethash.Ethash, User{Name: "account.1234", Whole: true}, "account.1234", ""},
		{progpow.ProgPoWZ, User{Name: "ZxAddress.rig"}, "ZxAddress.rig", ""},
	} {
		dialects := For(c.algorithm, c.user)
		login := dialects[len(dialects)-1].Greeting("x")
		if got := paramsOf(t, login); got[0] != c.account || login.Worker != c.worker {
			t.Errorf("%+v logs in as %q, with the worker %q", c.user, got[0], login.Worker)
		}
	}
}

func TestDoubtNamesTheOtherVariant(t *testing.T) {
	// ECIP-1099 took effect at height 11,700,000, and on Mordor at 2,520,000.
	for _, c := range []struct {
		algorithm *ethash.Algorithm
		height    uint64
		want      string
	}{
		{ethash.Ethash, 11_640_000, ""},
		{ethash.Etchash, 11_670_000, ""},
		{ethash.Ethash, 11_700_000, "etchash"},
		{ethash.Etchash, 11_700_000, "ethash"},
		{ethash.Ethash, 11_730_000, ""}, // Etchash has no such seed
		{ethash.EtchashMordor, 2_520_000, "ethash"},
	} {
		seed, _ := ethash.Ethash.EpochSeed(c.height)
		dialects := For(c.algorithm, User{Name: "me"})
		for i, params := range []string{`["j","%x","` + branch + `",true]`, `["` + branch + `","%x","ff"]`} {
			doubt := readJob(t, dialects[i], nil, fmt.Sprintf(params, seed)).Doubt
			if _, flag, _ := strings.Cut(doubt, "try -a "); flag != c.want {
				t.Errorf("%s at %d, in %v: %q", c.algorithm.Name(), c.height, dialects[i], doubt)
			}
		}
	}

	odd, _ := ethash.Ethash.EpochSeed(11_730_000)
	if _, err := heightOfSeed(ethash.Etchash, odd); err == nil || !strings.HasSuffix(err.Error(), "try -a ethash") {
		t.Errorf("a seed that Etchash skips gives %v", err)
	}
}
