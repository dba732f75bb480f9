package custom_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/internal/testing/conformance"
)

func TestBatchStopsBetweenHashes(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	const length, last = 100_000, 50_001 // by then, one call of the kernel has many hashes
	var sums atomic.Int64
	a := newAlgorithm(t, custom.Params{Name: "counted", Sum: func([]byte) powhash.Digest {
		if sums.Add(1) == last {
			cancel()
		}
		return powhash.Digest{}
	}})
	h := conformance.Open(t, a, powhash.Config{Threads: 1})
	sums.Store(0)
	work := slices.Repeat([]powhash.Work{{Header: make([]byte, 80)}}, length)
	if err := h.HashBatch(ctx, work, make([]powhash.Result, length)); !errors.Is(err, context.Canceled) || sums.Load() != last {
		t.Errorf("%v, after %d hashes; it was cancelled in hash %d", err, sums.Load(), last)
	}
}
