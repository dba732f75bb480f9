package stratum_test

import (
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/stratum"
)

var swappedHash = [32]byte(fromHex(wordsSwapped))

func noHeight(j *stratum.EthashJob) { j.Height = 0 }

var ethashJobSample = sample[stratum.EthashJob]{
	items: []string{quoted("0x" + counting), quoted("0x" + wordsSwapped), quoted("0x0010" + strings.Repeat("0", 60)), `"0x18a2270"`},
	value: stratum.EthashJob{HeaderHash: countingHash, Seed: swappedHash, Target: powhash.Target{1: 0x10}, Height: 25_830_000},
	taken: []taken[stratum.EthashJob]{
		{0, quoted(strings.ToUpper(counting)), nil},
		{2, quoted("0x10" + strings.Repeat("0", 60)), nil},
		{3, `25830000`, nil},
		{3, `25830000.0`, nil},
		{3, `" 0X00000000018A2270 "`, nil},
		{3, `"0xffffffffffffffff"`, func(j *stratum.EthashJob) { j.Height = 1<<64 - 1 }},
		{3, ``, noHeight},
		{3, `null`, noHeight},
		{3, `true`, noHeight},
		{3, `"25830000"`, noHeight},
		{3, `"0x"`, noHeight},
		{3, `"0xzz"`, noHeight},
		{3, `"0x000000000018a2270"`, noHeight},
		{3, `-1`, noHeight},
		{3, `18446744073709551616`, noHeight},
		{4, `"extra"`, nil},
	},
	refused: []refused{
		{0, `"0x12"`, "the header hash has 2 hex digits, not 64"},
		{1, `"\u001b[2J"`, "the epoch seed has 4 hex digits"},
		{2, ``, "the target is zero"},
		{2, `""`, "the target is zero"},
		{2, `null`, "target"},
		{2, `"0x0"`, "the target is zero"},
		{2, `4096`, "is a JSON number"},
		{4, zeroBytes(8 << 10), "over the limit of 16384"},
	},
}

var ethashSubmitSample = sample[stratum.EthashSubmit]{
	items:       []string{`"0x0a5f3c91d2e40756"`, quoted("0x" + counting), quoted("0x" + wordsSwapped)},
	value:       stratum.EthashSubmit{Nonce: 0x0a5f3c91d2e40756, HeaderHash: countingHash, Mix: swappedHash},
	minersFault: true,
	taken: []taken[stratum.EthashSubmit]{
		{0, `"0A5F3C91D2E40756"`, nil},
		{2, quoted(wordsSwapped), nil},
		{3, `"extra"`, nil},
	},
	refused: []refused{
		{0, `"0xa5f3c91d2e40756"`, "has 15 hex digits, not 16"},
		{0, `7`, "is a JSON number"},
		{1, `null`, "header hash"},
		{2, ``, "mix is missing"},
		{3, zeroBytes(8 << 10), "over the limit of 16384"},
	},
}

func notClean(j *stratum.EthStratumJob) { j.Clean = false }

var ethStratumJobSample = sample[stratum.EthStratumJob]{
	items: []string{`"1f"`, quoted(wordsSwapped), quoted(counting), `true`},
	value: stratum.EthStratumJob{ID: stratum.ID{Text: "1f"}, Seed: swappedHash, HeaderHash: countingHash, Clean: true},
	taken: []taken[stratum.EthStratumJob]{
		{0, `7`, func(j *stratum.EthStratumJob) { j.ID = stratum.ID{Text: "7", Number: true} }},
		{2, quoted("0x" + strings.ToUpper(counting)), nil},
		{3, `25830000`, nil},
		{3, `"0x18a2270"`, nil},
		{3, `false`, notClean},
		{3, `"false"`, notClean},
		{3, `0`, notClean},
		{3, `null`, notClean},
		{3, ``, notClean},
		{4, `"extra"`, nil},
	},
	refused: []refused{
		{0, `null`, "job ID"},
		{1, quoted(counting[2:]), "epoch seed"},
		{2, ``, "the header hash has 0 hex digits"},
		{4, zeroBytes(8 << 10), "over the limit of 16384"},
	},
}

