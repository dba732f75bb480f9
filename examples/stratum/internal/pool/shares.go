package pool

import (
	"fmt"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

// rejectionsBeforeAdvice is how many shares a pool must reject, with none ever accepted,
// before the log doubts the algorithm.
const rejectionsBeforeAdvice = 3

// A share is a solution on its way to the pool whose job it solves.
type share struct {
	offer     *offer
	request   rpc.Request
	digest    powhash.Digest
	block     bool // the digest meets the chain's target
	onlyBlock bool // the digest does not meet the pool's target
}

// submit hands a share to the offer's session. It runs on a worker's goroutine.
func (o *offer) submit(digest powhash.Digest, r rpc.Request) {
	found := share{offer: o, request: r, digest: digest, block: o.blockTarget.MetBy(digest), onlyBlock: !o.shareTarget.MetBy(digest)}
	select {
	case o.session.shares <- found:
	case <-o.session.closed:
		o.session.Tally.Lost(1)
	}
}

func (s *session) submit(found share) error {
	belowDifficulty := s.strict && !found.block && !s.latestTarget.MetBy(found.digest)
	if found.offer.cleaned != s.cleaned || belowDifficulty || found.onlyBlock && !s.wantsBlocks {
		s.Tally.Lost(1)
		return nil
	}
	return s.call(found.request, &found)
}

func (s *session) unansweredShares() (n int) {
	for _, r := range s.unanswered {
		if r.share != nil {
			n++
		}
	}
	return n
}

func (s *session) handleVerdict(m rpc.Message, r sent) error {
	found := *r.share
	if !m.Refuses() {
		s.unpaid, s.wasMined, s.worked = 0, true, true
		s.failover.update(func(time.Time) { s.pool.noteAccepted() })
		s.Tally.Accepted()
		if found.block {
			s.Log.Printf("the pool accepted a share that meets the block's target: %v", found.digest)
		}
		return nil
	}

	why := m.Reason()
	s.Tally.Refused(tooLate.has(why), s.quote(why.Text))
	// A pool owes nothing for a block that misses its difficulty, so that is no part of a run.
	if !found.onlyBlock {
		if err := s.addToRun(r, why); err != nil {
			return err
		}
	}
	switch {
	case loggedOut.has(why):
		// Logging in again would not restore a lost subscription, but a new connection does.
		return fmt.Errorf("the pool has forgotten the login: %s", s.quote(why.Text))
	case found.onlyBlock && s.wantsBlocks && !tooLate.has(why):
		s.Log.Print("this pool takes no block below its difficulty, so the miner will keep to that")
		s.wantsBlocks = false
		if s.current != nil {
			s.offerAt(s.jobTarget, false)
		}
	case tooEasy.has(why) && !s.strict && !found.block && !s.latestTarget.MetBy(found.digest):
		s.Log.Print("this pool enforces a new difficulty at once, so the miner will too")
		s.strict = true
		s.holdToLatestTarget()
	}
	return s.pollAfter(s.Times.Poll / 10) // the job may be out of date
}

// addToRun counts a refusal against the pool. It returns an error if the run is long.
func (s *session) addToRun(r sent, why rpc.Reason) error {
	var h health
	s.failover.update(func(now time.Time) {
		s.pool.noteUnpaid(r.at, now)
		h = s.pool.health
	})
	s.unpaid++

	var advice string
	if doubt := r.share.offer.job.Doubt; doubt != "" && !h.hasAccepted && !tooLate.has(why) {
		advice = ", and " + doubt
		s.pool.rejections++
		if s.pool.rejections == rejectionsBeforeAdvice {
			s.Log.Printf("%v has refused every share%s", s.pool, advice)
		}
	}
	if h.hasLongRun() && s.unpaid >= refusalsOnRetrial {
		return fmt.Errorf("the pool has accepted none of the last %d shares%s", h.run, advice)
	}
	return nil
}
