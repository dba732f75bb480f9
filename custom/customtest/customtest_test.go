package customtest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/custom/internal/toycoin"
	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/testing/conformance"
)

func says(err error, words string) bool { return err != nil && strings.Contains(err.Error(), words) }

func TestRightCoin(t *testing.T) {
	tried, err := Check(context.Background(), toycoin.Short.Params())
	if err != nil || !slices.Contains(tried, "scan") {
		t.Fatalf("%q: %v", tried, err)
	}
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		if !strings.Contains(strings.Join(tried, "\n"), d.Name) {
			t.Errorf("%q lacks %s", tried, d.Name)
		}
	})
}

func TestSumAlone(t *testing.T) {
	p := toycoin.Short.Params()
	p.Scan, p.Kernel = nil, ""
	if tried, err := Check(context.Background(), p); err != nil || len(tried) > 0 {
		t.Errorf("%q: %v", tried, err)
	}
	p.KnownDigest = powhash.Digest{}
	if _, err := Check(context.Background(), p); !says(err, "KnownDigest") {
		t.Errorf("with a wrong answer: %v", err)
	}
	if _, err := Check(context.Background(), custom.Params{}); !says(err, "Name") {
		t.Errorf("with no Params: %v", err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := Check(ctx, toycoin.Short.Params()); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// rare is a nonce that New does not try. Check tries it in its first round, so even a slow machine reaches it.
const rare = 5

func passesNew(t *testing.T, p custom.Params, d powhash.Device) {
	t.Helper()
	a, err := custom.NewAlgorithm(p)
	if err != nil {
		t.Fatal(err)
	}
	conformance.Open(t, a, powhash.Config{Device: d})
}

func TestRareMistakeOfScan(t *testing.T) {
	p := toycoin.Short.Params()
	right := p.Scan
	p.Scan = func(job []uint32, first uint64, top []uint32) {
		right(job, first, top)
		if i := rare - first; i < uint64(len(top)) {
			top[i]++
		}
	}
	passesNew(t, p, powhash.Device{})
	tried, err := Check(context.Background(), p)
	if !says(err, "nonce   0x5\n") {
		t.Errorf("Check: %v", err)
	}
	if diff := cmp.Diff([]string{"scan"}, tried); diff != "" {
		t.Errorf("backends tried (-want +got):\n%s", diff)
	}
}

func TestRareMistakeOfKernel(t *testing.T) {
	p := toycoin.Short.Params()
	p.Scan, p.Kernel = nil, strings.Replace(p.Kernel, "// The end.", "digest[2] += nonce == 5;", 1)
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		passesNew(t, p, d)
		if _, err := Check(context.Background(), p); !says(err, "nonce   0x5\n") || !says(err, d.Name) || !says(err, "are digest[2];") {
			t.Error(err)
		}
	})
}

// A forgetful Hasher loses each search's first solution.
type forgetful struct{ powhash.Hasher }

func (h forgetful) Search(ctx context.Context, job powhash.Job, found func(powhash.Solution) bool) (uint64, error) {
	n := 0
	return h.Hasher.Search(ctx, job, func(s powhash.Solution) bool { n++; return n == 1 || found(s) })
}

func TestMissedSolution(t *testing.T) {
	a, err := custom.NewAlgorithm(toycoin.Short.Params())
	if err != nil {
		t.Fatal(err)
	}
	c := checker{algorithm: a, code: usercode.Of(a)}
	if c.runs, err = c.code.ShortRuns(context.Background()); err != nil {
		t.Fatal(err)
	}
	err = c.checkSearches(context.Background(), forgetful{conformance.Open(t, a, powhash.Config{})}, c.missedByScan)
	if !says(err, "missed nonce") {
		t.Error(err)
	}
}
