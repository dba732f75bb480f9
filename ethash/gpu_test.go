package ethash

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
)

// agree fails unless h hashes some inputs at each height as the reference does.
func agree(t *testing.T, h powhash.Hasher, heights ...uint64) {
	t.Helper()
	reference := conformance.Open(t, h.Info().Algorithm, powhash.Config{Backend: engine.Reference})
	for _, height := range heights {
		job := powhash.Job{Work: NewWork([32]byte{1, 31: 2}, 0, height), Target: conformance.Easiest, Start: 1<<32 - 20, Count: 70}
		got, want := conformance.Solve(t, h, job), conformance.Solve(t, reference, job)
		if diff := cmp.Diff(want, got, conformance.CmpHashes); diff != "" {
			t.Errorf("solutions at height %d (-want +got):\n%s", height, diff)
		}
	}
}

// An interrupted program has its call cancelled just as it is told of a fault.
type interrupted struct{ gpu.Program }

func (p interrupted) Load(s *gpu.Stream, height uint64, data epoch.Data, suspect bool) {
	if suspect {
		s.Fail(context.Canceled)
	}
	p.Program.Load(s, height, data, suspect)
}

func TestDamagedDatasetIsRebuiltAfterACancellation(t *testing.T) {
	a := tiny(shortEthash)
	spec := *engine.SpecOf(a)
	spec.OpenDevice = gpu.Opener(func(card *gpu.Card) (gpu.Program, error) {
		p, err := a.variant.newProgram(card)
		return interrupted{p}, err
	})
	fitted := engine.NewAlgorithm(a, spec)
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		spy := new(drivertest.Spy)
		h, err := fitted.New(context.Background(), powhash.Config{Device: spy.On(d)})
		if err != nil {
			t.Fatal(err)
		}
		defer h.Close()
		if err := errors.Join(h.Prepare(context.Background(), 0, 0), spy.Damage(0, 32<<10)); err != nil {
			t.Fatal(err)
		}
		job := powhash.Job{Work: NewWork([32]byte{}, 0, 0), Target: powhash.Target{0x80}, Count: 64}
		if _, err := h.Search(context.Background(), job, func(powhash.Solution) bool { return true }); !errors.Is(err, context.Canceled) {
			t.Fatalf("the damaged search gave %v", err)
		}
		agree(t, h, 0)
	})
}

// The dataset outgrows one buffer, and fits in one buffer again once ECIP-1099 doubles the epoch length.
func TestDatasetInParts(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles kernels")
	a := tiny(shortEtchash)
	a.variant.dag.DatasetGrowth = 64 << 10
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		spy := &drivertest.Spy{MaxAlloc: 200 << 10}
		agree(t, conformance.Open(t, a, powhash.Config{Device: spy.On(d)}), 0, 39, 40)
	})
}

// The largest dataset of a range across ECIP-1099 is not its last.
func TestDeviceAdmitsByTheLargestEpoch(t *testing.T) {
	spy := &drivertest.Spy{Memory: 3 << 30, MaxAlloc: 3 << 30}
	h := conformance.Open(t, Etchash, powhash.Config{Device: spy.On(drivertest.CardNamed("h100").Idle())})
	err := h.Prepare(context.Background(), 11_699_999, 11_700_000)
	if !errors.Is(err, powhash.ErrMemory) || !strings.Contains(err.Error(), "needs 4.1") {
		t.Errorf("got %v", err)
	}
}

func TestLayouts(t *testing.T) {
	const threadShared = 7*16 + 4 // a Staging and a slot
	conformance.LayoutCase{Algorithm: Etchash, Height: 25_800_000, NewProgram: Etchash.variant.newProgram, Busy: func(p gpu.Program) gpu.Grid {
		size := p.(*gpuProgram).groupSize
		return gpu.Grid{Groups: int(p.Plan().Grain) / size, GroupSize: size, Shared: size * threadShared}
	}}.Run(t)
}
