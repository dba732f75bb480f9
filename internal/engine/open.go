package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/link"
	"github.com/powhash/powhash/internal/mem"
	"github.com/powhash/powhash/internal/waitgroup"
)

const (
	maxThreads        = 4096
	defaultLaunchTime = 30 * time.Millisecond
	maxLaunchTime     = time.Minute
)

// New implements [powhash.Algorithm].
func (a *Algorithm) New(ctx context.Context, c powhash.Config) (powhash.Hasher, error) {
	if a.backends == nil {
		return nil, errZeroAlgorithm
	}
	if err := cmp.Or(checkConfig(c), ctx.Err()); err != nil {
		return nil, err
	}
	c.CPUs = slices.Clone(c.CPUs)
	c.Threads = cmp.Or(c.Threads, len(c.CPUs))
	h := &hasher{spec: &a.spec}
	chosen, limit, err := a.chooseAndPromise(ctx, c, &h.scratch.promise)
	if err != nil {
		return nil, err
	}

	granted := limit.bytes
	h.life, h.end = context.WithCancel(context.Background())
	var runner Runner
	if c.Device != (powhash.Device{}) {
		setup := h.setup(chosen, c)
		setup.HostRoom = max(limit.bytes-leastScratch(chosen.backend, c), 0)
		if runner, err = a.openDevice(ctx, setup); err != nil {
			h.end()
			h.scratch.promise.Cancel()
			return nil, err
		}
		planned := chosen.totalScratch()
		chosen, limit = a.shareWithGPU(ctx, c, chosen, limit, runner.Plan().HostMemory)
		h.scratch.promise.Redeem(planned - chosen.totalScratch())
	}
	a.assemble(h, chosen, c, limit)
	if !a.spec.HasDataset() {
		h.info.MaxMemory = granted
	}
	if runner != nil {
		h.useDevice(runner, h.setup(chosen, c))
	}
	if err := h.cpu.startThreads(); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (a *Algorithm) openDevice(ctx context.Context, setup Setup) (Runner, error) {
	if a.spec.OpenDevice == nil {
		return nil, fmt.Errorf("%w: %s runs only on a CPU", powhash.ErrUnavailable, a.spec.Name)
	}
	return a.spec.OpenDevice(ctx, setup)
}

// shareWithGPU narrows the CPU's lanes and threads to what an integrated GPU has left of the
// budget. The GPU always gets one hash in flight, so the two may together exceed the budget.
func (a *Algorithm) shareWithGPU(ctx context.Context, c powhash.Config, chosen choice, limit budget, taken int64) (choice, budget) {
	if taken == 0 {
		return chosen, limit
	}
	limit.bytes = max(limit.bytes-taken, leastScratch(chosen.backend, c))
	c.Backend = chosen.backend.Name
	if narrower, err := a.choose(ctx, c, limit); err == nil {
		return narrower, limit
	}
	return chosen, limit
}

func checkConfig(c powhash.Config) error {
	switch {
	case c.Backend != "" && c.Device != powhash.Device{}:
		return errors.New("powhash: give a backend or a device, not both")
	case c.Threads < 0 || c.Threads > maxThreads:
		return fmt.Errorf("powhash: %d threads, but the range is 0 to %d", c.Threads, maxThreads)
	case len(c.CPUs) > maxThreads:
		return fmt.Errorf("powhash: %d CPUs, but the most is %d", len(c.CPUs), maxThreads)
	case len(c.CPUs) > 0 && c.Threads != 0 && c.Threads != len(c.CPUs):
		return fmt.Errorf("powhash: %d threads, but %d CPUs to pin them to", c.Threads, len(c.CPUs))
	case len(c.CPUs) > 0 && slices.Min(c.CPUs) < 0:
		return fmt.Errorf("%w: there is no CPU %d", powhash.ErrUnavailable, slices.Min(c.CPUs))
	case c.MaxMemory < 0:
		return fmt.Errorf("powhash: MaxMemory is negative: %d", c.MaxMemory)
	case c.DeviceMemory < 0 && c.Device != powhash.Device{}:
		return fmt.Errorf("powhash: DeviceMemory is negative: %d", c.DeviceMemory)
	case c.LaunchTime < 0 || c.LaunchTime > maxLaunchTime:
		return fmt.Errorf("powhash: a launch time of %v, but the range is 0 to %v", c.LaunchTime, maxLaunchTime)
	case c.LookupGap < 0:
		return fmt.Errorf("powhash: the lookup gap is negative: %d", c.LookupGap)
	}
	return nil
}

// chooseAndPromise sets the choice's scratch aside, since that is mapped only on first use. It
// chooses again if another Hasher has taken the memory meanwhile.
func (a *Algorithm) chooseAndPromise(ctx context.Context, c powhash.Config, promise *mem.Promise) (choice, budget, error) {
	for {
		limit := a.budgetOf(c)
		chosen, err := a.choose(ctx, c, limit)
		if err != nil || promise.Make(chosen.totalScratch()) {
			return chosen, limit, err
		}
	}
}

// choose returns the first backend that is allowed, fits, and passes its self-test.
func (a *Algorithm) choose(ctx context.Context, c powhash.Config, limit budget) (choice, error) {
	backends := a.backends
	if c.Backend != "" {
		name := strings.ToLower(strings.TrimSpace(c.Backend))
		backends = slices.DeleteFunc(slices.Clone(backends), func(b Backend) bool { return b.Name != name })
	}
	if len(backends) == 0 {
		return choice{}, fmt.Errorf("%w: %s has no backend %.40q on this machine, only %s",
			powhash.ErrUnavailable, a.spec.Name, c.Backend, strings.Join(a.Backends(), ", "))
	}
	var first error
	for _, b := range backends {
		chosen, err := fit(b, &a.spec, c, limit)
		if err == nil {
			err = chosen.selfTest(ctx, &a.spec, c)
		}
		if err == nil || ctx.Err() != nil {
			return chosen, err
		}
		first = cmp.Or(first, err)
	}
	return choice{}, first
}

// assemble gives h its Info, its CPU workers and its epoch store.
func (a *Algorithm) assemble(h *hasher, chosen choice, c powhash.Config, limit budget) {
	h.info = powhash.Info{Algorithm: a.outer, Backend: chosen.backend.Name, Threads: chosen.threads, Lanes: 1}
	h.sum = chosen.backend.Sum
	if h.sum == nil {
		h.info.Lanes = chosen.width
	}
	h.cpu = newPool(h.life, h.spec, chosen, c.CPUs, &h.scratch)

	scratch := chosen.totalScratch()
	h.spare.Store(limit.bytes - scratch)
	if !a.spec.HasDataset() {
		h.info.WantMemory = wantMemory(chosen.backend, c)
		return
	}
	left := epoch.Limit{Bytes: maxMemory(c) - scratch, PlusDataset: c.MaxMemory == 0, Available: mem.Available}
	h.epochs = epoch.NewStore(h.life, a.spec.Name, left, a.spec.Epochs(h.setup(chosen, c)), h.failedInBackground)
	link.SetFitter(&h.info, fitter{h})
}

// setup fills in what the Config left to the engine.
func (chosen choice) setup(life context.Context, spec *Spec, c powhash.Config) Setup {
	c.Backend, c.Threads = chosen.backend.Name, chosen.threads
	c.LaunchTime = cmp.Or(c.LaunchTime, defaultLaunchTime)
	c.Progress = isolated(c.Progress)
	return Setup{Config: c, Spec: spec, Life: life, Failed: func(error) {}}
}

func (h *hasher) setup(chosen choice, c powhash.Config) Setup {
	setup := chosen.setup(h.life, h.spec, c)
	setup.Failed = h.failedInBackground
	return setup
}

// isolated runs each call of the user's function on a goroutine of its own. If it ends
// that goroutine, as t.Fatal does, the build still finishes and frees what it holds.
func isolated(report func(powhash.Progress)) func(powhash.Progress) {
	if report == nil {
		return func(powhash.Progress) {}
	}
	return func(p powhash.Progress) {
		var call waitgroup.Group
		call.Go(func() { report(p) })
		call.Wait()
	}
}
