package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
)

// libraryDefault is what a MaxMemory of zero allows.
const libraryDefault = 2 << 30

// Open is New for a program that has the machine to itself. Unless MaxMemory is set, it
// takes what the algorithm wants, up to half of the free memory. It calls warn if the
// Hasher is slower for having less, or for want of CUDA.
func Open(ctx context.Context, a powhash.Algorithm, c powhash.Config, warn func(string)) (powhash.Hasher, error) {
	return open(ctx, a, c, freeMemory()/2, warn)
}

func open(ctx context.Context, a powhash.Algorithm, c powhash.Config, spare int64, warn func(string)) (powhash.Hasher, error) {
	// As in cpuminer-opt, threads take the CPUs in turn.
	if c.Threads > 0 && c.Threads <= mostCPUs && len(c.CPUs) > 0 {
		c.CPUs = slices.Repeat(c.CPUs, (c.Threads-1)/len(c.CPUs)+1)[:c.Threads]
	}
	// MaxMemory is only a limit, so a Hasher takes no more than it wants. But with epochs
	// or a device there is no more to want.
	onCPU := c.Device == powhash.Device{}
	if c.MaxMemory == 0 && onCPU && !a.UsesHeight() && spare > libraryDefault {
		c.MaxMemory = spare
	}
	h, err := a.New(ctx, c)
	if err != nil {
		return nil, err
	}
	if info := h.Info(); onCPU && info.WantMemory > info.MaxMemory {
		hint := "see -max-memory"
		if info.MaxMemory < cmp.Or(c.MaxMemory, libraryDefault) {
			hint += ", and the process's or its container's memory limit"
		}
		warn(fmt.Sprintf("%s wants %d MiB for its full rate, and has at most %d; %s", a.Name(), (info.WantMemory-1)>>20+1, info.MaxMemory>>20, hint))
	}
	advice.advise(a, c.Device, warn)
	return h, nil
}
