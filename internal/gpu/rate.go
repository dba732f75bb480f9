package gpu

import (
	"sync"
	"time"
)

// A measured time is trusted only for a workload up to this many times as large.
// If the time is below launchOverhead, the factor is only 1.5.
const (
	growth         = 8
	launchOverhead = time.Millisecond
)

// A RateEstimate holds the latest timing of one kind of work, to predict the next launch's.
// The zero RateEstimate is ready.
type RateEstimate struct {
	mu sync.Mutex

	// The last workload that was timed.
	steps   uint64
	threads int
	took    time.Duration
}

// A workload is a number of steps of one kind of work, on a number of threads. The zero
// workload stands for work that is too short to time.
type workload struct {
	rate    *RateEstimate
	steps   uint64
	threads int
}

// slice returns the next part of a loop: as many of the steps that are left as should take about aim.
func (r *RateEstimate) slice(left uint64, threads int, aim time.Duration) workload {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.steps == 0 {
		return workload{r, 1, threads}
	}
	// More threads take longer in proportion at worst. Fewer may be no quicker.
	each := float64(max(r.took, 1)) / float64(r.steps) * max(1, float64(threads)/float64(r.threads))
	steps := uint64(max(1, min(float64(aim)/each, growth*float64(r.steps))))
	// The slices are equal, so that the last launch is not tiny.
	return workload{r, Groups(left, Groups(left, steps)), threads}
}

// expected returns how long the workload should take. sure is false if it differs too much
// from the last workload that was timed. The estimate then errs on the short side, since
// sleeping too long would leave the device idle.
func (w workload) expected() (_ time.Duration, sure bool) {
	r := w.rate
	if r == nil {
		return 0, true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.steps == 0 {
		return 0, false
	}
	steps, threads := float64(w.steps)/float64(r.steps), float64(w.threads)/float64(r.threads)
	most := 1.5
	if r.took > launchOverhead {
		most = growth
	}
	return time.Duration(float64(r.took) * min(steps, most) * min(threads, 1)), steps <= most && 0.9 < threads && threads < 1.1
}

func (w workload) record(took time.Duration) {
	if r := w.rate; r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.steps, r.threads, r.took = w.steps, w.threads, took
	}
}
