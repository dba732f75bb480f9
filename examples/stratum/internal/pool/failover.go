package pool

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
)

// A failover decides two things from the pools' health: which pools to be connected to,
// and whose job to mine. A pool that comes back has its job mined at once, but its backup
// stays connected until it is working. So a pool that flaps does not take its backup down.
type failover struct {
	Config
	ctx   context.Context
	end   context.CancelCauseFunc
	pools []*pool
	jobs  cli.Latest[*Job]

	mu     sync.Mutex
	mining *offer // nil while no pool has work
	endJob context.CancelFunc

	// The log last spoke of shownSession, and has its news and its target already.
	shownSession *session
	shownNews    string
	shownTarget  powhash.Target
}

// A pool is one Address, and what is known of it.
type pool struct {
	Address

	// calls carries a context each time that the pool is called in. The pool's goroutine
	// stays connected until that context ends.
	calls cli.Latest[context.Context]

	// The failover's lock guards these fields.
	health
	trials  trials
	dismiss context.CancelFunc // ends the call; nil unless the pool is called in
	offer   *offer             // the pool's current job, or nil

	// Only the pool's goroutine uses these fields.
	skipExtranonce bool // the pool has hung up at that request
	rejections     int  // shares refused, other than as stale
}

func newFailover(ctx context.Context, c Config) *failover {
	f := &failover{Config: c, jobs: cli.NewLatest[*Job](), endJob: func() {}}
	f.ctx, f.end = context.WithCancelCause(ctx)
	for _, a := range c.Pools {
		f.pools = append(f.pools, &pool{
			Address: a, calls: cli.NewLatest[context.Context](),
			health: health{times: c.Times, backOff: c.Times.FirstBackOff}, trials: newTrials(a.Dialects),
		})
	}
	return f
}

// run returns when f.ctx has ended and every pool has been left.
func (f *failover) run() {
	var connections cli.Group
	for _, p := range f.pools {
		connections.Go(func() { f.answerCalls(p) })
	}
	for f.ctx.Err() == nil {
		f.update(func(time.Time) {}) // time alone changes a pool's health
		sleep(f.ctx, f.Times.tick())
	}
	connections.Wait()
	close(f.jobs)
}

// update makes a change under the lock, and then acts on the pools' health.
func (f *failover) update(change func(now time.Time)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	change(now)

	wanted := true
	for _, p := range f.pools {
		p.review(now)
		f.setCalledIn(p, wanted, now)
		wanted = wanted && p.needsBackup(now)
	}
	f.mine(f.bestOffer(now))
}

func (f *failover) setCalledIn(p *pool, wanted bool, now time.Time) {
	switch {
	case wanted && p.dismiss == nil:
		ctx, dismiss := context.WithCancel(f.ctx)
		p.dismiss, p.backupDue = dismiss, now.Add(f.Times.HeadStart)
		p.calls.Put(ctx)
	case !wanted && p.dismiss != nil:
		p.dismiss()
		p.dismiss, p.offer, p.workSince = nil, nil, time.Time{}
	}
}

// bestOffer returns the job of the first pool that has one. Demoted pools come last.
func (f *failover) bestOffer(now time.Time) (best *offer) {
	for _, p := range f.pools {
		if p.offer != nil && !now.Before(p.demotedUntil) {
			return p.offer
		}
		if best == nil {
			best = p.offer
		}
	}
	return best
}

// mine ends the job that is being mined and hands out the offer, unless they are the same.
func (f *failover) mine(o *offer) {
	last := f.mining
	if o == last || f.ctx.Err() != nil {
		return
	}
	f.endJob()
	f.mining = o
	if o == nil {
		return
	}
	if last == nil || last.session != o.session {
		f.Log.Printf("mining for %v", o.session.pool)
	}
	f.showSession(o.session)
	if o.job.News != f.shownNews {
		f.shownNews = o.job.News
		f.Log.Print(o.job.News)
	}
	f.showDifficulty(o.session)

	ctx, end := context.WithCancel(f.ctx)
	f.endJob = end
	f.jobs.Put(&Job{Context: ctx, Height: o.job.Height, Pieces: o.job.Pieces, Target: o.searchTarget, offer: o})
}

// showDifficulty reports a new difficulty, unless another pool's job is being mined. The lock is held.
func (f *failover) showDifficulty(s *session) {
	if f.mining != nil && f.mining.session != s {
		return
	}
	f.showSession(s)
	if s.latestTarget != f.shownTarget {
		f.shownTarget = s.latestTarget
		f.Tally.Difficulty(f.Scale.Difficulty(s.latestTarget), s.latestTarget)
	}
}

// showSession has the log give the block and the difficulty again when it turns to another
// connection, even if they are the same.
func (f *failover) showSession(s *session) {
	if s != f.shownSession {
		f.shownSession, f.shownNews, f.shownTarget = s, "", powhash.Target{}
	}
}

// answerCalls is a pool's goroutine. It has one connection at a time.
func (f *failover) answerCalls(p *pool) {
	for {
		select {
		case call := <-p.calls:
			f.stayConnected(call, p)
		case <-f.ctx.Done():
			return
		}
	}
}

func (f *failover) stayConnected(ctx context.Context, p *pool) {
	for port := p.Port; ctx.Err() == nil; {
		s := f.newSession(ctx, p)
		err := s.run(port)

		var wait time.Duration
		f.update(func(now time.Time) { wait = f.noteEnd(s, err, now) })
		if ctx.Err() != nil {
			return
		}
		port = p.Port
		if r := asRedirect(err); r != nil {
			port, wait = r.port, max(r.wait, wait)
		}
		f.Log.Printf("%v: %v; connecting again in %v", p, err, wait.Round(time.Second/10))
		sleep(ctx, wait)
	}
}

// noteEnd records a connection's outcome, and returns the wait before the next connection.
func (f *failover) noteEnd(s *session, err error, now time.Time) (wait time.Duration) {
	p := s.pool
	if s.ctx.Err() != nil { // the miner left, which says nothing against the pool
		p.trials[0].gaveWork = p.trials[0].gaveWork || s.gaveWork
		return 0
	}
	for _, r := range s.unanswered {
		if r.share != nil && !r.share.onlyBlock {
			s.unpaid++
			p.noteUnpaid(r.at, now)
		}
	}
	s.longRun = s.unpaid > 0 && p.hasLongRun()
	if s.longRun {
		p.demote(now)
	}
	if s.conn != nil && (s.gaveWork || asRedirect(err) == nil) {
		p.trials.note(s.outcome)
	}
	// Trying again will not mend a mistyped name.
	mayTakeLogin := func(p *pool) bool { return !p.trials.refuseLogin() }
	if errors.Is(err, ErrLogin) && !slices.ContainsFunc(f.pools, mayTakeLogin) {
		f.end(err)
	}
	return p.nextWait()
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