var ethStratumSubmitSample = sample[stratum.EthStratumSubmit]{
	items:       []string{`"w"`, `"1f"`, `"003c91d2e40756"`},
	value:       stratum.EthStratumSubmit{Worker: "w", JobID: stratum.ID{Text: "1f"}, Nonce: 0x3c91d2e40756, Omitted: 2},
	minersFault: true,
	taken: []taken[stratum.EthStratumSubmit]{
		{2, `"0x003C91D2E40756"`, nil},
		{2, `"03c91d2e40756"`, func(s *stratum.EthStratumSubmit) { s.Omitted = 3 }},
		{2, `"00003c91d2e40756"`, func(s *stratum.EthStratumSubmit) { s.Omitted = 0 }},
		{2, `"6"`, func(s *stratum.EthStratumSubmit) { s.Nonce, s.Omitted = 6, 15 }},
		{3, `"extra"`, nil},
	},
	refused: []refused{
		{0, quoted(strings.Repeat("w", 1025)), "worker has 1025 bytes"},
		{1, `[]`, "job ID"},
		{2, ``, "nonce is missing"},
		{2, `"0x"`, "has 0 hex digits, not 1 to 16"},
		{2, `"000003c91d2e40756"`, "has 17 hex digits"},
		{2, `40756`, "is a JSON number"},
		{3, zeroBytes(8 << 10), "over the limit of 16384"},
	},
}

func TestEthashJobJSON(t *testing.T)        { ethashJobSample.run(t) }
func TestEthashSubmitJSON(t *testing.T)     { ethashSubmitSample.run(t) }
func TestEthStratumJobJSON(t *testing.T)    { ethStratumJobSample.run(t) }
func TestEthStratumSubmitJSON(t *testing.T) { ethStratumSubmitSample.run(t) }

func TestEthashJobWithoutHeightHasThreeItems(t *testing.T) {
	readVerbatim[stratum.EthashJob](t, ethashJobSample.with(3, ""))
}

func TestEthashShare(t *testing.T) {
	job, submit := ethashJobSample.value, ethashSubmitSample.value
	want := powhash.Share{Work: ethash.NewWork(job.HeaderHash, submit.Nonce, job.Height), Mix: submit.Mix, Target: job.Target}
	checkEqual(t, must(job.Share(submit)), want)

	submit.HeaderHash[31]++
	_, err := job.Share(submit)
	checkError(t, err, "is not the job's", true)
}

func TestEthStratumShare(t *testing.T) {
	const whole uint64 = 0x0a5f3c91d2e40756
	job := ethashJobSample.value
	want := powhash.Share{Work: ethash.NewWork(job.HeaderHash, whole, job.Height), Target: job.Target, NoMix: true}
	for _, c := range []struct {
		extranonce  string
		nonce       uint64
		omitted     int
		refusal     string
		minersFault bool
	}{
		{"", whole, 0, "", false},
		{"0a5f", 0x3c91d2e40756, 4, "", false},
		{"0a5f", whole, 0, "", false},
		{"0a5f", 0xffff3c91d2e40756, 4, "", false}, // omitted digits are never sent
		{"0a5f3c91d2e407", 0x56, 14, "", false},
		{"0a5f3c91d2e40756", whole, 0, "", false},
		{"0a5e", whole, 0, "does not begin with the extranonce 0a5e", true},
		{"0a5f", 0x3c91d2e40756, 0, "nonce 00003c91d2e40756 does not begin", true},
		{"0a5f", 0xf3c91d2e40756, 3, "has 13 hex digits, but the extranonce leaves 12", true},
		{"0a5f", 0xc91d2e40756, 5, "has 11 hex digits, but the extranonce leaves 12", true},
		{"", whole, 1, "has 15 hex digits, but the extranonce leaves 16", true},
		{"0a5f3c91d2e4075600", whole, 0, "Extranonce1 has 9 bytes", false},
		{"0a5f3c91d2e4075600", whole, 4, "Extranonce1 has 9 bytes", false},
		{"0a5f3c91d2e40756", 0, 16, "Omitted is 16", false},
		{"", whole, -1, "Omitted is -1", false},
	} {
		session := stratum.Session{Extranonce1: fromHex(c.extranonce)}
		share, nonce, err := session.EthStratumShare(job, stratum.EthStratumSubmit{Nonce: c.nonce, Omitted: c.omitted})
		if c.refusal != "" {
			checkError(t, err, c.refusal, c.minersFault)
			continue
		}
		if err != nil || nonce != whole {
			t.Errorf("%+v: nonce %x, %v", c, nonce, err)
		}
		checkEqual(t, share, want)
	}
}
