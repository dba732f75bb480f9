package usercode_test

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/custom/internal/toycoin"
	"github.com/powhash/powhash/custom/internal/usercode"
)

// guess returns the guess for a Kernel that acts as the function does. ok says that it passed.
func guess(t *testing.T, p custom.Params, kernel func(header []byte) powhash.Digest) (_ string, ok bool) {
	t.Helper()
	a, err := custom.NewAlgorithm(p)
	if err != nil {
		t.Fatal(err)
	}
	code := usercode.Of(a)
	runs, err := code.ShortRuns(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	err = code.CheckKernel(powhash.Device{}, slices.Concat(runs...), func(work []powhash.Work, out []powhash.Result) error {
		for i, w := range work {
			out[i].Digest = kernel(bytes.Clone(w.Header))
		}
		return nil
	})
	if err == nil {
		return "", true
	}
	_, text, _ := strings.Cut(err.Error(), "guess")
	return text, false
}

func TestGuesses(t *testing.T) {
	p := toycoin.Short.Params() // whose nonce is bytes 5 to 12
	before := func(change func(header []byte)) func([]byte) powhash.Digest {
		return func(header []byte) powhash.Digest { change(header); return p.Sum(header) }
	}
	after := func(change func(digest []byte)) func([]byte) powhash.Digest {
		return func(header []byte) powhash.Digest {
			digest := p.Sum(header).LE()
			change(digest[:])
			return powhash.DigestFromLE(digest)
		}
	}
	reverseEach := func(b []byte, size int) {
		for part := range slices.Chunk(b, size) {
			slices.Reverse(part)
		}
	}
	calls := 0
	for says, kernel := range map[string]func([]byte) powhash.Digest{
		"did not write":              after(func(d []byte) { clear(d) }),
		"the bytes are reversed":     after(slices.Reverse[[]byte]),
		"bytes of each word":         after(func(d []byte) { reverseEach(d, 4) }),
		"bytes of each 64-bit word":  after(func(d []byte) { reverseEach(d, 8) }),
		"words are in reverse order": after(func(d []byte) { slices.Reverse(d); reverseEach(d, 4) }),
		"halves of each 64-bit word": after(func(d []byte) { reverseEach(d, 8); reverseEach(d, 4) }),
		"are digest[0], digest[1];":  after(func(d []byte) { clear(d[:8]) }),
		"does not hold the nonce":    before(func(h []byte) { clear(h[5:13]) }),
		"upper half":                 before(func(h []byte) { clear(h[9:13]) }),
		"nonce's bytes are reversed": before(func(h []byte) { slices.Reverse(h[5:13]) }),
		"halves of the nonce":        before(func(h []byte) { reverseEach(h[5:13], 8); reverseEach(h[5:13], 4) }),
		"every bit of the nonce":     before(func(h []byte) { h[8] = 0 }),
		"byte 0 of":                  before(func(h []byte) { h[0] = 7 }),
		"byte 22 of":                 before(func(h []byte) { h[22] = 7 }),
		"byte 40 of":                 before(func(h []byte) { h[40] = 7 }),
		"second try": before(func(h []byte) {
			if calls++; calls == 20 {
				h[0]++
			}
		}),
	} {
		if got, _ := guess(t, p, kernel); !strings.Contains(got, says) {
			t.Errorf("want %q, got %q", says, got)
		}
	}
	if got, ok := guess(t, p, before(func(h []byte) { h[0]++ })); ok || got != "" {
		t.Errorf("with no plain cause: %q, passed %v", got, ok)
	}
}

func TestNarrowDigestIsNoMistake(t *testing.T) {
	p := toycoin.Short.Params()
	wide := p.Sum
	p.Sum = func(header []byte) powhash.Digest {
		digest := wide(header).LE()
		clear(digest[:24])
		return powhash.DigestFromLE(digest)
	}
	p.KnownDigest = p.Sum(p.KnownHeader)
	if got, ok := guess(t, p, p.Sum); !ok {
		t.Errorf("it failed: %s", got)
	}
	if got, ok := guess(t, p, func(h []byte) powhash.Digest { h[0]++; return p.Sum(h) }); ok || got != "" {
		t.Errorf("its zeros led to a guess: %q, passed %v", got, ok)
	}
}

func TestSumThatKeepsState(t *testing.T) {
	p := toycoin.Short.Params()
	right, calls := p.Sum, byte(0)
	p.Sum = func(header []byte) powhash.Digest {
		calls++
		return right(append([]byte{header[0] + calls}, header[1:]...))
	}
	if got, _ := guess(t, p, right); !strings.Contains(got, "keep state") {
		t.Errorf("got %q", got)
	}
}
