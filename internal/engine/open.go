package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
)

const (
	maxThreads        = 4096
	defaultMemory     = 2 << 30
	defaultLaunchTime = 30 * time.Millisecond
	maxLaunchTime     = time.Minute
)

// New implements [powhash.Algorithm].
func (a *Algorithm) New(ctx context.Context, c powhash.Config) (powhash.Hasher, error) {
	if a.spec.Backends == nil {
		return nil, errors.New("powhash: the zero Algorithm is no function; use a preset or NewAlgorithm")
	}
	if err := cmp.Or(checkConfig(c), ctx.Err()); err != nil {
		return nil, err
	}
	p, err := a.choose(ctx, c)
	if err != nil {
		return nil, err
	}

	h, setup := a.assemble(p, c)
	if c.Device != (powhash.Device{}) {
		if err := h.useDevice(ctx, setup); err != nil {
			return nil, errors.Join(err, h.Close())
		}
	}
	return h, nil
}

func checkConfig(c powhash.Config) error {
	switch {
	case c.Backend != "" && c.Device != powhash.Device{}:
		return errors.New("powhash: give a backend or a device, not both")
	case c.Threads < 0 || c.Threads > maxThreads:
		return fmt.Errorf("powhash: %d threads, but the range is 0 to %d", c.Threads, maxThreads)
	case c.MaxMemory < 0:
		return fmt.Errorf("powhash: MaxMemory is negative: %d", c.MaxMemory)
	case c.LaunchTime < 0 || c.LaunchTime > maxLaunchTime:
		return fmt.Errorf("powhash: a launch time of %v, but the range is 0 to %v", c.LaunchTime, maxLaunchTime)
	case c.LookupGap < 0:
		return fmt.Errorf("powhash: the lookup gap is negative: %d", c.LookupGap)
	}
	return nil
}

// A plan is a backend fitted to a Config.
type plan struct {
	backend        Backend
	width, threads int
}

// choose returns the first backend that is allowed, fits, and passes its self-test.
func (a *Algorithm) choose(ctx context.Context, c powhash.Config) (plan, error) {
	backends := a.spec.Backends
	if c.Backend != "" {
		name := strings.ToLower(strings.TrimSpace(c.Backend))
		backends = slices.DeleteFunc(slices.Clone(backends), func(b Backend) bool { return b.Name != name })
	}
	if len(backends) == 0 {
		return plan{}, fmt.Errorf("%w: %s has no backend %.40q on this machine, only %s",
			powhash.ErrUnavailable, a.spec.Name, c.Backend, strings.Join(a.Backends(), ", "))
	}
	var first error
	for _, b := range backends {
		p, err := fit(b, &a.spec, c)
		if err == nil {
			err = p.selfTest(ctx, &a.spec)
		}
		if err == nil || ctx.Err() != nil {
			return p, err
		}
		first = cmp.Or(first, err)
	}
	return plan{}, first
}

// fit gives up lanes before threads, because a second core does more than a second lane.
func fit(b Backend, spec *Spec, c powhash.Config) (plan, error) {
	budget := cmp.Or(c.MaxMemory, defaultMemory)
	p := plan{backend: b, width: 1, threads: cmp.Or(c.Threads, runtime.GOMAXPROCS(0))}
	for _, p.width = range b.Widths {
		if p.scratch() <= budget/int64(p.threads) {
			break
		}
	}
	if p.scratch() <= budget/int64(p.threads) {
		return p, nil
	}
	if c.Threads == 0 && p.scratch() <= budget {
		p.threads = int(budget / p.scratch())
		return p, nil
	}
	err := fmt.Errorf("%w: %s needs %v a thread, and MaxMemory is %v", powhash.ErrMemory, spec.Name, mem.Size(p.scratch()), mem.Size(budget))
	if c.Threads > 1 {
		err = fmt.Errorf("%w for %d threads", err, c.Threads)
	}
	return plan{}, err
}

// scratch returns the bytes that each thread needs.
func (p plan) scratch() int64 {
	if p.backend.Scratch == nil {
		return 0
	}
	return p.backend.Scratch(p.width)
}

// assemble returns a hasher for the CPU, and the Setup that a device would need.
func (a *Algorithm) assemble(p plan, c powhash.Config) (*hasher, Setup) {
	h := &hasher{
		spec: &a.spec,
		info: powhash.Info{Algorithm: a.outer, Backend: p.backend.Name, Threads: p.threads, Lanes: 1},
		sum:  p.backend.Sum,
	}
	if h.sum == nil {
		h.info.Lanes = p.width
	}
	h.life, h.end = context.WithCancel(context.Background())
	h.cpu = newPool(h.life, h.spec, p)

	c.Backend, c.Threads = p.backend.Name, p.threads
	c.LaunchTime = cmp.Or(c.LaunchTime, defaultLaunchTime)
	if c.Progress == nil {
		c.Progress = func(powhash.Progress) {}
	}
	spare := cmp.Or(c.MaxMemory, defaultMemory) - int64(p.threads)*p.scratch()
	setup := Setup{Config: c, Spec: h.spec, Life: h.life, Memory: spare, Hash: h.hashOnCPU}
	if a.spec.Epochs != nil {
		h.epochs = a.spec.Epochs(setup)
	}
	return h, setup
}
