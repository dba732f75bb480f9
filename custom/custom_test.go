package custom_test

import (
	"bytes"
	"context"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/waitgroup"
	"github.com/powhash/powhash/sha256d"
)

func sum(header []byte) powhash.Digest { return powhash.DigestFromLE(sha512.Sum512_256(header)) }

func newAlgorithm(t *testing.T, p custom.Params) *custom.Algorithm {
	t.Helper()
	a, err := custom.NewAlgorithm(p)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestConformance(t *testing.T) {
	for _, p := range []custom.Params{
		{Name: "bitcoin layout", Sum: sum},
		{Name: "nonce first", Sum: sum, HeaderSize: 41, NonceBits: 64},
	} {
		t.Run(p.Name, func(t *testing.T) {
			conformance.Run(t, conformance.Case{Algorithm: newAlgorithm(t, p), Hashes: 300, NoDevices: true})
		})
	}
}

// The suite takes the layout from the algorithm, so this checks it against the Params.
func TestNonceGoesWhereParamsSay(t *testing.T) {
	for _, c := range []struct {
		params        custom.Params
		size, nonceAt int
		nonce         []byte
	}{
		{custom.Params{}, 80, 76, []byte{4, 3, 2, 1}},
		{custom.Params{HeaderSize: 80, NonceAt: 5}, 80, 5, []byte{4, 3, 2, 1}},
		{custom.Params{HeaderSize: 100}, 100, 0, []byte{4, 3, 2, 1}},
		{custom.Params{HeaderSize: 40, NonceAt: 32, NonceBits: 64}, 40, 32, []byte{4, 3, 2, 1, 0, 0, 0, 0}},
	} {
		c.params.Name, c.params.Sum = "test", sum
		h := conformance.Open(t, newAlgorithm(t, c.params), powhash.Config{})
		header := bytes.Repeat([]byte{0xee}, c.size)
		got := conformance.Solve(t, h, powhash.Job{Work: powhash.Work{Header: header}, Target: conformance.Easiest, Start: 0x01020304, Count: 1})
		copy(header[c.nonceAt:], c.nonce)
		if len(got) != 1 || !bytes.Equal(got[0].Header, header) || got[0].Digest != sum(header) {
			t.Errorf("%+v: got %x", c.params, got)
		}
	}
}

func TestBadParams(t *testing.T) {
	for says, changes := range map[string][]func(*custom.Params){
		"Name":        {func(p *custom.Params) { p.Name = "" }, func(p *custom.Params) { p.Name = "x\x1b[2J" }, func(p *custom.Params) { p.Name = strings.Repeat("x", 65) }},
		"Sum":         {func(p *custom.Params) { p.Sum = nil }},
		"NonceBits":   {func(p *custom.Params) { p.NonceBits = 16 }},
		"HeaderSize":  {func(p *custom.Params) { p.HeaderSize = -1 }, func(p *custom.Params) { p.HeaderSize = 3 }, func(p *custom.Params) { p.HeaderSize = math.MaxInt }},
		"NonceAt":     {func(p *custom.Params) { p.NonceAt = -1 }, func(p *custom.Params) { p.NonceAt = math.MaxInt }, func(p *custom.Params) { p.NonceBits = 64 }},
		"KnownHeader": {func(p *custom.Params) { p.KnownHeader = make([]byte, 79) }, func(p *custom.Params) { p.KnownDigest = sum(nil) }},
	} {
		for _, change := range changes {
			p := custom.Params{Name: "test", Sum: sum}
			change(&p)
			if _, err := custom.NewAlgorithm(p); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "\x1b") {
				t.Errorf("got %v, want an error about %s", err, says)
			}
		}
	}
}

func TestKnownAnswer(t *testing.T) {
	header := make([]byte, 80)
	p := custom.Params{Name: "test", Sum: sum, KnownHeader: header, KnownDigest: sum(header)}
	right := newAlgorithm(t, p)
	header[0]++ // which NewAlgorithm has copied
	conformance.Open(t, right, powhash.Config{})
	if _, err := newAlgorithm(t, p).New(context.Background(), powhash.Config{}); err == nil || !strings.Contains(err.Error(), sum(header).String()) {
		t.Errorf("with a wrong answer: %v", err)
	}
}

func TestOnlyTheReferenceIsThere(t *testing.T) {
	a := newAlgorithm(t, custom.Params{Name: "unlisted", Sum: sum})
	for _, c := range []powhash.Config{{Device: powhash.Device{Backend: "opencl"}}, {Backend: "avx2"}} {
		if _, err := a.New(context.Background(), c); !errors.Is(err, powhash.ErrUnavailable) {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if _, err := powhash.Lookup("unlisted"); err == nil || a.Diff1() != sha256d.Bitcoin.Diff1() {
		t.Errorf("it is registered, or its Diff1 is %v", a.Diff1())
	}
}

func TestOnePanicLosesOneShare(t *testing.T) {
	a := newAlgorithm(t, custom.Params{Name: "test", Sum: func(header []byte) powhash.Digest { return sum(header[header[0]:]) }})
	v := powhash.NewVerifier(conformance.Open(t, a, powhash.Config{}))
	shares := slices.Repeat([]powhash.Share{{Work: powhash.Work{Header: make([]byte, 80)}, Target: conformance.Easiest}}, 100)
	shares[40].Header = bytes.Repeat([]byte{81}, 80)
	out := make([]powhash.Outcome, len(shares))
	err := v.VerifyBatch(context.Background(), shares, out)
	if err == nil || !strings.Contains(err.Error(), "panicked") || out[40].Verdict != powhash.Unverified {
		t.Errorf("%v, with the verdict %v", err, out[40].Verdict)
	}
	if diff := cmp.Diff(powhash.Stats{Accepted: 99, Errors: 1}, v.Stats()); diff != "" {
		t.Errorf("Stats (-want +got):\n%s", diff)
	}
}

// A Sum that fails on one header loses that call, and never gives a result for it.
func TestSumThatPanicsOrExits(t *testing.T) {
	const badNonce = 700
	for says, fail := range map[string]func(){`"bad\nheader"`: func() { panic("bad\nheader") }, "ended its goroutine": runtime.Goexit} {
		h := conformance.Open(t, newAlgorithm(t, custom.Params{Name: "test", Sum: func(header []byte) powhash.Digest {
			if binary.LittleEndian.Uint32(header[76:]) == badNonce {
				fail()
			}
			return sum(header)
		}}), powhash.Config{Threads: 4})
		work := make([]powhash.Work, 1000)
		for i := range work {
			work[i].Header = binary.LittleEndian.AppendUint32(make([]byte, 76), uint32(i))
		}

		job := powhash.Job{Work: work[0], Target: conformance.Hardest, Count: 1000}
		done, err := h.Search(context.Background(), job, func(powhash.Solution) bool { return true })
		if err == nil || !strings.Contains(err.Error(), says) || done > badNonce {
			t.Errorf("Search did %d nonces: %v", done, err)
		}
		for range 20 {
			var call waitgroup.Group // The call needs its own goroutine, since Sum may end it.
			call.Go(func() {
				if err := h.HashBatch(context.Background(), work, make([]powhash.Result, len(work))); err == nil || !strings.Contains(err.Error(), says) {
					t.Errorf("HashBatch: %v", err)
				}
			})
			call.Wait()
		}
		if got, err := h.Hash(context.Background(), work[1]); err != nil || got.Digest != sum(work[1].Header) {
			t.Errorf("afterwards: %v", err)
		}
	}
}
