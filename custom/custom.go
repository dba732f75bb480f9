// Package custom makes a [powhash.Algorithm] of a hash function that you already have
// in Go, such as X11. It then has what the built-in ones have on a CPU: threads, an
// exact Search, cancellation, and a [powhash.Verifier] that holds under overload.
//
// [Params.Sum] alone gives the backend "reference". [Params.Scan] adds a faster search on
// a CPU, and [Params.Kernel], one function in C, runs it on any GPU through OpenCL or
// CUDA. Import a driver for that: this package has none, and keeps a program static.
// The guide is https://github.com/powhash/powhash/blob/main/docs/custom.md, and
// package [github.com/powhash/powhash/custom/customtest] is for your tests.
//
// Nothing is registered; call [powhash.Register] if [powhash.Lookup] should know the name.
package custom

import (
	"context"
	"slices"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
)

// Algorithm is a user's function with its [Params]. It implements [powhash.Algorithm].
type Algorithm struct {
	algorithm
	holder
}

type holder = usercode.Holder // so that the field is not exported

// NewAlgorithm returns the algorithm that p describes. It calls none of p's functions,
// and compiles nothing.
func NewAlgorithm(p Params) (*Algorithm, error) {
	p = p.withDefaults()
	if err := p.check(); err != nil {
		return nil, err
	}
	code := &usercode.Code{
		Layout:     engine.Spec{Name: p.Name, Headers: []engine.HeaderFormat{{Size: p.HeaderSize, NonceAt: p.NonceAt}}, NonceBits: p.NonceBits},
		Known:      engine.Answer{Work: powhash.Work{Header: slices.Clone(p.KnownHeader)}, Result: powhash.Result{Digest: p.KnownDigest}},
		Sum:        p.Sum,
		Precompute: p.Precompute,
		Scan:       p.Scan,
		Kernel:     strings.TrimPrefix(p.Kernel, byteOrderMark),
	}
	a := &Algorithm{holder: usercode.Hold(code)}
	a.algorithm = engine.NewAlgorithm(a, newSpec(code, p.Diff1))
	return a, nil
}

// Some editors begin a file with a byte-order mark. A compiler allows one only at the start of
// the whole source, where the prelude stands.
const byteOrderMark = "\ufeff"

// newSpec has no SelfTest, because the engine would answer a wrong Scan by falling back
// to the reference. [checkOnCPU] takes its place.
func newSpec(code *usercode.Code, diff1 powhash.Target) engine.Spec {
	var backends []engine.Backend
	if code.Scan != nil {
		backends = append(backends, engine.Backend{Name: "scan", New: func(int, []byte) engine.Kernel { return &scanner{kernel: kernel{code}} }})
	}
	backends = append(backends, engine.Backend{Name: engine.Reference, New: func(int, []byte) engine.Kernel { return kernel{code} }})

	spec := code.Layout
	spec.Diff1 = diff1
	spec.Backends = func(cpu.Core) []engine.Backend { return backends }
	if code.Kernel != "" {
		spec.UserKernel = true
		spec.OpenDevice = func(ctx context.Context, setup engine.Setup) (engine.Runner, error) {
			return openDevice(ctx, code, setup)
		}
	}
	return spec
}

// checkOnCPU compares Sum with the known answer, and Scan with Sum.
func checkOnCPU(ctx context.Context, code *usercode.Code) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := code.CheckSum(); err != nil || code.Scan == nil {
		return err
	}
	runs, err := code.ShortRuns(ctx)
	if err != nil {
		return err
	}
	if err := code.CheckScan(ctx, runs); err != nil {
		return err
	}
	return code.CheckSpread("Scan", slices.Concat(runs...))
}
