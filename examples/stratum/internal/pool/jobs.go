package pool

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/stratum/internal/dialect"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

// jobs is what a session knows of its work.
//
// A job keeps the difficulty that it began with, as most pools credit it. Once a pool
// has refused a share for missing a later difficulty, each rise applies at once.
type jobs struct {
	lastParams rpc.Value    // the last job as it was sent, or nil
	pending    bool         // the last job waits for the login
	current    *dialect.Job // the job on offer, or nil
	idleSince  time.Time    // when the session logged in, or last lost its job
	cleaned    int          // how many jobs have made all before them stale
	unfit      *unfitEpoch  // the last epoch that was declined, or nil
	wasMined   bool         // a share was accepted, or an epoch went by without being declined

	polls    bool      // the dialect asks for work
	lastPoll time.Time // when the session last asked for work, or got some

	setTarget    powhash.Target // the last set_difficulty or set_target
	targetWasSet bool
	jobTarget    powhash.Target // the target of the current job's shares
	wantsBlocks  bool           // blocks that are easier than shares are searched for
	strict       bool           // the pool enforces latestTarget at once

	// latestTarget was announced last, by a job or by itself. The failover reads it, so
	// it changes only under the failover's lock.
	latestTarget powhash.Target
}

// An offer is a session's job at one target. It never changes.
type offer struct {
	session *session
	job     *dialect.Job
	cleaned int // the session's count when the job began

	shareTarget, blockTarget, searchTarget powhash.Target
}

// An unfitEpoch is an epoch that no device can mine. Its later jobs are not offered, since
// each would interrupt the backup's. The next connection tries again.
type unfitEpoch struct {
	seed   [32]byte
	reason error
}

// takeJob handles a job from the pool. It ignores the answer to a poll if that repeats the last job.
func (s *session) takeJob(params rpc.Value, polled bool) error {
	s.lastPoll = time.Now()
	if polled && bytes.Equal(params, s.lastParams) {
		return nil
	}
	s.lastParams, s.pending = append(rpc.Value{}, params...), true
	s.dialect = cmp.Or(s.nextDialect, s.dialect)
	return s.startPending()
}

// startPending offers the last job that was sent, once shares can be submitted.
func (s *session) startPending() error {
	if !s.loggedIn || !s.pending || s.ctx.Err() != nil {
		return nil
	}
	s.pending = false
	job, err := s.dialect.ReadJob(s.lastParams)
	switch {
	case err != nil && s.isProbing():
		return fmt.Errorf("the pool's job is not in %v: %w", s.dialect, err)
	case err != nil:
		s.dropJob(err)
		return nil
	case s.unfit != nil && s.unfit.seed == job.Seed:
		s.dropJob(s.unfit.reason)
		return nil
	}

	if s.current != nil && s.current.Seed != job.Seed {
		s.wasMined = true
	}
	if job.Clean {
		s.cleaned++
	}
	s.current, s.shown, s.gaveWork = &job, true, true
	s.offerAt(cmp.Or(job.Target, s.setTarget), true)
	return nil
}

// offerAt offers the current job, to be searched for shares at the target and for blocks.
// A new job announces its target.
func (s *session) offerAt(target powhash.Target, isNew bool) {
	s.jobTarget = target
	o := &offer{session: s, job: s.current, cleaned: s.cleaned, shareTarget: target, searchTarget: target}
	o.blockTarget, _ = powhash.TargetFromBits(s.current.Bits) // zero, which nothing meets, without valid bits
	if s.wantsBlocks && harder(target, o.blockTarget) {
		o.searchTarget = o.blockTarget
	}
	s.failover.update(func(now time.Time) {
		if isNew {
			s.latestTarget = target
		}
		if s.ctx.Err() == nil {
			s.pool.offer = o
			s.pool.gainWork(now)
		}
	})
}

// withdraw takes back the session's offer, and has the next pool called in after the grace.
func (s *session) withdraw(grace time.Duration) {
	s.failover.update(func(now time.Time) {
		// A dismissed pool has no offer, and may have been called in again with a new head start.
		if s.ctx.Err() == nil {
			s.worked = s.worked || s.pool.isWorking(now)
			s.pool.offer = nil
			s.pool.loseWork(now.Add(grace))
		}
	})
}

func (s *session) dropJob(reason error) {
	s.Log.Printf("cannot mine the job from %v: %v", s.pool, reason)
	if s.current != nil {
		s.current, s.idleSince = nil, time.Now()
	}
	s.withdraw(0)
}

// decline tells the session that no device can mine the offer. It runs on a worker's goroutine.
func (o *offer) decline(reason error) {
	select {
	case o.session.declined <- unfitEpoch{o.job.Seed, reason}:
	case <-o.session.closed:
	}
}

func (s *session) handleUnfit(unfit unfitEpoch) {
	s.unfit = &unfit
	if s.current != nil && s.current.Seed == unfit.seed {
		s.gaveWork = s.wasMined
		s.dropJob(unfit.reason)
	}
}

// pollAfter asks for work, if the dialect does so and the session has been quiet for that
// long. Most ETHPROXY pools push their jobs, but some give the next job only when asked.
func (s *session) pollAfter(quiet time.Duration) error {
	if !s.polls || time.Since(s.lastPoll) < quiet {
		return nil
	}
	return s.poll()
}

func (s *session) poll() error {
	maps.DeleteFunc(s.unanswered, func(_ string, r sent) bool { return r.method == rpc.GetWork })
	s.lastPoll = time.Now()
	return s.call(rpc.NewRequest(rpc.GetWork), nil)
}

func (s *session) takeTarget(target powhash.Target) {
	first := !s.targetWasSet
	s.setTarget, s.targetWasSet = target, true
	s.failover.update(func(time.Time) {
		s.latestTarget = target
		s.failover.showDifficulty(s)
	})
	// A job that came before any difficulty need not stay at 1.
	if first && s.current != nil && s.current.Target == (powhash.Target{}) {
		s.offerAt(target, false)
	}
	s.holdToLatestTarget()
}

func (s *session) holdToLatestTarget() {
	if s.strict && s.current != nil && harder(s.latestTarget, s.jobTarget) {
		s.offerAt(s.latestTarget, false)
	}
}

func harder(a, b powhash.Target) bool { return bytes.Compare(a[:], b[:]) < 0 }
