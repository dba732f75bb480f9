package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
)

const (
	header = "0100000000000000000000000000000000000000000000000000000000000000000000003ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49ffff001d1dac2b7c"
	digest = "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f"
	below  = "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26e"

	genesis = `{"algorithm":"sha256d","header":"` + header + `","digest":"` + digest + `"}`
	kawpow  = `{"algorithm":"kawpow","header":"` + digest + `","mix":"` + digest + `","digest":"` + digest + `",`
)

func verify(input string, args ...string) (string, error) {
	var out strings.Builder
	err := run(context.Background(), args, strings.NewReader(input), &out)
	return out.String(), err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := "line 1: Accepted sha256d " + digest + "\nline 3: Accepted sha256d " + digest + "\n2 passed, 0 failed, 0 not checked\n"
	clean := genesis + "\n\n" + genesis + "\n"
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+clean)))
	for name, input := range map[string]string{
		"clean":           clean,
		"no last newline": strings.TrimSpace(clean),
		"CRLF and spaces": strings.ReplaceAll(clean, "\n", " \t\r\n"),
		"upper case":      strings.ToUpper(clean),
		"0x":              strings.NewReplacer(header, "0x"+header, digest, "0X"+digest).Replace(clean),
		"other fields":    strings.ReplaceAll(clean, "{", `{"nonce":2083236893,"height":"0",`),
		"marks":           "\ufeff" + genesis + "\n\n\ufeff" + genesis,
		"UTF-16":          string(wide),
	} {
		file := filepath.Join(t.TempDir(), "rows")
		if err := os.WriteFile(file, []byte(input), 0o600); err != nil {
			t.Fatal(err)
		}
		piped, pipeErr := verify(input)
		if named, err := verify("", file); named != want || piped != want || err != nil || pipeErr != nil {
			t.Errorf("%s: %v\n%s\npiped: %v\n%s", name, err, named, pipeErr, piped)
		}
	}
}

func TestBadRowsAreNamedAndTheRestGoOn(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(genesis, old, replacement, 1) }
	for row, says := range map[string]string{
		with(digest, below):                                             "WrongDigest sha256d " + digest,
		with(`"digest":"`+digest, `"target":"`+below):                   "AboveTarget sha256d " + digest,
		with(`"digest"`, `"target":"`+below+`","digest"`):               "AboveTarget",
		with(`"digest":"`+digest, `"target":"`+strings.Repeat("0", 64)): "target is zero",
		with(header, header[2:]):                                        "Malformed sha256d: a header of 79 bytes",
		with(header, "0g"):                                              `header: "g" is not a hex digit`,
		with(digest, "12"):                                              "64 hex digits, not 2",
		with("digest", "note"):                                          "no target and no digest",
		with("sha256d", `\u001b[2J`):                                    `unknown algorithm "\x1b[2j"`,
		with(`"sha256d"`, "7"):                                          "algorithm: not a string",
		with("sha256d", "scrypt:1073741824"):                            "not enough memory",
		genesis[1:]:                                                     "not JSON",
		"[1]":                                                           "not a JSON object",
		"null":                                                          "no algorithm",
		strings.Repeat(" ", 200_000) + genesis:                          "longer than 65536 bytes",
		genesis + "\r" + genesis:                                        "each line must be one whole object",
		kawpow + `"nonce":"1","height":1,"mixHash":"` + below + `"}`: "mixHash: the row has another mix",
		kawpow + `"nonce":"1","height":1,"mix_hash":7}`:              "mix_hash: not a string",
		kawpow + `"nonce":"1","height":1,"mixhash":"12"}`:            `mixhash: "12" is not 64 hex digits`,
		kawpow + `"nonce":"1"}`:                                      "needs a nonce, a height and a mix",
		kawpow + `"nonce":"1","height":-1}`:                          "height: not a whole number",
		kawpow + `"nonce":"x","height":1}`:                           `nonce: "x"`,
		kawpow + `"nonce":"1","height":18446744073709551615}`:        "above -max-height",
		kawpow + `"nonce":"1","height":1,"target":"` + below + `"}`:  "AboveTarget kawpow",
	} {
		out, err := verify(genesis + "\n" + row + "\n" + genesis)
		lines := strings.Split(out, "\n")
		if err == nil || len(lines) != 5 || !strings.HasPrefix(lines[1], "line 2: ") || !strings.Contains(lines[1], says) || !strings.HasPrefix(lines[3], "2 passed") {
			t.Errorf("%.200s\ngives %v:\n%s\nwant %q", row, err, out, says)
		}
	}
	if _, err := verify("\n"); err == nil {
		t.Error("a file with no rows passed")
	}
	if _, err := verify(genesis, ""); err == nil {
		t.Error("an empty name was taken for standard input")
	}
	if _, err := verify("", "no\nsuch"); err == nil || !strings.Contains(err.Error(), `"no\nsuch"`) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestEachRowIsAnsweredBeforeTheNextIsRead(t *testing.T) {
	in, feed := io.Pipe()
	answers, out := io.Pipe()
	ended := make(chan error)
	go func() { ended <- run(context.Background(), nil, in, out) }()
	lines := bufio.NewScanner(answers)
	for range 2 {
		fmt.Fprintln(feed, genesis)
		if !lines.Scan() || !strings.Contains(lines.Text(), "Accepted") {
			t.Fatalf("got %q", lines.Text())
		}
	}
	feed.Close()
	lines.Scan()
	if <-ended != nil {
		t.Errorf("it failed, after %q", lines.Text())
	}
}

