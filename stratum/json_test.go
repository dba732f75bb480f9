package stratum_test

import (
	"encoding/json"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/stratum"
)

const (
	counting     = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
	wordsSwapped = "03020100070605040b0a09080f0e0d0c13121110171615141b1a19181f1e1d1c"
)

func checkEqual(t *testing.T, got, want any) {
	t.Helper()
	// Fuzz targets call this for each input, for which cmp is too slow.
	if !reflect.DeepEqual(got, want) {
		allFields := cmp.Exporter(func(reflect.Type) bool { return true })
		t.Errorf("%T (-want +got):\n%s", want, cmp.Diff(want, got, allFields, conformance.CmpHashes))
	}
}

func quoted(text string) string { return `"` + text + `"` }

func array(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

// A sample is a message as items of JSON and as a value, with variations on it.
type sample[M any] struct {
	items       []string
	value       M
	minersFault bool
	taken       []taken[M]
	refused     []refused
}

// A taken is an alternative item that the parser must accept at an index. Its
// change, if not nil, gives the value that is then expected.
type taken[M any] struct {
	at     int
	item   string
	change func(*M)
}

type refused struct {
	at         int
	item, want string
}

// with returns the params with one item replaced or added. An empty item ends them there.
func (s sample[M]) with(at int, item string) []byte {
	if item == "" {
		return []byte(array(s.items[:at]...))
	}
	return []byte(array(slices.Concat(s.items[:at], []string{item}, s.items[min(at+1, len(s.items)):])...))
}

func unmarshal[M any](params []byte, message *M) error {
	return any(message).(json.Unmarshaler).UnmarshalJSON(params)
}

func (s sample[M]) run(t *testing.T) {
	t.Run("as written", func(t *testing.T) {
		checkEqual(t, readVerbatim[M](t, []byte(array(s.items...))), s.value)
	})
	t.Run("taken", func(t *testing.T) {
		for _, c := range s.taken {
			got, want := s.value, s.value // nothing of an old value may survive
			if c.change != nil {
				c.change(&want)
			}
			if err := json.Unmarshal(s.with(c.at, c.item), &got); err != nil {
				t.Errorf("item %d as %.80s: %v", c.at, c.item, err)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("item %d as %.80s (-want +got):\n%s", c.at, c.item, cmp.Diff(want, got, conformance.CmpHashes))
			}
			checkRoundTrip(t, got)
		}
	})
	t.Run("refused", func(t *testing.T) {
		for _, c := range s.refused {
			s.checkRefuses(t, s.with(c.at, c.item), c.want)
		}
		for _, params := range []string{``, `null`, `{}`, `"a"`, `7`, "\x1b[2J"} {
			s.checkRefuses(t, []byte(params), "not an array")
		}
		s.checkRefuses(t, []byte(`["a",`), "not JSON")
		missing := "is missing"
		if _, ok := any(s.value).(stratum.EthashJob); ok {
			missing = "has 0 hex digits"
		}
		s.checkRefuses(t, []byte(`[]`), missing)
	})
	t.Run("over the limit", func(t *testing.T) {
		params := s.with(len(s.items), quoted(strings.Repeat("0", 4<<20)))
		if bytes := allocatedBy(func() { s.checkRefuses(t, params, "params array has") }); bytes > 64<<10 {
			t.Errorf("allocated %d bytes to refuse", bytes)
		}
	})
}

func (s sample[M]) checkRefuses(t *testing.T, params []byte, want string) {
	t.Helper()
	got := s.value
	checkError(t, unmarshal(params, &got), want, s.minersFault)
	checkEqual(t, got, s.value)
}

func checkRoundTrip[M any](t *testing.T, message M) {
	t.Helper()
	params, err := json.Marshal(message)
	if err != nil {
		t.Fatal(err)
	}
	var again M
	if err := json.Unmarshal(params, &again); err != nil {
		t.Fatal(err)
	}
	checkEqual(t, again, message)
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func zeroBytes(n int) string { return quoted(strings.Repeat("00", n)) }

func zeroBranches(n int) string { return array(slices.Repeat([]string{zeroBytes(32)}, n)...) }

var countingHash = [32]byte(fromHex(counting))

var jobSample = sample[stratum.Job]{
	items: []string{
		`"7"`, quoted(wordsSwapped), `"c1"`, `"c2c3"`, array(quoted(counting)), `"20000004"`, `"1d00ffff"`, `"504e86b9"`, `true`, quoted(wordsSwapped),
	},
	value: stratum.Job{
		ID: stratum.ID{Text: "7"}, PrevHash: countingHash, Coinb1: []byte{0xc1}, Coinb2: []byte{0xc2, 0xc3}, Branches: [][32]byte{countingHash},
		Version: 0x20000004, Bits: 0x1d00ffff, Time: 0x504e86b9, Clean: true, SaplingRoot: countingHash[:],
	},
	taken: []taken[stratum.Job]{
		{0, `7`, func(j *stratum.Job) { j.ID.Number = true }},
		{0, `""`, func(j *stratum.Job) { j.ID.Text = "" }},
		{0, `"0xAb <"`, func(j *stratum.Job) { j.ID.Text = "0xAb <" }},
		{1, quoted("0X" + strings.ToUpper(wordsSwapped)), nil},
		{2, `" 0xC1 "`, nil},
		{2, `"\u00631"`, nil},
		{2, `""`, func(j *stratum.Job) { j.Coinb1 = nil }},
		{4, `null`, func(j *stratum.Job) { j.Branches = nil }},
		{4, `[ ]`, func(j *stratum.Job) { j.Branches = nil }},
		{4, zeroBranches(32), func(j *stratum.Job) { j.Branches = make([][32]byte, 32) }},
		{8, `1`, nil},
		{8, `"true"`, nil},
		{8, `0`, func(j *stratum.Job) { j.Clean = false }},
		{8, `"false"`, func(j *stratum.Job) { j.Clean = false }},
		{8, `null`, func(j *stratum.Job) { j.Clean = false }},
		{8, ``, func(j *stratum.Job) { j.Clean, j.SaplingRoot = false, nil }},
		{9, ``, func(j *stratum.Job) { j.SaplingRoot = nil }},
		{9, `1220400`, func(j *stratum.Job) { j.SaplingRoot = nil }},
		{9, zeroBytes(64), func(j *stratum.Job) { j.SaplingRoot = nil }},
		{10, `{"extra":[1]}`, nil},
	},
	refused: []refused{
		{0, `null`, `job ID "null" is neither a string nor a number`},
		{0, quoted("\xff"), "not valid Unicode"},
		{0, quoted(strings.Repeat("a", 257)), "job ID has 257 bytes"},
		{1, quoted(counting[2:]), "has 62 hex digits, not 64"},
		{2, `"c"`, `coinb1 "c" has an odd number`},
		{2, `null`, `coinb1 "null" is not a string`},
		{2, zeroBytes(512<<10 + 1), "coinb1 has 524289 bytes"},
		{3, zeroBytes(512<<10 + 1), "coinb2 has 524289 bytes"},
		{3, `"\u001b[2J\n"`, `coinb2 "\x1b[2J\n" is not hex`},
		{3, quoted(strings.Repeat("z", 1000)), `coinb2 "` + strings.Repeat("z", 40) + `"... is not hex`},
		{4, quoted(counting), "is not an array"},
		{4, ``, "merkle branches is missing"},
		{4, array(quoted(counting), `"00"`), `merkle branch 2 "00" has 2 hex digits`},
		{4, `[null]`, "merkle branch 1"},
		{4, zeroBranches(33), "more than 32 merkle branches"},
		{5, `20000004`, `version "20000004" is a JSON number`},
		{5, `"02"`, `version "02" has 2 hex digits, not 8`},
		{6, `"1d00ffff00"`, "nbits"},
		{7, ``, "ntime is missing"},
		{8, `"maybe"`, `clean "maybe" is neither`},
	},
}

var submitSample = sample[stratum.Submit]{
	items: []string{`"w"`, `"7"`, `"00ab"`, `"504e86ed"`, `"00957c02"`, `"00b44000"`},
	value: stratum.Submit{
		Worker: "w", JobID: stratum.ID{Text: "7"}, Extranonce2: []byte{0, 0xab},
		Time: 0x504e86ed, Nonce: 0x957c02, VersionBits: 0xb44000, Rolled: true,
	},
	minersFault: true,
	taken: []taken[stratum.Submit]{
		{0, `12`, func(s *stratum.Submit) { s.Worker = "12" }},
		{0, quoted("caf\xe9"), func(s *stratum.Submit) { s.Worker = "caf\ufffd" }},
		{1, `7`, func(s *stratum.Submit) { s.JobID.Number = true }},
		{2, `""`, func(s *stratum.Submit) { s.Extranonce2 = nil }},
		{3, `"0x504E86ED"`, nil},
		{4, `"957c02"`, nil},
		{4, `"0957c02"`, nil},
		{5, `"b44000"`, nil},
		{5, `"00000000"`, func(s *stratum.Submit) { s.VersionBits = 0 }},
		{5, `0`, func(s *stratum.Submit) { s.VersionBits = 0 }},
		{5, ``, func(s *stratum.Submit) { s.VersionBits, s.Rolled = 0, false }},
		{5, `null`, func(s *stratum.Submit) { s.VersionBits, s.Rolled = 0, false }},
		{5, `""`, func(s *stratum.Submit) { s.VersionBits, s.Rolled = 0, false }},
		{6, `"extra"`, nil},
	},
	refused: []refused{
		{0, `[]`, "worker"},
		{0, quoted(strings.Repeat("w", 1025)), "worker has 1025 bytes"},
		{1, `true`, "job ID"},
		{2, `"0ab"`, "odd number"},
		{2, zeroBytes(65), "extranonce2 has 65 bytes"},
		{3, `1347323629`, "is a JSON number"},
		{4, `""`, `nonce "" has 0 hex digits, not 1 to 8`},
		{4, `"100000000"`, "has 9 hex digits"},
		{4, `"-1"`, `nonce "-1" is not hex`},
		{4, ``, "nonce is missing"},
		{5, `8192`, "version bits"},
		{6, zeroBytes(8 << 10), "over the limit of 16384"},
	},
}

var kawPowJobSample = sample[stratum.KawPowJob]{
	items: []string{`"7"`, quoted(counting), quoted(wordsSwapped), quoted("00000000ff" + strings.Repeat("0", 54)), `true`, `1220400`, `"1b02ba90"`},
	value: stratum.KawPowJob{
		ID: stratum.ID{Text: "7"}, HeaderHash: countingHash, Seed: [32]byte(fromHex(wordsSwapped)),
		Target: powhash.Target{4: 0xff}, Clean: true, Height: 1220400, Bits: 0x1b02ba90,
	},
	taken: []taken[stratum.KawPowJob]{
		{1, quoted("0x" + strings.ToUpper(counting)), nil},
		{3, quoted("0xff" + strings.Repeat("0", 54)), nil},
		{3, `"1ff"`, func(j *stratum.KawPowJob) { j.Target = powhash.Target{30: 1, 31: 0xff} }},
		{3, `""`, func(j *stratum.KawPowJob) { j.Target = powhash.Target{} }},
		{3, `null`, func(j *stratum.KawPowJob) { j.Target = powhash.Target{} }},
		{5, `"1220400"`, nil},
		{5, `1220400.0`, nil},
		{5, `"0x129F30"`, nil},
		{5, `0`, func(j *stratum.KawPowJob) { j.Height = 0 }},
		{5, `18446744073709551615`, func(j *stratum.KawPowJob) { j.Height = 1<<64 - 1 }},
		{6, ``, func(j *stratum.KawPowJob) { j.Bits = 0 }},
		{7, `"extra"`, nil},
	},
	refused: []refused{
		{1, quoted(counting[2:]), "header hash"},
		{2, `null`, "epoch seed"},
		{3, zeroBytes(32), "is zero"},
		{3, quoted("1" + counting), "has 65 hex digits, not 1 to 64"},
		{3, `255`, "is a JSON number"},
		{4, `2`, "clean"},
		{5, ``, "height is missing"},
		{5, `null`, "height"},
		{5, `-1`, "not a whole number"},
		{5, `1.5`, "not a whole number"},
		{5, `18446744073709551616`, "not a whole number"},
		{5, `"129f30"`, "not a whole number"},
		{5, `"00120000"`, "could be decimal or hex"},
		{6, `"zz"`, "bits"},
		{7, zeroBytes(8 << 10), "over the limit of 16384"},
	},
}

var kawPowSubmitSample = sample[stratum.KawPowSubmit]{
	items: []string{`"w"`, `7`, `"0x004c0000204b556d"`, quoted("0x" + counting), quoted("0x" + wordsSwapped)},
	value: stratum.KawPowSubmit{
		Worker: "w", JobID: stratum.ID{Text: "7", Number: true},
		Nonce: 0x4c0000204b556d, HeaderHash: countingHash, Mix: [32]byte(fromHex(wordsSwapped)),
	},
	minersFault: true,
	taken: []taken[stratum.KawPowSubmit]{
		{2, `"004C0000204B556D"`, nil},
		{3, quoted(counting), nil},
		{4, quoted(strings.ToUpper(wordsSwapped)), nil},
		{5, `"extra"`, nil},
	},
	refused: []refused{
		{2, `"0000204b556d"`, "has 12 hex digits, not 16"},
		{2, `5785999621806052717`, "is a JSON number"},
		{3, quoted("0x0x" + counting), "is not hex"},
		{4, ``, "mix is missing"},
		{5, zeroBytes(8 << 10), "over the limit of 16384"},
	},
}

func TestJobJSON(t *testing.T)          { jobSample.run(t) }
func TestSubmitJSON(t *testing.T)       { submitSample.run(t) }
func TestKawPowJobJSON(t *testing.T)    { kawPowJobSample.run(t) }
func TestKawPowSubmitJSON(t *testing.T) { kawPowSubmitSample.run(t) }

func TestIDKeepsItsSpelling(t *testing.T) {
	for _, number := range []string{"7", "-0", "7.0", "1e3", "123456789012345678901234567890"} {
		checkEqual(t, readVerbatim[stratum.ID](t, []byte(number)), stratum.ID{Text: number, Number: true})
		checkEqual(t, readVerbatim[stratum.ID](t, []byte(quoted(number))), stratum.ID{Text: number})
	}
	for _, data := range []string{``, `null`, `[7]`, `07`, `"7`, zeroBytes(8 << 10)} {
		id := stratum.ID{Text: "old"}
		checkError(t, id.UnmarshalJSON([]byte(data)), "job ID", false)
		checkEqual(t, id, stratum.ID{Text: "old"})
	}
}

func TestSmallestAndLargestRoundTrip(t *testing.T) {
	checkRoundTrip(t, stratum.Job{})
	checkRoundTrip(t, stratum.Submit{})
	checkRoundTrip(t, stratum.KawPowJob{})
	checkRoundTrip(t, stratum.KawPowSubmit{})
	checkRoundTrip(t, stratum.EthashJob{Target: powhash.Target{31: 1}})
	checkRoundTrip(t, stratum.EthashSubmit{})
	checkRoundTrip(t, stratum.EthStratumJob{})
	checkRoundTrip(t, stratum.EthStratumSubmit{})

	// encoding/json escapes each "<" as six bytes, so these are the longest messages.
	id, worker := stratum.ID{Text: strings.Repeat("<", 256)}, strings.Repeat("<", 1024)
	part := make([]byte, 512<<10)
	checkRoundTrip(t, stratum.Job{ID: id, Coinb1: part, Coinb2: part, Branches: make([][32]byte, 32), SaplingRoot: part[:32]})
	checkRoundTrip(t, stratum.Submit{Worker: worker, JobID: id, Extranonce2: part[:64], Rolled: true})
	checkRoundTrip(t, stratum.KawPowJob{ID: id})
	checkRoundTrip(t, stratum.KawPowSubmit{Worker: worker, JobID: id})
	checkRoundTrip(t, stratum.EthStratumJob{ID: id})
	checkRoundTrip(t, stratum.EthStratumSubmit{Worker: worker, JobID: id})
}

func TestMarshalRefusesWhatCannotBeRead(t *testing.T) {
	notNumber := stratum.ID{Text: `1,"x"`, Number: true}
	for _, c := range []struct {
		value json.Marshaler
		want  string
	}{
		{stratum.ID{Number: true}, "not a number"},
		{stratum.ID{Text: "7 ", Number: true}, "not a number"},
		{stratum.ID{Text: "\xff"}, "not valid Unicode"},
		{stratum.ID{Text: strings.Repeat("a", 257)}, "257 bytes"},
		{stratum.Job{ID: notNumber}, "not a number"},
		{stratum.Job{Coinb1: make([]byte, 512<<10+1)}, "coinb1"},
		{stratum.Job{Coinb2: make([]byte, 512<<10+1)}, "coinb2"},
		{stratum.Job{Branches: make([][32]byte, 33)}, "merkle branches"},
		{stratum.Job{SaplingRoot: make([]byte, 31)}, "Sapling root"},
		{stratum.Submit{JobID: notNumber}, "not a number"},
		{stratum.Submit{Worker: strings.Repeat("\xff", 400)}, "worker has 1200 bytes"},
		{stratum.Submit{Extranonce2: make([]byte, 65)}, "extranonce2"},
		{stratum.Submit{VersionBits: 1}, "not Rolled"},
		{stratum.KawPowJob{ID: notNumber}, "not a number"},
		{stratum.KawPowSubmit{JobID: notNumber}, "not a number"},
		{stratum.KawPowSubmit{Worker: strings.Repeat("w", 1025)}, "worker"},
		{stratum.EthashJob{}, "the target is zero"},
		{stratum.EthStratumJob{ID: notNumber}, "not a number"},
		{stratum.EthStratumSubmit{JobID: notNumber}, "not a number"},
		{stratum.EthStratumSubmit{Worker: strings.Repeat("w", 1025)}, "worker"},
		{stratum.EthStratumSubmit{Omitted: -1}, "Omitted is -1"},
		{stratum.EthStratumSubmit{Omitted: 16}, "Omitted is 16"},
	} {
		_, err := c.value.MarshalJSON()
		checkError(t, err, c.want, false)
	}
}

func TestCrowdsOfItemsCostNoMoreThanTheirText(t *testing.T) {
	crowd := strings.Repeat("0,", 1<<20) + "0"
	for _, c := range []struct {
		params []byte
		taken  bool
	}{{jobSample.with(10, crowd), true}, {jobSample.with(4, array(crowd)), false}} {
		var err error
		bytes := allocatedBy(func() { err = new(stratum.Job).UnmarshalJSON(c.params) })
		if (err == nil) != c.taken || bytes > 3*uint64(len(c.params)) {
			t.Errorf("allocated %d bytes for params of %d, with error %v", bytes, len(c.params), err)
		}
	}
}
