package custom_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/custom/internal/toycoin"
	"github.com/powhash/powhash/internal/testing/conformance"
)

func keepGoing(powhash.Solution) bool { return true }

func open(t *testing.T, p custom.Params, c powhash.Config) error {
	t.Helper()
	h, err := newAlgorithm(t, p).New(context.Background(), c)
	if err == nil {
		return h.Close()
	}
	return err
}

func wantError(t *testing.T, err error, says ...string) {
	t.Helper()
	for _, words := range says {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("want an error with %q, got: %v", words, err)
		}
	}
}

func TestBadScanOrKernelParams(t *testing.T) {
	for says, change := range map[string]func(*custom.Params){
		"Scan or a Kernel needs": func(p *custom.Params) { p.KnownHeader, p.KnownDigest, p.Kernel = nil, powhash.Digest{}, "" },
		"needs a KnownHeader":    func(p *custom.Params) { p.KnownHeader, p.KnownDigest, p.Scan = nil, powhash.Digest{}, nil },
		"the most is 1048576":    func(p *custom.Params) { p.Kernel += strings.Repeat(" ", 1<<20+1-len(p.Kernel)) },
		"UTF-16":                 func(p *custom.Params) { p.Kernel = strings.Join(strings.Split(p.Kernel, ""), "\x00") },
		`not "kernel.cl"`:        func(p *custom.Params) { p.Kernel = "kernel.cl" },
	} {
		p := toycoin.Short.Params()
		change(&p)
		_, err := custom.NewAlgorithm(p)
		wantError(t, err, says)
	}
}

func TestZeroAlgorithm(t *testing.T) {
	_, err := new(custom.Algorithm).New(context.Background(), powhash.Config{})
	wantError(t, err, "zero Algorithm")
}

func TestScanIsTheFirstBackend(t *testing.T) {
	a := newAlgorithm(t, toycoin.Short.Params())
	if chosen := conformance.Open(t, a, powhash.Config{}).Info().Backend; chosen != "scan" {
		t.Errorf("%s was chosen", chosen)
	}
	if diff := cmp.Diff([]string{"scan", "reference"}, a.Backends()); diff != "" {
		t.Errorf("Backends (-want +got):\n%s", diff)
	}
}

func TestWrongSumIsBlamedBeforeScan(t *testing.T) {
	p := toycoin.Short.Params()
	right := p.Sum
	p.Sum = func(header []byte) powhash.Digest { return powhash.DigestFromBE(right(header).LE()) }
	wantError(t, open(t, p, powhash.Config{}), "the Sum of toy", "reversed", p.KnownDigest.String())
}

func TestWrongScanFailsNew(t *testing.T) {
	right := toycoin.Short.Params().Scan
	for says, scan := range map[string]func([]uint32, uint64, []uint32){
		"upper half of the nonce": func(job []uint32, first uint64, top []uint32) { right(job, first&0xffffffff, top) },
		"does not hold the nonce": func(job []uint32, _ uint64, top []uint32) { right(job, 0, top) },
		"one nonce ahead":         func(job []uint32, first uint64, top []uint32) { right(job, first+1, top) },
		"did not set":             func(job []uint32, first uint64, top []uint32) { right(job, first, top[:min(len(top), 32)]) },
		"changed its job":         func(job []uint32, first uint64, top []uint32) { right(job, first, top); job[0]++ },
		"Scan of toy panicked":    func(job []uint32, first uint64, top []uint32) { right(job, first, top[:8]) },
		"ReverseBytes32": func(job []uint32, first uint64, top []uint32) {
			right(job, first, top)
			top[0] = bits.ReverseBytes32(top[0])
		},
		"byte 40 of": func(job []uint32, first uint64, top []uint32) { right(append(job[:10:10], 7), first, top) },
		"every lane": func(job []uint32, first uint64, top []uint32) {
			right(job, first, top)
			if len(top) > 16 {
				top[16] = top[0]
			}
		},
	} {
		p := toycoin.Short.Params()
		p.Scan = scan
		wantError(t, open(t, p, powhash.Config{}), says, "header")
	}
}

func TestCheckVariesEverythingButNeverToZeros(t *testing.T) {
	for _, coin := range []toycoin.Coin{toycoin.Long, {HeaderSize: 9, NonceBits: 64, Copies: 1}} {
		p := coin.Params()
		varied := make([]byte, coin.HeaderSize)
		sum, precompute := p.Sum, p.Precompute
		note := func(header []byte) {
			if slices.Max(header) == 0 {
				t.Error("a header is all zeros")
			}
		}
		p.Precompute = func(header []byte) []uint32 { note(header); return precompute(header) }
		p.Sum = func(header []byte) powhash.Digest {
			note(header)
			for i := range header {
				varied[i] |= header[i] ^ p.KnownHeader[i]
			}
			return sum(header)
		}
		if err := open(t, p, powhash.Config{}); err != nil || slices.Min(varied) != 0xff {
			t.Errorf("%v; the bits that varied are %x", err, varied)
		}
	}
}

