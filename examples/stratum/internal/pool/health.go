package pool

import (
	"math/rand/v2"
	"time"
)

const (
	// A long run has at least this many refusals, and lasts at least Times.LongRun. A fast
	// rig reaches the count with the stale shares of one new block, and a slow rig reaches
	// the time with two unlucky shares, so neither limit is enough alone.
	refusalsInALongRun = 10

	// A pool whose run is already long may refuse this many shares on each new connection.
	refusalsOnRetrial = 3

	longestBackOff  = time.Minute
	longestDemotion = 24 * time.Hour
)

// health is what a pool's connections have shown of it. The failover's lock guards it.
type health struct {
	times Times

	// workSince is when the pool began to have, without a break, a job that some device
	// can mine. It is zero while there is no such job, as between connections.
	workSince time.Time

	// The run is the shares refused or left unanswered since the pool last accepted one.
	// It outlasts a connection, since many pools hang up at a bad share.
	run                 int
	runBegan, runLatest time.Time

	hasAccepted  bool          // the pool has accepted a share, at some time
	backOff      time.Duration // the wait before the next connection
	backupDue    time.Time     // the next pool is wanted from this time on, unless it is zero
	demotedUntil time.Time     // until then, any other pool's job comes first
}

// isWorking is the rule: a pool is working when it gives jobs that some device can mine,
// stays connected, and has no long run of refusals. It does not ask for an accepted
// share, since a slow rig may find none for hours.
func (h *health) isWorking(now time.Time) bool {
	return !h.workSince.IsZero() && now.Sub(h.workSince) >= h.times.Settle && !h.hasLongRun()
}

func (h *health) hasLongRun() bool {
	return h.run >= refusalsInALongRun && h.runLatest.Sub(h.runBegan) >= h.times.LongRun
}

// review forgives a working pool its failures. Nothing else resets the back-off, or
// dismisses a backup that has been called in.
func (h *health) review(now time.Time) {
	if h.isWorking(now) {
		h.backOff, h.backupDue, h.demotedUntil = h.times.FirstBackOff, time.Time{}, time.Time{}
	}
}

func (h *health) needsBackup(now time.Time) bool {
	return !h.backupDue.IsZero() && !now.Before(h.backupDue)
}

func (h *health) gainWork(now time.Time) {
	if h.workSince.IsZero() {
		h.workSince = now
	}
	if !h.needsBackup(now) && !h.hasLongRun() {
		h.backupDue = time.Time{} // the job came within the head start
	}
}

// loseWork has the next pool called in by the given time, at the latest.
func (h *health) loseWork(backupDue time.Time) {
	h.workSince = time.Time{}
	if h.backupDue.IsZero() || backupDue.Before(h.backupDue) {
		h.backupDue = backupDue
	}
}

func (h *health) noteAccepted() { h.run, h.hasAccepted = 0, true }

func (h *health) noteUnpaid(sent, now time.Time) {
	if h.run == 0 || sent.Before(h.runBegan) {
		h.runBegan = sent
	}
	h.run++
	h.runLatest = now
}

// demote follows a connection that has added to a long run. Only more shares can show
// that the pool has mended, and a slow rig pays dearly for them. So the pool comes last for
// as long as the run has lasted, which at least doubles from one retrial to the next.
func (h *health) demote(now time.Time) {
	h.demotedUntil = now.Add(min(now.Sub(h.runBegan), longestDemotion))
}

// nextWait returns the time until the next connection, and doubles the back-off.
func (h *health) nextWait() time.Duration {
	// Miners that lost a pool together should not come back together.
	wait := h.backOff + rand.N(h.backOff/4+1)
	h.backOff = min(2*h.backOff, longestBackOff)
	return wait
}
