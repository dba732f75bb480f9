package conformance

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
)

// A Case is an algorithm to put through the suite, with parameters cheap enough
// to hash some thousands of times on each backend.
type Case struct {
	Algorithm powhash.Algorithm

	// Backends names every CPU backend that the family has on any machine, so
	// that those absent here are skipped by name.
	Backends []string

	// Hashes is the length of batches and ranges. The reference computes four
	// times as many. Make it more than twice the widest kernel, and at least 8.
	Hashes int

	// Heights, for an algorithm that uses them, are taken in turn.
	Heights []uint64

	// Config is the base of each subject's.
	Config powhash.Config

	// NoDevices says that the algorithm runs only on a CPU.
	NoDevices bool

	// Only, if not nil, picks the subjects to run. The device is zero for a CPU.
	Only func(powhash.Device) bool
}

// A trial is one subject's run through the suite.
type trial struct {
	Case
	subject
	*oracle
	hasher powhash.Hasher
}

// Run checks every backend, at every width, and a device of each driver against
// the reference and the contracts of [powhash.Hasher].
func Run(t *testing.T, c Case) {
	have := c.Algorithm.Backends()
	if len(have) == 0 || have[len(have)-1] != "reference" {
		t.Fatalf("the backends %q do not end with the reference", have)
	}
	subjects := widthSubjects(c.Algorithm, c.Config, cpu.Host)
	if !c.NoDevices {
		subjects = append(subjects, deviceSubjects(c.Algorithm, c.Config)...)
	}
	for _, name := range c.Backends {
		if !slices.Contains(have, name) {
			subjects = append(subjects, subject{name: name, missing: errors.New("this machine or build lacks it")})
		}
	}
	o := newOracle(t, c)
	for _, s := range subjects {
		if c.Only == nil || c.Only(s.config.Device) {
			t.Run(s.name, (&trial{Case: c, subject: s, oracle: o}).run)
		}
	}
}

// OtherCores checks the kernels that cores unlike this machine's would choose, so far
// as it has their instructions. They differ only in assembly, so it checks only results.
func OtherCores(t *testing.T, c Case) {
	o := newOracle(t, c)
	for _, core := range cpu.Cores {
		for _, s := range widthSubjects(c.Algorithm, c.Config, core) {
			portable := s.config.Backend == "generic" || s.config.Backend == "reference"
			if portable || core == cpu.Host || runtime.GOARCH != "amd64" {
				continue
			}
			t.Run(core.Name+"/"+s.name, func(t *testing.T) {
				r := &trial{Case: c, subject: s, oracle: o, hasher: Open(t, s.algorithm, s.config)}
				r.guardPages(t)
				for _, w := range r.windows() {
					r.checkSearch(t, w, Easiest)
					r.checkSearch(t, w, w.ranked(len(w.all)/8))
				}
			})
		}
	}
}

func (r *trial) run(t *testing.T) {
	r.skipIfMissing(t)
	r.hasher = Open(t, r.algorithm, r.config)
	fillDatasets(t, r.hasher, r.config, r.Heights...)
	if info := r.hasher.Info(); info.Backend != r.config.Backend+r.config.Device.Backend || info.Algorithm != r.Algorithm {
		t.Fatalf("Info says %s of %v", info.Backend, info.Algorithm)
	}
	t.Run("batches", r.batches)
	t.Run("searches", r.searches)
	t.Run("targets", r.targets)
	t.Run("end of nonces", r.endOfNonces)
	t.Run("stop and resume", r.stopAndResume)
	t.Run("bad input", r.badInput)
	t.Run("cancellation", r.cancellation)
	t.Run("concurrency", r.concurrency)
	if r.onDevice() {
		t.Run("at scale", r.atScale)
		t.Run("device memory", r.deviceMemory)
	} else {
		t.Run("guard pages", r.guardPages)
	}
	if !r.onDevice() && r.config.Backend != engine.Reference { // which may allocate, to stay plain
		t.Run("allocations", r.allocations)
	}
	t.Run("close", r.closing)
}
