package conformance

import (
	"cmp"
	"context"
	"errors"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/testing/drivertest"
)

// The checks in this file are of the layouts of cards that the machine does not have.

// OtherCards checks the results of an OpenCL device with its own layout, and with those of a
// Radeon, an Arc and an Apple GPU. It runs only if "cards" is required, since a CPU's
// compiler is slow over a GPU's unrolled kernels.
func OtherCards(t *testing.T, c Case) {
	skipUnlessRequired(t, "cards")
	own := deviceSubjects(c.Algorithm, c.Config)[driver.OpenCL]
	own.skipIfMissing(t)
	subjects := []subject{own}
	for _, name := range []string{"rx6900xt", "a770", "m1"} {
		subjects = append(subjects, own.as(name, drivertest.CardNamed(name).On))
	}
	o, cacheDir := newOracle(t, c), t.TempDir()
	for _, s := range subjects {
		t.Run(s.name, func(t *testing.T) {
			s.config.CacheDir = cacheDir
			r := &trial{Case: c, subject: s, oracle: o, hasher: Open(t, s.algorithm, s.config)}
			r.batches(t)
			r.searches(t)
		})
	}
}

// A LayoutCase is an algorithm whose layout is checked on each of [drivertest.Cards].
type LayoutCase struct {
	Algorithm  powhash.Algorithm
	Height     uint64 // that every card must have room for
	NewProgram func(*gpu.Card) (gpu.Program, error)

	// Busy returns the threads that have work in a full launch of the main kernel, and
	// all the shared memory that a group takes.
	Busy func(gpu.Program) gpu.Grid
}

// Run checks that the layout fits each card, fills it, and is no worse for having more of its memory.
func (c LayoutCase) Run(t *testing.T) {
	for _, card := range drivertest.Cards {
		t.Run(c.Algorithm.Name()+"/"+card.Name, func(t *testing.T) {
			full, err := c.layOut(card, 0)
			if err != nil {
				t.Fatal(err)
			}
			grid, taken := full.grid, full.taken
			memory := card.Memory
			if card.Integrated && !c.Algorithm.UsesHeight() {
				memory = 2 << 30 // the default MaxMemory
			}
			if grid.GroupSize > card.MaxGroup || grid.Shared > card.MaxShared || taken > memory {
				t.Errorf("%+v and %d bytes do not fit", grid, taken)
			}

			// A unit is full when it has warps to hide a wait, or no room for more.
			unitGroups := grid.Groups / card.Units
			warps := unitGroups * gpu.Groups(grid.GroupSize, card.Warp)
			outOfShared := (unitGroups+1)*grid.Shared > card.UnitShared && 2*unitGroups*grid.Shared > card.UnitShared
			outOfMemory := taken > memory*2/3
			if unitGroups == 0 || warps < 8 && !outOfShared && !outOfMemory {
				t.Errorf("%+v and %d bytes leave it part empty", grid, taken)
			}
			t.Run("waves", func(t *testing.T) { c.checkWaves(t, card) })
			if card.Dialect == driver.CUDA {
				card := throughOpenCL(card)
				t.Run("waves/opencl", func(t *testing.T) { c.checkWaves(t, card) })
				card.PTX = 0
				t.Run("waves/plain", func(t *testing.T) { c.checkWaves(t, card) })
			}
		})
	}
}

// throughOpenCL returns an NVIDIA card as its OpenCL driver describes it.
func throughOpenCL(card drivertest.Card) drivertest.Card {
	card.Dialect, card.MaxShared, card.MaxAlloc = driver.OpenCL, 48<<10, card.Memory/4
	return card
}

// checkWaves raises DeviceMemory in small steps. A wave of groups takes about as long however
// empty it is, so a launch that gains a wave must gain hashes in proportion.
func (c LayoutCase) checkWaves(t *testing.T, card drivertest.Card) {
	SkipUnlessLong(t, "it lays the card out many times")
	var before launch
	for memory := card.Memory / 64; memory < card.Memory; memory += memory / 8 {
		l, err := c.layOut(card, memory)
		if errors.Is(err, powhash.ErrMemory) && before.waves == 0 {
			continue
		}
		if err != nil {
			t.Fatalf("in %d bytes: %v", memory, err)
		}
		if l.waves > before.waves && 100*l.hashes*before.waves < 97*before.hashes*l.waves {
			t.Errorf("%d bytes give %d hashes in %d waves, but fewer gave %d in %d", memory, l.hashes, l.waves, before.hashes, before.waves)
		}
		before = l
	}
}

// A launch is a full launch of a layout's main kernel.
type launch struct {
	grid          gpu.Grid
	hashes, waves int
	taken         int64 // bytes of device memory
}

func (c LayoutCase) layOut(card drivertest.Card, deviceMemory int64) (l launch, _ error) {
	errLaidOut := errors.New("laid out")
	spy := &drivertest.Spy{Memory: card.Memory}
	spec := *engine.SpecOf(c.Algorithm)
	spec.OpenDevice = gpu.Opener(func(opened *gpu.Card) (gpu.Program, error) {
		p, err := c.NewProgram(opened)
		if err != nil {
			return nil, err
		}
		defer p.Close()
		l = launch{grid: c.Busy(p), hashes: int(p.Plan().Grain), taken: spy.Bytes()}
		l.waves = gpu.Groups(l.grid.Groups, card.Units*card.Resident(l.grid.Shared))
		return nil, cmp.Or(p.Admit(c.Height, c.Height), errLaidOut)
	})
	config := powhash.Config{Device: spy.On(card.Idle()), MaxMemory: 2 << 30, DeviceMemory: deviceMemory}
	a := engine.NewAlgorithm(c.Algorithm, spec)
	if _, err := a.New(context.Background(), config); !errors.Is(err, errLaidOut) {
		return l, err
	}
	return l, nil
}
