package yescrypt

import (
	"context"
	"errors"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// r decides how a block is cut into chunks and how full the last one is. On an NVIDIA
// card it also chooses among kernels, most of which no preset uses.
func TestEveryROnDevices(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		config := powhash.Config{Device: d}
		if d.GPU { // PoCL has a cache of its own
			config.CacheDir = t.TempDir()
		}
		work := make([]powhash.Work, 11)
		for i := range work {
			work[i].Header = append(make([]byte, 79), byte(i))
		}
		for _, version := range []Version{Version05, Version10} {
			for r := minR; r <= maxR; r++ {
				a := unchecked(Params{Version: version, N: 32, R: r, Pers: "every r"})
				want := hashOnce(t, a, powhash.Config{Backend: "reference"}, work)
				for i, got := range hashOnce(t, a, config, work) {
					if got != want[i] {
						t.Errorf("%s: hash %d is %v, want %v", a.Name(), i, got.Digest, want[i].Digest)
					}
				}
			}
		}
	})
}

// hashOnce opens a Hasher for one batch, and closes it.
func hashOnce(t *testing.T, a *Algorithm, config powhash.Config, work []powhash.Work) []powhash.Result {
	t.Helper()
	h, err := a.New(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	results := make([]powhash.Result, len(work))
	if err := errors.Join(h.HashBatch(context.Background(), work, results), h.Close()); err != nil {
		t.Fatal(err)
	}
	return results
}
