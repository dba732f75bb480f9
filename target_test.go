package powhash_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/powhash/powhash"
)

var diff1 = powhash.Target{4: 0xff, 5: 0xff}

// number returns the target with the given hex digits, followed by that many zero bytes.
func number(t *testing.T, digits string, zeros int) powhash.Target {
	t.Helper()
	target, err := powhash.ParseTarget(fmt.Sprintf("%064s", digits+strings.Repeat("00", zeros)))
	if err != nil {
		t.Fatal(err)
	}
	return target
}

// The cases are those of Bitcoin Core's rules for compact targets.
func TestTargetFromBits(t *testing.T) {
	for bits, want := range map[uint32]powhash.Target{
		0x01123456: {31: 0x12},
		0x02123456: number(t, "1234", 0),
		0x03123456: number(t, "123456", 0),
		0x04123456: number(t, "123456", 1),
		0x05009234: number(t, "9234", 2),
		0x1d00ffff: diff1,
		0x20123456: {0x12, 0x34, 0x56},
		0x2100ffff: {0xff, 0xff},
		0x220000ff: {0xff},
	} {
		if got, err := powhash.TargetFromBits(bits); got != want || err != nil {
			t.Errorf("%08x gives %v, %v; want %v", bits, got, err, want)
		}
	}
	for cause, list := range map[string][]uint32{
		"zero":     {0, 0x00123456, 0x01003456, 0x02000056, 0x03000000, 0x04000000, 0x00923456, 0x01803456, 0x02800056, 0x03800000, 0x04800000, 0xff000000},
		"negative": {0x01fedcba, 0x04923456},
		"256 bits": {0xff123456, 0x21010000, 0x22000100, 0x23000001},
	} {
		for _, bits := range list {
			if got, err := powhash.TargetFromBits(bits); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%08x gives %v, %v; want an error that says %s", bits, got, err, cause)
			}
		}
	}
}

func TestAtDifficulty(t *testing.T) {
	for difficulty, want := range map[float64]powhash.Target{
		1:       diff1,
		1000:    number(t, "4188f5c28f5c28f5c28f5c28f5c28f5c28f5c28f5c28f5c28f5c28", 0),
		0x1p-16: {2: 0xff, 3: 0xff},
		0x1p223: {31: 1},
		1e-10:   number(t, strings.Repeat("f", 64), 0),
		5e-324:  number(t, strings.Repeat("f", 64), 0),
	} {
		if got, err := diff1.AtDifficulty(difficulty); got != want || err != nil {
			t.Errorf("difficulty %v gives %v, %v; want %v", difficulty, got, err, want)
		}
	}
	for _, bad := range []float64{0, -1, math.NaN(), math.Inf(1), math.Inf(-1), 0x1p224} {
		if got, err := diff1.AtDifficulty(bad); err == nil {
			t.Errorf("difficulty %v gives %v", bad, got)
		}
	}
}

func TestDifficulty(t *testing.T) {
	genesis := powhash.DigestFromBE(number(t, "19d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f", 0))
	if got := diff1.Difficulty(genesis); math.Abs(got-2536.4263) > 1e-4 {
		t.Errorf("the genesis block has difficulty %v", got)
	}
	if got := diff1.Difficulty(powhash.Digest{}); got != 0xffffp208 {
		t.Errorf("a zero digest has difficulty %v", got)
	}
}

func TestMetBy(t *testing.T) {
	target := powhash.Target{4: 1, 31: 5}
	for digest, want := range map[[32]byte]bool{{4: 1, 31: 5}: true, {4: 1, 31: 4}: true, {5: 0xff}: true, {4: 1, 31: 6}: false, {3: 1}: false} {
		if got := target.MetBy(powhash.DigestFromBE(digest)); got != want {
			t.Errorf("MetBy(%x) is %v", digest, got)
		}
	}
}

func TestTextAsPeopleTypeIt(t *testing.T) {
	const clean = "00000000ffff00000000000000000000000000000000000000000000000000ab"
	want := powhash.Target{4: 0xff, 5: 0xff, 31: 0xab}
	for _, text := range []string{clean, strings.ToUpper(clean), "0x" + clean, "0X" + clean, " " + clean + "\r\n"} {
		var digest powhash.Digest
		if target, err := powhash.ParseTarget(text); target != want || err != nil || digest.UnmarshalText([]byte(text)) != nil || digest.BE() != want {
			t.Errorf("%q gives %v and %v, %v", text, target, digest, err)
		}
	}
	for text, says := range map[string]string{"": "not 0", "ffff": "not 4", clean + "00": "not 66", "\x1b" + clean[1:]: `"\x1b0000`} {
		target := want
		if err := target.UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), says) || target != want {
			t.Errorf("%q gives %v, %v", text, target, err)
		}
	}
}

func TestVerdictText(t *testing.T) {
	text, err := json.Marshal([]powhash.Verdict{0, 1, 2, 3, 4})
	if string(text) != `["Unverified","Accepted","AboveTarget","BadMix","Malformed"]` || err != nil {
		t.Errorf("got %s, %v", text, err)
	}
	var v powhash.Verdict
	if err := v.UnmarshalText([]byte(" BADMIX\n")); v != powhash.BadMix || err != nil || v.UnmarshalText([]byte("fine")) == nil {
		t.Errorf("got %v, %v", v, err)
	}
	if _, err := powhash.Verdict(5).MarshalText(); err == nil || powhash.Verdict(5).String() != "Verdict(5)" {
		t.Errorf("an unknown verdict: %v", err)
	}
}

func TestNumberProperties(t *testing.T) {
	type pair struct {
		Digest powhash.Digest
		Target powhash.Target
	}
	numbers := rapid.SliceOfN(rapid.Byte(), 32, 32)
	for seed := range 500 {
		b := [32]byte(numbers.Example(seed))
		fromLE, fromBE := powhash.DigestFromLE(b), powhash.DigestFromBE(b)
		for i := range b {
			if fromLE.BE()[i] != b[31-i] || fromBE.LE()[i] != b[31-i] || fromLE.LE() != b {
				t.Fatalf("%x is not reversed", b)
			}
		}
		if got := fmt.Sprintf("%v %x %#X %.4s", fromBE, fromBE, powhash.Target(b), powhash.Target(b)); got != fmt.Sprintf("%x %[1]x %#[1]X %.2[1]x", b) {
			t.Fatalf("%x prints as %s", b, got)
		}
		var back pair
		text, err := json.Marshal(pair{fromBE, b})
		if err != nil || string(text) != fmt.Sprintf(`{"Digest":"%x","Target":"%[1]x"}`, b) || json.Unmarshal(text, &back) != nil || back != (pair{fromBE, b}) {
			t.Fatalf("%x comes back from %s as %v, %v", b, text, back, err)
		}
	}
}

func FuzzParseTarget(f *testing.F) {
	f.Add(" 0X" + diff1.String())
	f.Fuzz(func(t *testing.T, text string) {
		target, err := powhash.ParseTarget(text)
		if err == nil && target.String() != strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "0x") {
			t.Errorf("%q gives %v", text, target)
		}
		if err != nil && strings.ContainsFunc(err.Error(), func(r rune) bool { return r < ' ' }) {
			t.Errorf("the error holds a control character: %q", err)
		}
	})
}
