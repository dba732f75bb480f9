package gpu

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/powhash/powhash/internal/driver"
)

// A timeline is the work on a queue, with a forecast of when each submission will end.
type timeline struct {
	queue      driver.Queue
	launchTime time.Duration
	nap        func(time.Duration) // a precise sleep for short waits; tests in simulated time replace it

	mu          sync.Mutex
	submissions []*submission // not yet seen to end, oldest first

	// The last submission that was seen to end did so between earliest and latest. earliest is a
	// sum of the device's own times, which leave out the gaps between launches. So earliest drifts
	// behind the host's clock, until calibrate sees a submission end.
	earliest, latest time.Time
	calibrated       time.Time // when calibrate last ran
}

// A submission is the work of one flush.
type submission struct {
	workload
	event           driver.Event
	opened, flushed time.Time // the device could begin it between these times
	running         time.Time // the last time that a poll found it unfinished

	// Set when it is seen to end.
	took time.Duration
	err  error
}

func (t *timeline) submit(w workload, opened time.Time) (*submission, error) {
	event, err := t.queue.Flush()
	if err != nil {
		return nil, err
	}
	sub := &submission{workload: w, event: event, opened: opened, flushed: time.Now()}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.submissions = append(t.submissions, sub)
	return sub, nil
}

// length returns how long a workload should take. It is capped, since the last
// measurement may have included a compiler, or another program's work.
func (t *timeline) length(w workload) time.Duration {
	expected, _ := w.expected()
	return min(expected, max(t.launchTime*3/2, time.Millisecond))
}

// through returns the submissions up to sub, or all of them for nil.
func (t *timeline) through(sub *submission) []*submission {
	if sub == nil {
		return t.submissions
	}
	return t.submissions[:slices.Index(t.submissions, sub)+1]
}

// forecast returns when sub should end, or for a nil sub the last submission. pending is false
// if it has already been seen to end.
func (t *timeline) forecast(sub *submission) (end time.Time, pending bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	end = t.earliest
	var overrun time.Time
	for _, earlier := range t.through(sub) {
		end = later(later(end, overrun), earlier.opened).Add(t.length(earlier.workload))
		overrun, pending = earlier.running, true
	}
	return end, pending
}

// poll retires the submissions that have ended, from the oldest up to sub.
func (t *timeline) poll(sub *submission) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for range t.through(sub) {
		oldest, asked := t.submissions[0], time.Now()
		done, err := oldest.event.Done()
		if !done && err == nil {
			oldest.running = asked
			return
		}
		t.retire(oldest, err)
		t.submissions = slices.Delete(t.submissions, 0, 1)
	}
}

func (t *timeline) retire(sub *submission, err error) {
	if err == nil {
		sub.took, err = sub.event.Elapsed()
	}
	// A device's clock can be wrong, so keep its time within what the host saw.
	now := time.Now()
	sub.took = min(max(sub.took, sub.running.Sub(later(t.latest, sub.flushed)), 0), now.Sub(sub.opened))
	if err == nil {
		sub.record(sub.took)
	}
	sub.err = cmp.Or(err, sub.event.Close())

	end := later(later(t.earliest, sub.opened).Add(sub.took), sub.running)
	if end.After(now) {
		end = now
	}
	t.earliest, t.latest = end, now
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
