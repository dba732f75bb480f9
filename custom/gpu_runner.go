package custom

import (
	"bytes"
	"context"
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
)

// A device never sees a header. It hashes inputs, each a powhash_input of entry.cl: the
// nonce, padding up to jobAt, and the job. To the package gpu those are the headers.
const jobAt = 16

// A runner turns headers into inputs for the device's own Runner. That way Precompute runs
// outside the Runner's lock, and can be cancelled between headers.
type runner struct {
	engine.Runner
	encoder
	searched atomic.Pointer[encoded] // the last header scanned, so that Precompute runs once for each search
}

type encoded struct{ header, input []byte }

func openDevice(ctx context.Context, code *usercode.Code, setup engine.Setup) (engine.Runner, error) {
	runs, err := code.ShortRuns(ctx)
	if err != nil {
		return nil, err
	}
	job, err := code.Job(code.Known.Header)
	if err != nil {
		return nil, err
	}
	e := encoder{code, jobAt + 16*gpu.Groups(len(job), 4)}
	setup.Spec = &engine.Spec{Name: setup.Spec.Name, Headers: []engine.HeaderFormat{{Size: e.inputSize}}, NonceBits: 64}
	device, err := gpu.Opener(func(card *gpu.Card) (gpu.Program, error) { return newProgram(card, e, runs) })(ctx, setup)
	if err != nil {
		return nil, err
	}
	return &runner{Runner: device, encoder: e}, nil
}

func (r *runner) Hash(ctx context.Context, b engine.Batch) (busy time.Duration, err error) {
	if b.Work, err = r.encode(ctx, b.Work); err != nil {
		return 0, err
	}
	return r.Runner.Hash(ctx, b)
}

func (r *runner) Scan(ctx context.Context, nonces engine.Range, candidates []uint64) ([]uint64, time.Duration, error) {
	last := r.searched.Load()
	if last == nil || !bytes.Equal(last.header, nonces.Header) {
		inputs, err := r.encode(ctx, []powhash.Work{nonces.Work})
		if err != nil {
			return nil, 0, err
		}
		last = &encoded{bytes.Clone(nonces.Header), inputs[0].Header}
		r.searched.Store(last)
	}
	nonces.Header = last.input
	return r.Runner.Scan(ctx, nonces, candidates)
}

// An encoder turns headers into a device's inputs, by calling Precompute.
type encoder struct {
	code      *usercode.Code
	inputSize int
}

func (e encoder) encode(ctx context.Context, work []powhash.Work) ([]powhash.Work, error) {
	inputs, all := make([]powhash.Work, len(work)), make([]byte, len(work)*e.inputSize)
	var job []uint32
	for i, w := range work {
		if i == 0 || !e.sameJob(w.Header, work[i-1].Header) {
			err := ctx.Err()
			if err == nil {
				job, err = e.code.Job(w.Header)
			}
			if err != nil {
				return nil, err
			}
		}
		input := all[i*e.inputSize:][:e.inputSize]
		binary.LittleEndian.PutUint64(input, e.code.Layout.Nonce(w.Header))
		for j, word := range job {
			binary.LittleEndian.PutUint32(input[jobAt+4*j:], word)
		}
		inputs[i].Header = input
	}
	return inputs, nil
}

// sameJob reports whether two headers differ only in their nonces.
func (e encoder) sameJob(a, b []byte) bool {
	from := e.code.Layout.NonceAt(a)
	to := from + e.code.Layout.NonceBits/8
	return bytes.Equal(a[:from], b[:from]) && bytes.Equal(a[to:], b[to:])
}
