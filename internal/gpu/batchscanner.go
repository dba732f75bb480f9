package gpu

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// BatchScannerSource is the kernels of a [BatchScanner], to be built with the Program's own.
//
//go:embed batchscanner.cl
var BatchScannerSource string

// BatchScannerBytes is the device memory that a [BatchScanner] takes for each hash.
const BatchScannerBytes = templateSize + digestSize

const (
	templateSize = 256 // of the kernels' Template
	scannerGroup = 32
)

// A BatchScanner scans through a Program's Hash, for an algorithm that has no scan kernel of
// its own. The algorithm must have 32-bit nonces and no mix.
type BatchScanner struct {
	module           *Module
	size             uint64
	headers, results *Buffer
}

// NewBatchScanner returns a BatchScanner that hashes up to size headers at a time.
func (c *Card) NewBatchScanner(m *Module, size int64) (_ *BatchScanner, err error) {
	if longest := slices.Max(c.Setup.Spec.HeaderSizes()); longest > templateSize {
		return nil, fmt.Errorf("%w: %s has headers of %d bytes, and a device takes up to %d",
			powhash.ErrUnavailable, c.Setup.Spec.Name, longest, templateSize)
	}
	b := &BatchScanner{module: m, size: uint64(size)}
	if b.headers, err = c.Alloc(size * templateSize); err != nil {
		return nil, err
	}
	b.results, err = c.Alloc(size * digestSize)
	return b, err
}

// Plan is [engine.Planner.Plan] for the Program.
func (b *BatchScanner) Plan() engine.Plan { return engine.Plan{Grain: b.size, LargestBatch: b.size} }

// Scan is [Program.Scan] for p.
func (b *BatchScanner) Scan(s *Stream, p Program, r engine.Range, hits *Buffer) {
	spec := s.card.Setup.Spec
	template := Words(spec.WithNonce(r.Work, 0).Header, templateSize)
	nonceAt := uint32(spec.NonceAt(r.Header))
	for done := uint64(0); done < r.Count && s.Err() == nil; done += b.size {
		in := Inputs{Count: int(min(r.Count-done, b.size)), Length: len(r.Header), Headers: b.headers, Results: b.results}
		grid := Grid{Groups: Groups(in.Count, scannerGroup), GroupSize: scannerGroup}
		s.Launch(b.module, "make_headers", grid, uint32(in.Count), b.headers, template, uint32(in.Stride()), nonceAt, uint32(r.Start+done))
		p.Hash(s, in)
		s.Launch(b.module, "find_hits", grid, uint32(in.Count), b.results, engine.Top32(r.Target), uint32(done), hits)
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
