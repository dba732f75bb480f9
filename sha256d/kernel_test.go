package sha256d

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/sha2"
)

// eachKernel runs f for every fast backend, and skips by name those that cannot run here.
func eachKernel[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, f func(T, *kernel)) {
	for _, m := range fastBackends(cpu.Host) {
		t.Run(m.name, func(t T) {
			if !m.available {
				t.Skip("not on this machine")
			}
			f(t, newKernel(m))
		})
	}
}

func stdlibSum(data []byte) [32]byte {
	inner := sha256.Sum256(data)
	return sha256.Sum256(inner[:])
}

// stdlibTop returns the top 32 bits of the digest of header with a nonce.
func stdlibTop(header []byte, nonce uint64) uint32 {
	digest := stdlibSum(binary.LittleEndian.AppendUint32(header[:76:76], uint32(nonce)))
	return binary.LittleEndian.Uint32(digest[28:])
}

func seededBytes(seed, n int) []byte {
	p := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(p)
	return p
}

func seededBatch(n int) engine.Batch {
	b := engine.Batch{Work: make([]powhash.Work, n), Out: make([]powhash.Result, n)}
	for i := range n {
		b.Work[i].Header = seededBytes(n+i, 80)
		b.Out[i].Mix[0] = 1
	}
	return b
}

func rangeWithLimit(header []byte, start, count uint64, limit uint32) engine.Range {
	r := engine.Range{Work: powhash.Work{Header: header}, Start: start, Count: count}
	binary.BigEndian.PutUint32(r.Target[:], limit)
	return r
}

// checkScan requires exactly the nonces whose top 32 bits are within limit.
func checkScan(t *testing.T, k *kernel, header []byte, start, count uint64, limit uint32) {
	t.Helper()
	var want []uint64
	for nonce := start; nonce < start+count; nonce++ {
		if stdlibTop(header, nonce) <= limit {
			want = append(want, nonce)
		}
	}
	got, err := k.Scan(context.Background(), rangeWithLimit(header, start, count, limit), nil)
	if err != nil {
		t.Fatalf("%d nonces from %#x within %#x: %v", count, start, limit, err)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%d nonces from %#x within %#x (-want +got):\n%s", count, start, limit, cmp.Diff(want, got))
	}
}

func TestScanRanges(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		for i, count := range []uint64{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, noncesPerCall, 2*noncesPerCall + 1} {
			for _, start := range []uint64{0, 0xfd, 0x7ffffff9, 1<<32 - count} {
				for _, limit := range []uint32{1 << 28, 3 << 30, math.MaxUint32} {
					checkScan(t, k, seededBytes(i, 80), start, count, limit)
				}
			}
		}
	})
}

// A limit at and just below a digest pins all 32 bits that a lane computed.
func TestScanLimitInEachLane(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		const start, count = 0x12fffff0, 48
		for lane := range count {
			header := seededBytes(lane, 80)
			top := stdlibTop(header, start+uint64(lane))
			checkScan(t, k, header, start, count, top)
			checkScan(t, k, header, start, count, top-1)
		}
	})
}

func TestScanStaysInsideHits(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		const untouched = 0xabcd
		k.prehash.prepare(seededBytes(0, 80), &powhash.Target{})
		for n := 1; n <= 4; n++ {
			got := slices.Repeat([]uint16{untouched}, 4+n+4)
			want := slices.Clone(got)
			clear(want[4 : 4+n])
			k.scan(&k.prehash, 0, got[4:4+n])
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("the masks around a scan of %d (-want +got):\n%s", n, diff)
			}
		}
	})
}

func FuzzScan(f *testing.F) {
	f.Add(seededBytes(0, 80), uint32(math.MaxUint32-20), uint8(100), uint32(1<<31))
	f.Fuzz(func(t *testing.T, data []byte, start uint32, count uint8, limit uint32) {
		header := make([]byte, 80)
		copy(header, data)
		eachKernel(t, func(t *testing.T, k *kernel) {
			checkScan(t, k, header, uint64(start), min(uint64(count)+1, 1<<32-uint64(start)), limit)
		})
	})
}

func TestKernelHash(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		for n := range 2*sha2.Lanes + 3 {
			b := seededBatch(n)
			if err := k.Hash(context.Background(), b); err != nil {
				t.Fatal(err)
			}
			for i, w := range b.Work {
				if want := (powhash.Result{Digest: powhash.DigestFromLE(stdlibSum(w.Header))}); b.Out[i] != want {
					t.Fatalf("header %d of %d: got %v, want %v", i, n, b.Out[i], want)
				}
			}
		}
	})
}

// stopAfter is a Stop that returns nil for the given number of checks.
type stopAfter struct{ checks int }

func (s *stopAfter) Err() error {
	s.checks--
	if s.checks < 0 {
		return context.Canceled
	}
	return nil
}

func TestKernelStopsMidway(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		r := rangeWithLimit(seededBytes(0, 80), 0, 3*noncesPerCall, 0)
		if _, err := k.Scan(&stopAfter{2}, r, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("Scan: got %v, want it canceled", err)
		}
		if err := k.Hash(&stopAfter{1}, seededBatch(2*headersPerCall)); !errors.Is(err, context.Canceled) {
			t.Errorf("Hash: got %v, want it canceled", err)
		}
	})
}

func TestKernelAllocatesNothing(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		ctx, b := context.Background(), seededBatch(sha2.Lanes+1)
		r, candidates := rangeWithLimit(seededBytes(0, 80), 0, 100, 1<<31), make([]uint64, 0, 100)
		allocs := testing.AllocsPerRun(10, func() {
			_ = k.Hash(ctx, b)
			_, _ = k.Scan(ctx, r, candidates)
		})
		if allocs != 0 {
			t.Errorf("got %v allocations, want none", allocs)
		}
	})
}
