package gpu

import (
	"context"
	"time"
)

// Some drivers spin in their blocking calls, so to wait is to sleep and then ask.
// Waking is most of what a search costs the CPU, and a search does it once for
// each launch: shortly before the launch ends, it collects the one before and
// queues the next. So little more than one launch has to drain on a cancellation.

const (
	shortestNap    = 50 * time.Microsecond
	timerLateness  = time.Millisecond  // the most by which Go rounds a timer up
	longestNap     = 2 * timerLateness // a longer sleep takes a timer, and holds no thread
	calibrateEvery = time.Second
)

// lead is the work that the device should have left when it is given more.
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

// isFresh reports whether a submission was seen to end so lately that the forecast holds.
func (t *timeline) isFresh() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.latest) < t.lead()
}

// await waits for a submission to end, even after a cancellation. If nextLength of
// work will follow it, await sleeps on until that has nearly ended too.
func (t *timeline) await(ctx context.Context, sub *submission, nextLength time.Duration) {
	nextLength = min(nextLength, t.launchTime)
	if nextLength > 0 {
		t.calibrate()
		if end, pending := t.forecast(sub); pending {
			// Even before a short launch it sleeps a little past the end, so that the poll is seldom early.
			t.sleep(time.Until(end)+max(nextLength-t.lead(), nextLength/8), ctx.Done())
			t.poll(sub)
		}
	}
	// With more work queued there is less hurry, and every poll costs the CPU a wake.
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
			left -= timerLateness // a nap will follow
		}
		t.sleep(left, nil)
		t.poll(sub)
	}
}

// sleep ends early on an interrupt, unless it is only a nap.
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
