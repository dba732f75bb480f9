package gpu_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/bits"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// sumSource is a hash whose top word depends on the place of every byte.
const sumSource = `
KERNEL(1) sum(GLOBAL const u32 *headers, u32 stride, GLOBAL u32 *results) {
	u32 top = 0;
	for (u32 w = 0; w < stride; w++) top = rotl32(top ^ headers[thread_id() * stride + w], 7) * 0x9e3779b1;
	for (u32 w = 0; w < 8; w++) results[8 * thread_id() + w] = w == 7 ? top : 0;
}`

type sumKernel struct{}

func (sumKernel) Hash(_ engine.Stop, b engine.Batch) error {
	for i, w := range b.Work {
		var top uint32
		for _, word := range gpu.Words(w.Header, (len(w.Header)+3)&^3) {
			top = bits.RotateLeft32(top^word, 7) * 0x9e3779b1
		}
		var digest [32]byte
		binary.BigEndian.PutUint32(digest[:], top)
		b.Out[i] = powhash.Result{Digest: powhash.DigestFromBE(digest)}
	}
	return nil
}

type sumProgram struct {
	gpu.NoHeights
	*gpu.BatchScanner
	spec   *engine.Spec
	module *gpu.Module
}

func newSumProgram(c *gpu.Card) (_ gpu.Program, err error) {
	p := &sumProgram{spec: c.Setup.Spec}
	if p.module, err = c.Build(gpu.BatchScannerSource + sumSource); err != nil {
		return nil, err
	}
	p.BatchScanner, err = c.NewBatchScanner(p.module, 50)
	return p, err
}

func (p *sumProgram) SelfTest() (gpu.Program, engine.Answer) { return p, p.spec.ReferenceAnswer() }

func (p *sumProgram) Scan(s *gpu.Stream, r engine.Range, hits *gpu.Buffer) {
	p.BatchScanner.Scan(s, p, r, hits)
}

func (p *sumProgram) Hash(s *gpu.Stream, in gpu.Inputs) {
	s.Launch(p.module, "sum", gpu.Grid{Groups: in.Count, GroupSize: 1}, in.Headers, uint32(in.Stride()), in.Results)
}

func sumAlgorithm(formats ...engine.HeaderFormat) powhash.Algorithm {
	reference := engine.Backend{Name: "reference", New: func(int, []byte) engine.Kernel { return sumKernel{} }}
	spec := engine.Spec{
		Name: "sum", Headers: formats, NonceBits: 32,
		Backends:   func(cpu.Core) []engine.Backend { return []engine.Backend{reference} },
		OpenDevice: gpu.Opener(newSumProgram),
	}
	spec.SelfTest = func() (engine.Spec, engine.Answer) { return spec, spec.ReferenceAnswer() }
	a := engine.NewAlgorithm(nil, spec)
	return &a
}

func TestBatchScannerTakesAnyHeader(t *testing.T) {
	formats := []engine.HeaderFormat{{Size: 5, NonceAt: 1}, {Size: 80, NonceAt: 76}, {Size: 181, NonceAt: 78}, {Size: 256, NonceAt: 251}}
	a := sumAlgorithm(formats...)
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		onCPU, onDevice := conformance.Open(t, a, powhash.Config{}), conformance.Open(t, a, powhash.Config{Device: d})
		for _, format := range formats {
			work := powhash.Work{Header: bytes.Repeat([]byte{0xa5}, format.Size)}
			job := powhash.Job{Work: work, Target: powhash.Target{0x80}, Start: 0x80ffffc0, Count: 130}
			got, want := conformance.Solve(t, onDevice, job), conformance.Solve(t, onCPU, job)
			if len(want) == 0 {
				t.Fatalf("%+v: the CPU found no solution", format)
			}
			if diff := cmp.Diff(want, got, conformance.CmpHashes); diff != "" {
				t.Fatalf("%+v: solutions (-want +got):\n%s", format, diff)
			}
			out := make([]powhash.Result, 2)
			err := onDevice.HashBatch(context.Background(), []powhash.Work{want[0].Work, want[1].Work}, out)
			if err != nil {
				t.Errorf("%+v: HashBatch: %v", format, err)
			}
			if diff := cmp.Diff([]powhash.Result{want[0].Result, want[1].Result}, out, conformance.CmpHashes); diff != "" {
				t.Errorf("%+v: HashBatch (-want +got):\n%s", format, diff)
			}
		}
		_, err := sumAlgorithm(engine.HeaderFormat{Size: 257}).New(context.Background(), powhash.Config{Device: d})
		if !errors.Is(err, powhash.ErrUnavailable) {
			t.Errorf("a header of 257 bytes: %v", err)
		}
	})
}
