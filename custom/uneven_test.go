package custom_test

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/custom/internal/toycoin"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// Of every 2^20 nonces, the last 2^14 are a burst.
func inBurst(nonce uint64) bool { return nonce>>14&63 == 63 }

// uneven returns a coin whose digest is zero for the odd nonces of a burst, and has only
// its top 32 bits zero for the even nonces.
func uneven() custom.Params {
	p := toycoin.Short.Params()
	even := p.Sum
	p.Scan = nil
	p.Sum = func(header []byte) powhash.Digest {
		nonce := binary.LittleEndian.Uint64(header[toycoin.Short.NonceAt:])
		if inBurst(nonce) {
			return powhash.DigestFromLE([32]byte{27: byte(1 - nonce%2)})
		}
		return even(header)
	}
	p.Kernel = strings.Replace(p.Kernel, "// The end.", `
		if ((nonce >> 14 & 63) == 63) {
			for (int i = 0; i < 8; i++) digest[i] = 0;
			digest[6] = (u32)(1 - nonce % 2) << 24;
		}`, 1)
	return p
}

func TestUnevenDigestsLoseNoSolution(t *testing.T) {
	p := uneven()
	a := newAlgorithm(t, p)
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		h := conformance.Open(t, a, powhash.Config{Device: d, LaunchTime: time.Second})
		for _, start := range []uint64{5, math.MaxUint64 - 3<<20 + 1} { // the second ends at the last nonce
			job := powhash.Job{Work: powhash.Work{Header: p.KnownHeader}, Target: conformance.Hardest, Start: start, Count: 3 << 20}
			var got, want []uint64
			for i := range job.Count {
				if nonce := start + i; inBurst(nonce) && nonce%2 == 1 {
					want = append(want, nonce)
				}
			}
			for _, s := range conformance.Solve(t, h, job) {
				got = append(got, s.Nonce)
			}
			if !slices.Equal(got, want) {
				t.Errorf("from %#x: %d solutions, want %d (-want +got), cut if long:\n%.2000s", start, len(got), len(want), cmp.Diff(want, got))
			}
		}
	})
}

func TestSearchOfUnevenDigestsResumes(t *testing.T) {
	p := uneven()
	a := newAlgorithm(t, p)
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		h := conformance.Open(t, a, powhash.Config{Device: d, LaunchTime: time.Second})
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		job := powhash.Job{Work: powhash.Work{Header: p.KnownHeader}, Target: conformance.Hardest, Count: 1 << 20}
		before := 0
		done, err := h.Search(ctx, job, func(powhash.Solution) bool {
			if before++; before == 3000 {
				cancel()
			}
			return true
		})
		wantError(t, err, "canceled")
		job.Start, job.Count = done, job.Count-done
		if after := len(conformance.Solve(t, h, job)); before != 3000 || before+after != 1<<13 {
			t.Errorf("%d solutions before the cancellation and %d after it, want 3000 and %d", before, after, 1<<13-3000)
		}
	})
}

// A sample of an overflow is unlikely to hold the one wrong hit.
func TestMistakeAmongUnevenDigestsEndsTheSearch(t *testing.T) {
	p := uneven()
	p.Kernel = strings.Replace(p.Kernel, "if ((nonce >> 14", "if (nonce == 0x100002 || (nonce >> 14", 1)
	a := newAlgorithm(t, p)
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		h, err := a.New(context.Background(), powhash.Config{Device: d, LaunchTime: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		defer h.Close()
		job := powhash.Job{Work: powhash.Work{Header: p.KnownHeader}, Target: conformance.Hardest, Count: 2 << 20}
		_, err = h.Search(context.Background(), job, keepGoing)
		wantError(t, err, "keeps giving wrong results", "nonce 0x100002 ")
	})
}
