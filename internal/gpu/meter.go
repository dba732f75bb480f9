package gpu

import (
	"sync"
	"time"
)

// A time says little about a much larger job, least of all one so short that it
// is mostly overhead.
const (
	growth   = 8
	overhead = time.Millisecond
)

// A Meter remembers how fast one kind of work runs. The zero Meter is ready.
type Meter struct {
	mu      sync.Mutex
	steps   uint64 // that were last timed,
	threads int    // on this many threads
	took    time.Duration
}

// A job is an amount of a Meter's work. The zero job is too short to measure.
type job struct {
	meter   *Meter
	steps   uint64
	threads int
}

// slice returns as many of the steps that are left as should take about aim.
func (m *Meter) slice(left uint64, threads int, aim time.Duration) job {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.steps == 0 {
		return job{m, 1, threads}
	}
	// More threads take longer in proportion at worst. Fewer may be no quicker.
	each := float64(max(m.took, 1)) / float64(m.steps) * max(1, float64(threads)/float64(m.threads))
	steps := uint64(max(1, min(float64(aim)/each, growth*float64(m.steps))))
	// Equal slices leave no stub at the end.
	return job{m, Groups(left, Groups(left, steps)), threads}
}

// expected returns how long the job should take. Unless it is sure, that may be
// far too short, since sleeping too long would leave the device idle.
func (j job) expected() (_ time.Duration, sure bool) {
	m := j.meter
	if m == nil {
		return 0, true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.steps == 0 {
		return 0, false
	}
	steps, threads := float64(j.steps)/float64(m.steps), float64(j.threads)/float64(m.threads)
	most := 1.5
	if m.took > overhead {
		most = growth
	}
	return time.Duration(float64(m.took) * min(steps, most) * min(threads, 1)), steps <= most && 0.9 < threads && threads < 1.1
}

func (j job) record(took time.Duration) {
	if m := j.meter; m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.steps, m.threads, m.took = j.steps, j.threads, took
	}
}
