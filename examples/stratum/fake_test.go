package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash"
)

// A fakeAlgorithm opens Hashers that build nothing and find a share every millisecond, for
// tests in which the pool does not check them.
type fakeAlgorithm struct {
	powhash.Algorithm

	// fail returns the error of a search, or nil. It may itself be nil.
	fail func(d powhash.Device, height uint64) error
}

// fake has the miner hash with a fakeAlgorithm, on the devices if there are any.
func fake(o *options, fail func(powhash.Device, uint64) error, devices ...powhash.Device) {
	o.algorithm = fakeAlgorithm{o.algorithm, fail}
	if devices != nil {
		o.configs = nil
	}
	for _, d := range devices {
		o.configs = append(o.configs, powhash.Config{Device: d})
	}
}

func card(id int) powhash.Device {
	return powhash.Device{Backend: "fake", ID: fmt.Sprint(id), Name: "card", GPU: true}
}

func (a fakeAlgorithm) New(_ context.Context, c powhash.Config) (powhash.Hasher, error) {
	return &fakeHasher{algorithm: a, device: c.Device}, nil
}

type fakeHasher struct {
	powhash.Hasher
	algorithm fakeAlgorithm
	device    powhash.Device
	hashes    atomic.Uint64

	backgroundErr atomic.Value
}

func (h *fakeHasher) Search(ctx context.Context, job powhash.Job, found func(powhash.Solution) bool) (done uint64, err error) {
	if fail := h.algorithm.fail; fail != nil {
		if err := fail(h.device, job.Height); err != nil {
			return 0, err
		}
	}
	for ; ctx.Err() == nil; done++ {
		h.hashes.Add(1)
		found(powhash.Solution{Nonce: job.Start + done})
		time.Sleep(time.Millisecond)
	}
	return done, ctx.Err()
}

func (h *fakeHasher) Info() powhash.Info {
	err, _ := h.backgroundErr.Load().(error)
	return powhash.Info{Backend: "fake", Device: h.device, Threads: 1, Hashes: h.hashes.Load(), BackgroundErr: err}
}

func (h *fakeHasher) Close() error { return nil }
