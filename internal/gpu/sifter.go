package gpu

import (
	_ "embed"
	"encoding/binary"

	"github.com/powhash/powhash/internal/engine"
)

// SifterSource is the kernels of a [Sifter], to be built with the Program's own.
//
//go:embed sifter.cl
var SifterSource string

// SifterBytes is the device memory that a [Sifter] takes for each hash.
const SifterBytes = sifterHeader + 32

const (
	sifterHeader = 112
	sifterGroup  = 32
)

// A Sifter scans through a Program's Hash, for a function that has 32-bit nonces,
// no heights, and no quicker way.
type Sifter struct {
	module           *Module
	size             uint64
	headers, results *Buffer
}

// NewSifter returns a Sifter that hashes up to size headers at a time.
func (d *Device) NewSifter(m *Module, size int64) (_ *Sifter, err error) {
	f := &Sifter{module: m, size: uint64(size)}
	if f.headers, err = d.Alloc(size * sifterHeader); err != nil {
		return nil, err
	}
	f.results, err = d.Alloc(size * 32)
	return f, err
}

// Plan is the Program's.
func (f *Sifter) Plan() Plan { return Plan{Grain: f.size, LargestBatch: f.size} }

// Scan is [Program.Scan] for p.
func (f *Sifter) Scan(s *Stream, p Program, r engine.Range, hits *Buffer) {
	header, words := Words(r.Header, sifterHeader), uint32(len(r.Header)/4)
	nonceWord := uint32(s.device.Setup.Spec.NonceAt[len(r.Header)] / 4)
	for done := uint64(0); done < r.Count && s.Err() == nil; done += f.size {
		count := int(min(r.Count-done, f.size))
		grid := Grid{Groups: Groups(count, sifterGroup), GroupSize: sifterGroup}
		s.Launch(f.module, "spread", grid, uint32(count), f.headers, header, words, nonceWord, uint32(r.Start+done))
		p.Hash(s, Inputs{Count: count, Length: len(r.Header), Headers: f.headers, Results: f.results})
		s.Launch(f.module, "sift", grid, uint32(count), f.results, binary.BigEndian.Uint32(r.Target[:]), uint32(done), hits)
	}
}

// Words returns b, padded with zeros to a size, as a kernel's argument.
func Words(b []byte, size int) []uint32 {
	words := make([]uint32, size/4)
	for i := range b {
		words[i/4] |= uint32(b[i]) << (i % 4 * 8)
	}
	return words
}
