package pool

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/dialect"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

const (
	// With this many shares unanswered, the workers wait before they submit more.
	// foundation-stratum hangs up when over 10 KiB arrive while it is busy.
	maxUnanswered = 16

	// farewell is how long the miner waits for the answers to its last shares when it leaves a pool.
	farewell = 5 * time.Second
)

// A session is one connection. All of it but the reading runs on one goroutine.
type session struct {
	Config
	wire
	jobs
	outcome
	failover *failover
	pool     *pool

	ctx      context.Context // ends when the pool is no longer wanted
	shares   chan share
	declined chan unfitEpoch
	closed   chan struct{}

	// dialect holds the extranonce of the latest job. A new extranonce applies only from
	// the next job on, so it waits in nextDialect.
	dialect, nextDialect dialect.Dialect

	lastID     int
	unanswered map[string]sent // the key is the request's id

	probe     time.Duration // the limit for showing that the dialect is right, or zero if it is not in doubt
	connected time.Time
	heard     time.Time // when the last message came
	loggedIn  bool
	unpaid    int // this connection's part of the pool's run of refusals
}

// A sent is a request that awaits its reply.
type sent struct {
	method string
	at     time.Time
	share  *share // nil unless the request submits a share
}

// optional reports whether a pool may well leave the request unanswered.
func (r sent) optional() bool {
	return r.method == rpc.SubscribeExtranonce || r.method == rpc.SuggestDifficulty || r.method == rpc.GetWork
}

// newSession returns a session that mines until ctx ends.
func (f *failover) newSession(ctx context.Context, p *pool) *session {
	s := &session{
		Config: f.Config, failover: f, pool: p, ctx: ctx,
		wire:   wire{address: p.Address, logger: f.Log, dump: f.DumpProtocol, deadline: f.Times.Deadline},
		shares: make(chan share), declined: make(chan unfitEpoch), closed: make(chan struct{}), unanswered: map[string]sent{},
	}
	s.wantsBlocks = !f.SharesOnly
	s.setTarget, _ = f.Scale.Target(1) // the command line has tried it

	f.mu.Lock()
	defer f.mu.Unlock()
	s.dialect, s.probe = p.trials[0].dialect, p.trials.probe(f.Times)
	return s
}

// run connects, handles messages and shares, and returns why the connection ended.
func (s *session) run(port string) (err error) {
	var running cli.Group
	defer running.Wait()
	defer func() { s.end(err) }()
	if err := s.dial(s.ctx, port); err != nil {
		return err
	}
	defer s.conn.Close()
	s.connected, s.heard = time.Now(), time.Now()
	s.Log.Printf("connected to %v at %s, in %v", s.pool, s.conn.RemoteAddr(), s.dialect)

	messages, failed := make(chan rpc.Message), make(chan error, 1)
	running.Go(func() { failed <- s.receive(messages, s.closed) })
	running.Go(s.hangUpAfterFarewell)

	tick := time.NewTicker(s.Times.tick())
	defer tick.Stop()
	err = s.call(s.dialect.Greeting(s.pool.Password), nil)
	for dismissed := s.ctx.Done(); err == nil; {
		if dismissed == nil && s.unansweredShares() == 0 {
			// A worker may have been waiting with one more share.
			select {
			case found := <-s.shares:
				err = s.submit(found)
				continue
			default:
				return nil
			}
		}
		shares := s.shares
		if s.unansweredShares() >= maxUnanswered {
			shares = nil
		}
		select {
		case m := <-messages:
			s.heard = time.Now()
			err = s.handle(m)
		case found := <-shares:
			err = s.submit(found)
		case unfit := <-s.declined:
			s.handleUnfit(unfit)
		case now := <-tick.C:
			if err = s.checkDeadlines(now); err == nil {
				err = s.pollAfter(s.Times.Poll)
			}
		case <-dismissed:
			dismissed = nil
		case err = <-failed:
		}
	}
	return err
}

// hangUpAfterFarewell bounds the wait for the last answers, and for a write that is stuck.
func (s *session) hangUpAfterFarewell() {
	select {
	case <-s.ctx.Done():
	case <-s.closed:
	}
	select {
	case <-time.After(farewell):
		s.conn.Close()
	case <-s.closed:
	}
}

func (s *session) end(err error) {
	var grace time.Duration
	if asRedirect(err) != nil {
		grace = s.Times.HeadStart
	}
	s.withdraw(grace)
	close(s.closed)
	s.Tally.Lost(s.unansweredShares())
	for _, r := range s.unanswered {
		if r.method == rpc.SubscribeExtranonce && s.ctx.Err() == nil {
			s.pool.skipExtranonce = true // it may be why the pool hung up
		}
	}
}

func (s *session) call(r rpc.Request, found *share) error {
	s.lastID++
	r.ID = s.lastID
	s.unanswered[strconv.Itoa(r.ID)] = sent{r.Method, time.Now(), found}
	return s.sendRequest(r)
}

func (s *session) checkDeadlines(now time.Time) error {
	if s.isProbing() && now.Sub(s.connected) > s.probe {
		return fmt.Errorf("the pool has given no sign of speaking %v for %v", s.dialect, s.probe)
	}
	deadline := s.Times.Deadline
	if s.loggedIn && s.current == nil && now.Sub(s.idleSince) > deadline {
		if s.lastParams == nil {
			return fmt.Errorf("the pool has sent no job for %v", deadline)
		}
		return fmt.Errorf("the pool has had no job that can be mined for %v", deadline)
	}
	for _, r := range s.unanswered {
		if !r.optional() && now.Sub(r.at) > deadline {
			return fmt.Errorf("the pool has not answered %s for %v", r.method, deadline)
		}
	}
	if now.Sub(s.heard) > s.Times.Silence {
		return fmt.Errorf("the pool has been silent for %v", s.Times.Silence)
	}
	return nil
}

// isProbing reports whether the pool may yet turn out to speak another dialect.
func (s *session) isProbing() bool { return s.probe > 0 && !s.shown }

func (s *session) handle(m rpc.Message) error {
	s.shown = s.shown || s.dialect.ShownBy(m)
	id := m.ID.String()
	if params, isJob := s.dialect.JobIn(m); isJob {
		polled := s.unanswered[id].method == rpc.GetWork
		if polled {
			delete(s.unanswered, id)
		}
		return s.takeJob(params, polled)
	}
	if m.Method != "" {
		return s.handleRequest(m)
	}

	// The handshake has one request pending at a time, so a refusal is its answer under
	// any id. Ethermine used 999.
	if !s.loggedIn && m.Refuses() {
		id = strconv.Itoa(s.lastID)
	}
	r, asked := s.unanswered[id]
	if !asked {
		s.Log.Printf("ignoring a reply to no request, with id %s and error %s", s.quote(id), s.quote(m.Error.String()))
		return nil
	}
	delete(s.unanswered, id)

	switch {
	case r.share != nil:
		return s.handleVerdict(m, r)
	case r.method == rpc.Subscribe:
		return s.handleSubscription(m)
	case r.method == rpc.Authorize || r.method == rpc.SubmitLogin:
		return s.handleLogin(m, r.method)
	case r.method != rpc.SubscribeExtranonce && m.Refuses():
		s.Log.Printf("the pool refused %s: %s", r.method, s.quote(m.Reason().Text))
		if r.method == rpc.GetWork && noSuchMethod.has(m.Reason()) {
			s.polls = false
		}
	}
	return nil
}