func TestRareMistakeOfScanEndsTheSearch(t *testing.T) {
	p := toycoin.Short.Params()
	right := p.Scan
	p.Scan = func(job []uint32, first uint64, top []uint32) {
		right(job, first, top)
		if i := 0x1234 - first; i < uint64(len(top)) {
			top[i] = 0
		}
	}
	job := powhash.Job{Work: powhash.Work{Header: p.KnownHeader}, Target: conformance.Hardest, Count: 1 << 16}
	done, err := conformance.Open(t, newAlgorithm(t, p), powhash.Config{}).Search(context.Background(), job, keepGoing)
	wantError(t, err, "Scan of toy disagrees", "0x1234")
	if done > 0x1234 {
		t.Errorf("done is %#x", done)
	}
}

func TestJobOfBadLength(t *testing.T) {
	for _, words := range []int{0, 16385} {
		p := toycoin.Long.Params()
		p.Precompute = func([]byte) []uint32 { return make([]uint32, words) }
		wantError(t, open(t, p, powhash.Config{}), "1 to 16384")
	}
}

// onCPUAndDevices runs a test with the backend "scan", and on a device of each driver.
func onCPUAndDevices(t *testing.T, test func(*testing.T, powhash.Device)) {
	t.Run("scan", func(t *testing.T) { test(t, powhash.Device{}) })
	conformance.EachDevice(t, test)
}

// With a digest only in the low words, every nonce would be a candidate, and a search on a device would report the card as faulty.
func TestDigestInTheLowWordsFailsNew(t *testing.T) {
	onCPUAndDevices(t, func(t *testing.T, d powhash.Device) {
		p := toycoin.Short.Params()
		wide := p.Sum
		p.Sum = func(header []byte) powhash.Digest {
			digest := wide(header).LE()
			clear(digest[8:])
			return powhash.DigestFromLE(digest)
		}
		p.KnownDigest = p.Sum(p.KnownHeader)
		p.Kernel = strings.Replace(p.Kernel, "i < 8", "i < 2", 1)
		p.Scan = nil
		if err := open(t, p, powhash.Config{}); err != nil {
			t.Errorf("Sum needs no top bits: %v", err)
		}
		if d == (powhash.Device{}) {
			p.Scan = func(_ []uint32, _ uint64, top []uint32) { clear(top) }
		}
		wantError(t, open(t, p, powhash.Config{Device: d}), "toy agrees with Sum", "most significant words")
	})
}

func TestPrecomputeThatFailsLosesOneCall(t *testing.T) {
	bad := powhash.Work{Header: bytes.Repeat([]byte{0xbd}, toycoin.Long.HeaderSize)}
	onCPUAndDevices(t, func(t *testing.T, d powhash.Device) {
		for says, fail := range map[string]func([]uint32) []uint32{
			`Precompute of toy panicked: "no\nway"`: func([]uint32) []uint32 { panic("no\nway") },
			"301 words":                             func(job []uint32) []uint32 { return job[1:] },
		} {
			p := toycoin.Long.Params()
			right := p.Precompute
			p.Precompute = func(header []byte) []uint32 {
				if binary.LittleEndian.Uint64(header) == 0xbdbdbdbdbdbdbdbd {
					return fail(right(header))
				}
				return right(header)
			}
			h := conformance.Open(t, newAlgorithm(t, p), powhash.Config{Device: d})
			_, err := h.Search(context.Background(), powhash.Job{Work: bad, Target: conformance.Easiest, Count: 9}, keepGoing)
			wantError(t, err, says)

			good := powhash.Work{Header: p.KnownHeader}
			if d != (powhash.Device{}) {
				wantError(t, h.HashBatch(context.Background(), []powhash.Work{good, bad}, make([]powhash.Result, 2)), says)
			}
			if got := conformance.Solve(t, h, powhash.Job{Work: good, Target: conformance.Easiest, Count: 9}); len(got) != 9 {
				t.Errorf("afterwards, %d solutions", len(got))
			}

			// Sum can hash the bad header too, so no share is lost.
			shares := slices.Repeat([]powhash.Share{{Work: good, Target: conformance.Easiest}}, 50)
			shares[20].Work = bad
			v := powhash.NewVerifier(h)
			if err := v.VerifyBatch(context.Background(), shares, make([]powhash.Outcome, 50)); v.Stats().Accepted != 50 {
				t.Errorf("%v, with %+v", err, v.Stats())
			}
		}
	})
}

func TestOnePrecomputeForASearch(t *testing.T) {
	onCPUAndDevices(t, func(t *testing.T, d powhash.Device) {
		p := toycoin.Long.Params()
		var calls atomic.Int32
		right := p.Precompute
		p.Precompute = func(header []byte) []uint32 { calls.Add(1); return right(header) }
		h := conformance.Open(t, newAlgorithm(t, p), powhash.Config{Device: d, Threads: 2})
		calls.Store(0)
		conformance.Solve(t, h, powhash.Job{Work: powhash.Work{Header: p.KnownHeader}, Target: conformance.Hardest, Count: 1 << 16})
		if n := calls.Load(); n < 1 || n > 2 {
			t.Errorf("%d calls, on two threads or streams", n)
		}
	})
}

func TestCheckCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	p := toycoin.Short.Params()
	right, calls := p.Sum, 0
	p.Sum = func(header []byte) powhash.Digest {
		if calls++; calls == 5 {
			cancel()
		}
		return right(header)
	}
	a := newAlgorithm(t, p)
	if _, err := a.New(ctx, powhash.Config{}); !errors.Is(err, context.Canceled) || calls != 5 {
		t.Errorf("%v, after %d hashes", err, calls)
	}
	conformance.Open(t, a, powhash.Config{})
}
