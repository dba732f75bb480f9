package engine

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
)

// An Answer is a hash that is known from outside the kernel under test.
type Answer struct {
	powhash.Work
	powhash.Result
}

// HexAnswer reads an answer from constants. A mistyped constant fails the self-test.
func HexAnswer(header, digest string) (a Answer) {
	a.Header, _ = hex.DecodeString(header)
	_ = a.Digest.UnmarshalText([]byte(digest))
	return a
}

// WithMix returns the answer with a height, and a mix from a constant.
func (a Answer) WithMix(height uint64, mix string) Answer {
	bytes, _ := hex.DecodeString(mix)
	copy(a.Mix[:], bytes)
	a.Height = height
	return a
}

// ReferenceAnswer returns what the reference gives for a fixed header. It is for the
// self-test of a device, and needs an algorithm with no epochs and a quick hash.
func (s Spec) ReferenceAnswer() Answer {
	header := make([]byte, s.Headers[0].Size)
	for i := range header {
		header[i] = byte(0x9d * (i + 1))
	}
	kernel := s.backend(Reference).loneKernel()
	b := Batch{Work: []powhash.Work{{Header: header}}, Out: make([]powhash.Result, 1)}
	_ = kernel.Hash(context.Background(), b) // it fails only if told to stop
	return Answer{b.Work[0], b.Out[0]}
}

var errWrongAnswer = errors.New("it gave a wrong answer")

// selfTest takes the known answer through every path of the chosen kernel, and
// again with the full dataset if the Hasher will use one.
func (chosen choice) selfTest(ctx context.Context, spec *Spec, c powhash.Config) error {
	if spec.SelfTest == nil {
		return nil
	}
	quick, known := spec.SelfTest()
	trial := choice{backend: quick.backend(chosen.backend.Name), width: chosen.width, threads: 1}
	setup := trial.setup(ctx, &quick, powhash.Config{FullDataset: c.FullDataset, Device: c.Device})
	if err := trial.answer(ctx, setup, known); err != nil {
		return fmt.Errorf("powhash: the %s backend of %s failed its self-test: %w", chosen.backend.Name, spec.Name, err)
	}
	return nil
}

func (chosen choice) answer(ctx context.Context, setup Setup, known Answer) error {
	if sum := chosen.backend.Sum; sum != nil && sum(known.Header) != known.Digest {
		return errWrongAnswer
	}
	if !setup.Spec.HasDataset() {
		return chosen.answerWith(ctx, setup.Spec, nil, known)
	}
	source := setup.Spec.Epochs(setup)
	number, _, err := source.EpochAt(known.Height)
	if err != nil {
		return err
	}
	cache, err := source.Build(ctx, number)
	if err != nil {
		return err
	}
	defer cache.Free()
	err = chosen.answerWith(ctx, setup.Spec, cache, known)
	if _, datasetSize := source.Sizes(number); err != nil || datasetSize == 0 {
		return err
	}

	dataset, err := source.NewDataset(cache)
	if err != nil {
		return err
	}
	defer dataset.Free()
	if err := dataset.Fill(ctx); err != nil {
		return err
	}
	return chosen.answerWith(ctx, setup.Spec, dataset, known)
}

func (chosen choice) answerWith(ctx context.Context, spec *Spec, data epoch.Data, known Answer) error {
	w := &worker{choice: chosen}
	if err := w.makeKernel(); err != nil {
		return err
	}
	defer w.scratch.Free()

	// A lone hash has a path of its own.
	for _, lanes := range slices.Compact([]int{1, chosen.width}) {
		b := Batch{slices.Repeat([]powhash.Work{known.Work}, lanes), make([]powhash.Result, lanes), data}
		if err := w.kernel.Hash(ctx, b); err != nil {
			return err
		}
		for _, got := range b.Out {
			if got != known.Result {
				return fmt.Errorf("%w: the digest %v, for %v", errWrongAnswer, got.Digest, known.Digest)
			}
		}
	}
	if scanner, ok := w.kernel.(Scanner); ok {
		r := Range{Work: known.Work, Target: known.Digest.BE(), Epoch: data}
		return findInEachLane(ctx, scanner, r, spec.Nonce(known.Header))
	}
	return nil
}

// mostScanLanes is at least as many nonces as any Scanner has in flight.
const mostScanLanes = 64

// findInEachLane scans ranges that put a winning nonce in each of a Scanner's lanes.
func findInEachLane(stop Stop, scanner Scanner, r Range, nonce uint64) error {
	for lane := range min(mostScanLanes, nonce+1) {
		r.Start, r.Count = nonce-lane, lane+1
		candidates, err := scanner.Scan(stop, r, nil)
		if err != nil {
			return err
		}
		if !slices.Contains(candidates, nonce) {
			return errWrongAnswer
		}
	}
	return nil
}
