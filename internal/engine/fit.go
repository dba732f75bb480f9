package engine

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/mem"
)

const defaultMemory = 2 << 30

// A choice is a CPU backend, with the lanes and threads that fit a Config.
type choice struct {
	backend        Backend
	width, threads int
}

// A budget is the host memory that a Hasher may use for scratch, as it is opened.
type budget struct {
	bytes  int64
	source string // what sets the budget, in an error's words, such as "MaxMemory is"
}

func maxMemory(c powhash.Config) int64 { return cmp.Or(c.MaxMemory, defaultMemory) }

// budgetOf grants a MaxMemory that is set and fits the process's limit. Otherwise it leaves
// a third of what is available to later Hashers, unless this Hasher needs it to open at all.
func (a *Algorithm) budgetOf(c powhash.Config) budget {
	available := mem.Available()
	if c.MaxMemory == 0 || c.MaxMemory > available {
		share := available - available/3
		for _, b := range a.backends {
			share = max(share, leastScratch(b, c))
		}
		available = min(available, share)
	}
	if available < maxMemory(c) {
		return budget{available, "the limit on the process's memory leaves"}
	}
	return budget{maxMemory(c), "MaxMemory is"}
}

func wantedThreads(c powhash.Config) int { return cmp.Or(c.Threads, runtime.GOMAXPROCS(0)) }

// wantMemory is [powhash.Info.WantMemory] for an algorithm with no epochs.
func wantMemory(b Backend, c powhash.Config) int64 {
	widest := choice{backend: b, width: 1}
	if len(b.Widths) > 0 {
		widest.width = b.Widths[0]
	}
	return widest.scratchSize() * int64(wantedThreads(c))
}

// leastScratch is the smallest budget with which fit succeeds.
func leastScratch(b Backend, c powhash.Config) int64 {
	narrowest := choice{backend: b, width: 1}
	if len(b.Widths) > 0 {
		narrowest.width = b.Widths[len(b.Widths)-1]
	}
	return narrowest.scratchSize() * int64(max(c.Threads, 1))
}

// fit chooses the width and the threads whose scratch memory fits MaxMemory. It gives
// up lanes before threads, because a second core adds more to the rate than a second lane.
func fit(b Backend, spec *Spec, c powhash.Config, limit budget) (choice, error) {
	chosen := choice{backend: b, width: 1, threads: wantedThreads(c)}
	for _, width := range b.Widths {
		chosen.width = width
		if chosen.scratchSize() <= limit.bytes/int64(chosen.threads) {
			break
		}
	}
	if chosen.scratchSize() <= limit.bytes/int64(chosen.threads) {
		return chosen, nil
	}
	if c.Threads == 0 && chosen.scratchSize() <= limit.bytes {
		chosen.threads = int(limit.bytes / chosen.scratchSize())
		return chosen, nil
	}
	threads := int64(max(c.Threads, 1))
	_, had := mem.Shortfall(threads*chosen.scratchSize(), limit.bytes)
	needed, _ := mem.Shortfall(chosen.scratchSize(), limit.bytes/threads)
	err := fmt.Errorf("%w: %s needs %v a thread, and %s %v", powhash.ErrMemory, spec.Name, needed, limit.source, had)
	if c.Threads > 1 {
		err = fmt.Errorf("%w for %d threads", err, c.Threads)
	}
	return choice{}, err
}

func (chosen choice) totalScratch() int64 { return int64(chosen.threads) * chosen.scratchSize() }

// scratchSize returns the bytes that each thread needs.
func (chosen choice) scratchSize() int64 {
	if chosen.backend.Scratch == nil {
		return 0
	}
	return chosen.backend.Scratch(chosen.width)
}
