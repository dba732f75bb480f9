package gpu

import (
	"context"
	"time"
)

// Some drivers spin in their blocking calls, so a wait here sleeps and then polls. Wakeups are
// most of what a search costs the CPU, so a search wakes once for each launch: shortly before
// that launch ends, it collects the previous launch and queues the next. A cancellation
// therefore waits for little more than one launch.

const (
	shortestNap    = 50 * time.Microsecond
	timerLateness  = time.Millisecond  // the most by which Go rounds a timer up
	longestNap     = 2 * timerLateness // a longer sleep uses a Go timer, which blocks no OS thread
	calibrateEvery = time.Second
)

// lead is how much work the device should still have queued when it is given the next launch.
func (t *timeline) lead() time.Duration { return t.launchTime / 4 }

// makeRoom waits until the queue is short enough that, with the next workload, it
// would hold little more than one launch and the lead. A cancellation ends the wait.
func (t *timeline) makeRoom(ctx context.Context, next workload) {
	// A launch and the lead are 5/4 of launchTime. The rest allows for a launch that runs long.
	room := max(t.launchTime*4/3-t.length(next), t.lead())
	for fresh := t.isFresh(); ctx.Err() == nil; fresh = true {
		end, pending := t.forecast(nil)
		if !pending || fresh && time.Until(end) <= room {
			return
		}
		if time.Until(end) > room {
			t.calibrate()
			end, _ = t.forecast(nil)
			t.sleep(time.Until(end)-t.lead(), ctx.Done())
		}
		t.poll(nil)
	}
}

// isFresh reports whether a submission was seen to end recently enough for the forecast to be
// trusted without a poll.
func (t *timeline) isFresh() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.latest) < t.lead()
}

// await waits for a submission to end, even after a cancellation. nextLength is how long the work that
// follows it will take. await sleeps on until that has nearly ended too, to save a wakeup.
func (t *timeline) await(ctx context.Context, sub *submission, nextLength time.Duration) {
	nextLength = min(nextLength, t.launchTime)
	if nextLength > 0 {
		t.calibrate()
		if end, pending := t.forecast(sub); pending {
			// Even if the next launch is short, sleep a little past the end, so that the poll seldom comes
			// too early.
			t.sleep(time.Until(end)+max(nextLength-t.lead(), nextLength/8), ctx.Done())
			t.poll(sub)
		}
	}
	// If more work is queued, a late poll leaves the device no idle time, so poll less often: each
	// poll costs a wakeup.
	t.awaitClosely(sub, max(min(nextLength/8, time.Millisecond), shortestNap))
}

// calibrate polls closely for the end of the oldest submission, about once a second,
// which resets the forecast's drift. It does so only if more work is queued behind
// it, so that the device does not idle meanwhile.
func (t *timeline) calibrate() {
	var oldest *submission
	t.mu.Lock()
	if len(t.submissions) > 1 && time.Since(t.calibrated) > calibrateEvery {
		oldest, t.calibrated = t.submissions[0], time.Now()
	}
	t.mu.Unlock()
	if oldest != nil {
		t.awaitClosely(oldest, min(t.lead()/8, time.Millisecond))
	}
}

// awaitClosely sleeps until the forecast end, and then polls at growing intervals.
func (t *timeline) awaitClosely(sub *submission, leastNap time.Duration) {
	for {
		end, pending := t.forecast(sub)
		if !pending {
			return
		}
		left := time.Until(end)
		switch {
		case left <= 0:
			left = max(min(-left/4, t.lead()/2), leastNap)
		case left > longestNap:
			left -= timerLateness // the timer may be late, so a nap covers the rest
		}
		t.sleep(left, nil)
		t.poll(sub)
	}
}

// sleep takes a nap for a short wait, and a Go timer for a long wait. Only the timer ends
// early on an interrupt.
func (t *timeline) sleep(d time.Duration, interrupt <-chan struct{}) {
	if d <= longestNap {
		t.nap(max(d, shortestNap))
		return
	}
	select {
	case <-time.After(d):
	case <-interrupt:
	}
}