func TestRealBlocks(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds an epoch")
	}
	for family, count := range map[string]int{"sha256d": 4, "scrypt": 4, "yescrypt": 4, "progpow": 1} {
		blocks, err := os.ReadFile(filepath.Join("../..", family, "testdata/blocks.jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		// The first rows of each file are the cheapest.
		rows := strings.SplitAfter(string(blocks), "\n")[:count]
		if out, err := verify(strings.Join(rows, "")); err != nil || !strings.Contains(out, fmt.Sprint(count, " passed")) {
			t.Errorf("%s: %v\n%s", family, err, out)
		}
	}
}

func TestHeightsAsExportsWriteThem(t *testing.T) {
	for _, height := range []string{`4500000`, `"4500000"`, `4500000.0`, `" 4500000.00 "`, `4.5E6`, `"0x44AA20"`, `"04500000"`} {
		if r, err := parseRow([]byte(kawpow + `"nonce":"1","height":` + height + `}`)); err != nil || r.share.Height != 4500000 {
			t.Errorf("%s gives %d, %v", height, r.share.Height, err)
		}
	}
	for _, height := range []string{`4500000.5`, `"4,500,000"`, `""`, `"9/3"`, `1e999999999`, `18446744073709551616`, `true`, `[1]`} {
		if _, err := parseRow([]byte(kawpow + `"nonce":"1","height":` + height + `}`)); err == nil || !strings.Contains(err.Error(), "height: not a whole") {
			t.Errorf("%s gives %v", height, err)
		}
	}
}

func TestMaxHeight(t *testing.T) {
	const admitted, refused = "AboveTarget", "above -max-height" // the claimed mix misses the target, so nothing is built
	for _, c := range []struct{ algorithm, height, flag, says string }{
		{"kawpow", "10000000", "", admitted},
		{"kawpow", "10000001", "", refused},
		{"etchash", "25830000", "", admitted},
		{"ethash", "50000000", "", admitted},
		{"etchash-mordor", "50000001", "", refused},
		{"etchash", "25830000", "-max-height=10000000", refused},
		{"ethash", "1", "-max-height=0", refused},
		{"kawpow", "60000000", "-max-height=60000000", admitted},
	} {
		row := strings.Replace(kawpow, "kawpow", c.algorithm, 1) + `"nonce":"1","target":"` + below + `","height":` + c.height + `}`
		if out, _ := verify(row, strings.Fields(c.flag)...); !strings.Contains(out, c.says) {
			t.Errorf("%v: %s", c, out)
		}
	}
}

func TestEthashWithAndWithoutAMix(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds an epoch")
	}
	// Ethereum's block 1, from before the variants parted.
	const (
		block  = `"header":"85913a3057ea8bec78cd916871ca73802e77724e014dda65add3405d02240eb7","nonce":"539bd4979fef1ec4","height":1,`
		hash   = "000000002bc095dd4de049873e6302c3f14a7f2e5b5a1f60cdf1f1798164d610"
		mix    = `"mix":"969b900de27b6ac6a67742365dd65f55a0526c41fd18e1b16f1a1215c2e66f59",`
		target = `"target":"0000000040080100200400801002004008010020040080100200400801002004"`
	)
	var rows, want string
	for i, c := range []struct{ algorithm, rest, verdict string }{
		{"ethash", mix + target, "Accepted"},
		{"etchash", target, "Accepted"},
		{"etchash-mordor", `"mix":null,"digest":"` + hash + `"`, "Accepted"},
		{"ethash", `"digest":"` + digest + `"`, "WrongDigest"},
		{"ethash", `"target":"` + digest + `"`, "AboveTarget"},
		{"ethash", `"mix":"` + strings.Repeat("0", 64) + `","digest":"` + hash + `"`, "BadMix"},
		{"ethash", strings.Replace(mix, `mix":"`, `mixHash":"0x`, 1) + target, "Accepted"},
		{"ethash", `"mixHash":"0x` + strings.Repeat("0", 64) + `","digest":"` + hash + `"`, "BadMix"},
		{"ethash", `"mix":null,"mix_hash":"` + strings.Repeat("0", 64) + `","digest":"` + hash + `"`, "BadMix"},
		{"ethash", `"MixDigest":"` + strings.Repeat("0", 64) + `","digest":"` + hash + `"`, "BadMix"},
	} {
		rows += `{"algorithm":"` + c.algorithm + `",` + block + c.rest + "}\n"
		want += fmt.Sprintf("line %d: %s %s %s\n", i+1, c.verdict, c.algorithm, hash)
	}
	want += "4 passed, 6 failed, 0 not checked; 4 had no mix\n"
	if out, _ := verify(rows); out != want {
		t.Errorf("got:\n%swant:\n%s", out, want)
	}
}

func TestLongHeader(t *testing.T) {
	blocks, err := os.ReadFile("../../yescrypt/testdata/blocks.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	row := regexp.MustCompile(`.*"yespowereqpay".*`).Find(blocks)
	if out, err := verify(string(row)); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func FuzzParseRow(f *testing.F) {
	f.Add([]byte(genesis))
	f.Add([]byte(strings.Replace(genesis, "sha256d", "scrypt-jane:14", 1)))
	f.Add([]byte(kawpow + `"nonce":"0x1","height":1}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		r, err := parseRow(line)
		if err == nil {
			r.algorithm.Screen(r.share)
		} else if strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Errorf("the error holds a control character: %q", err)
		}
	})
}
