package pool

import (
	"errors"
	"fmt"
	"time"

	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

// ErrLogin ends a [Client] when every pool refuses the login, and none has ever given work.
var ErrLogin = errors.New("the pool refused the user or the password")

func (s *session) handleSubscription(m rpc.Message) error {
	const refused = "the pool refused the subscription"
	result := m.Result.Items()
	if m.Refuses() {
		s.excuse = excuseIn(m.Reason())
		return fmt.Errorf("%s in %v: %s", refused, s.dialect, s.quote(m.Reason().Text))
	}
	if len(result) < 2 {
		return fmt.Errorf("%s in %v: its result, %s, has no extranonce", refused, s.dialect, s.quote(m.Result.String()))
	}
	subscribed, err := s.dialect.WithExtranonce(result[1:])
	if err != nil {
		return fmt.Errorf("the pool's subscription does not suit %s: %w", s.Algorithm, err)
	}
	s.dialect = subscribed
	return s.call(rpc.NewRequest(rpc.Authorize, s.pool.User, s.pool.Password), nil)
}

func (s *session) handleLogin(m rpc.Message, method string) error {
	if m.Refuses() {
		return s.handleRefusedLogin(m.Reason(), method)
	}
	s.failover.update(func(time.Time) { s.pool.trials.noteLogin() })
	s.loggedIn, s.idleSince = true, time.Now()
	if err := s.startPending(); err != nil {
		return err
	}

	if method == rpc.SubmitLogin {
		s.polls = true
		return s.poll()
	}
	if s.Suggestion > 0 {
		if err := s.call(rpc.NewRequest(rpc.SuggestDifficulty, s.Suggestion), nil); err != nil {
			return err
		}
	}
	if s.NoExtranonce || s.pool.skipExtranonce {
		return nil
	}
	return s.call(rpc.NewRequest(rpc.SubscribeExtranonce), nil)
}

func (s *session) handleRefusedLogin(why rpc.Reason, method string) error {
	if s.excuse = excuseIn(why); s.excuse != noExcuse {
		return fmt.Errorf("the pool refused %s: %s", method, s.quote(why.Text))
	}
	s.refusedLogin, s.blamedUser = true, badUser.has(why)
	return fmt.Errorf("%w: %s", ErrLogin, s.quote(why.Text))
}

func excuseIn(why rpc.Reason) excuse {
	switch {
	case noSuchMethod.has(why):
		return unknownMethod
	case tooEarly.has(why):
		return notReady
	}
	return noExcuse
}
