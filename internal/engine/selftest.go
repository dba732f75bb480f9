package engine

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
)

// An Answer is a hash that is known from outside the kernels.
type Answer struct {
	powhash.Work
	powhash.Result

	// Spec, if not nil, is the algorithm that gives this answer: one with the
	// same backends as the algorithm under test, but cheaper parameters.
	Spec *Spec
}

// HexAnswer reads an answer from constants. A slip in one fails the self-test.
func HexAnswer(header, digest string) (a Answer) {
	a.Header, _ = hex.DecodeString(header)
	_ = a.Digest.UnmarshalText([]byte(digest))
	return a
}

var errWrongAnswer = errors.New("it gave a wrong answer")

// selfTest takes the known answer through every path of the planned kernel.
func (p plan) selfTest(ctx context.Context, spec *Spec) error {
	known := spec.SelfTest()
	if known.Spec != nil {
		spec = known.Spec
		p.backend = spec.Backends[slices.IndexFunc(spec.Backends, func(b Backend) bool { return b.Name == p.backend.Name })]
	}
	p.threads = 1
	trial := NewAlgorithm(nil, *spec)
	h, _ := trial.assemble(p, powhash.Config{})
	if err := errors.Join(h.answer(ctx, known, p.width), h.scanLanes(ctx, known), h.Close()); err != nil {
		return fmt.Errorf("powhash: the %s backend of %s failed its self-test: %w", p.backend.Name, spec.Name, err)
	}
	return nil
}

func (h *hasher) answer(ctx context.Context, known Answer, width int) error {
	alone, err := h.Hash(ctx, known.Work)
	if err != nil {
		return err
	}
	lanes := make([]powhash.Result, width)
	if err := h.HashBatch(ctx, slices.Repeat([]powhash.Work{known.Work}, width), lanes); err != nil {
		return err
	}
	var searched powhash.Result
	job := powhash.Job{Work: known.Work, Target: known.Digest.BE(), Start: h.spec.Nonce(known.Header), Count: 1}
	if _, err := h.Search(ctx, job, func(s powhash.Solution) bool { searched = s.Result; return false }); err != nil {
		return err
	}
	if slices.ContainsFunc(append(lanes, alone, searched), func(r powhash.Result) bool { return r != known.Result }) {
		return errWrongAnswer
	}
	return nil
}

// mostScanLanes is at least as many nonces as any Scanner has in flight.
const mostScanLanes = 64

// scanLanes makes a Scanner find the known nonce in each of its lanes.
func (h *hasher) scanLanes(ctx context.Context, known Answer) error {
	w, err := h.cpu.borrow(ctx)
	if err != nil {
		return err
	}
	defer h.cpu.giveBack(w)
	scanner, ok := w.kernel.(Scanner)
	if !ok {
		return nil
	}
	epoch, err := h.acquire(ctx, known.Height)
	if err != nil {
		return err
	}
	defer epoch.Release()

	nonce := h.spec.Nonce(known.Header)
	for lane := range min(mostScanLanes, nonce+1) {
		r := Range{Work: known.Work, Target: known.Digest.BE(), Start: nonce - lane, Count: lane + 1, Epoch: epoch}
		candidates, err := scanner.Scan(ctx, r, nil)
		if err != nil {
			return err
		}
		if !slices.Contains(candidates, nonce) {
			return errWrongAnswer
		}
	}
	return nil
}
