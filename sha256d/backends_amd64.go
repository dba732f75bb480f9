//go:build !purego

package sha256d

import (
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/sha2"
)

// fastBackends returns every fast backend of this architecture, fastest first.
func fastBackends(core cpu.Core) []fastBackend {
	list := []fastBackend{
		{
			name: "avx512", available: cpu.AVX512,
			scan: scanAVX512, ways: 16, batch: sha2.AVX512, single: sha2.Serial(),
			load: loadAVX2, store: storeAVX2,
		},
		{
			name: "avx512+sha-ni", available: cpu.AVX512 && cpu.SHANI,
			scan: scanAVX512SHANI, ways: 8, batch: sha2.AVX512, single: sha2.SHANI,
			load: loadAVX2, store: storeAVX2,
		},
		{
			name: "avx2+sha-ni", available: cpu.AVX2 && cpu.SHANI && cpu.AMD,
			scan: scanAVX2SHANI, ways: 8, batch: sha2.SHANI, single: sha2.SHANI,
			load: loadAVX2, store: storeAVX2,
		},
		{
			name: "sha-ni", available: cpu.SHANI,
			scan: scanSHANI, ways: 4, batch: sha2.SHANI, single: sha2.SHANI,
			load: loadGeneric, store: storeGeneric,
		},
		{
			name: "avx2", available: cpu.AVX2,
			scan: scanAVX2, ways: 8, batch: sha2.AVX2, single: sha2.Generic,
			load: loadAVX2, store: storeAVX2,
		},
		generic,
	}
	vector, hybrid := &list[0], &list[1]
	if core.SlowVectors {
		vector.scan = scanAVX512x3
	}
	if core.SharedPorts {
		hybrid.scan, hybrid.ways = scanAVX512Split, 16
	}
	if core.SplitsAVX512 || core.WideDecoder {
		*vector, *hybrid = *hybrid, *vector // the hybrid is faster on this core
	}
	if !core.MixesSSEAndAVX {
		avx2Hybrid := list[2]
		list = append(slices.Delete(list, 2, 3), avx2Hybrid) // it is then the slowest of all
	}
	return list
}

// sum is sumBlocks, with a quicker kernel for the length of a header.
func sum(isa sha2.ISA, data []byte) (digest [32]byte) {
	if isa != sha2.SHANI || len(data) != headerSize {
		return sumBlocks(isa, data)
	}
	sumHeaderSHANI(&digest, (*[headerSize]byte)(data), (*[8]uint32)(&sha2.IV), &sha2.K)
	return digest
}

// headerHasher returns a function that hashes one header. A Verifier's rate is that
// of this function, so the quickest path makes no call or copy that it can avoid.
func headerHasher(isa sha2.ISA) func(header []byte) powhash.Digest {
	if isa != sha2.SHANI {
		return blocksHeaderHasher(isa)
	}
	return func(header []byte) powhash.Digest {
		var digest [32]byte
		sumHeaderSHANI(&digest, (*[headerSize]byte)(header), (*[8]uint32)(&sha2.IV), &sha2.K)
		return powhash.DigestFromLE(digest)
	}
}

// loadAVX2 loads eight lanes at a time, and repeats the last header in any that are
// left over.
func loadAVX2(l *lanes, work []powhash.Work) {
	for lane := 0; lane < len(work); lane += 8 {
		var headers [8]*[headerSize]byte
		for i := range headers {
			headers[i] = (*[headerSize]byte)(work[min(lane+i, len(work)-1)].Header)
		}
		loadEightAVX2(l, &headers, lane)
	}
}

func storeAVX2(l *lanes, n int) {
	for lane := 0; lane < n; lane += 8 {
		storeEightAVX2(l, lane)
	}
}
