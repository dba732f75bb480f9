package pool

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

// A redirect ends a connection at the pool's wish.
type redirect struct {
	port string
	wait time.Duration
}

func (r *redirect) Error() string { return "the pool asks for a new connection, on port " + r.port }

func asRedirect(err error) (r *redirect) {
	errors.As(err, &r)
	return r
}

// handleRequest deals with what the pool sends unasked, other than jobs. It may come in any order.
func (s *session) handleRequest(m rpc.Message) error {
	var complaint error
	params := m.Params.Items()
	switch m.Method {
	case "mining.set_difficulty":
		complaint = s.handleDifficulty(params.At(0))
	case "mining.set_target":
		complaint = s.handleTarget(params.At(0))
	case "mining.set_extranonce":
		complaint = s.handleExtranonce(params)
	case "mining.ping":
		return s.reply(m, "pong", nil)
	case "client.show_message":
		s.Log.Printf("the pool says %s", s.quote(params.At(0).String()))
	case "client.get_version":
		return s.reply(m, rpc.UserAgent, nil)
	case "client.reconnect":
		r, err := s.parseRedirect(params)
		if err == nil {
			return r
		}
		complaint = err
	default:
		s.Log.Printf("ignoring the unknown method %s", s.quote(m.Method))
		return s.reply(m, nil, []any{20, "unknown method", nil})
	}
	if complaint != nil {
		s.Log.Printf("ignoring %s: %v", m.Method, complaint)
	}
	return nil
}

func (s *session) reply(to rpc.Message, result, failure any) error {
	if to.ID.String() == "" {
		return nil
	}
	reply := map[string]any{"id": to.ID, "result": result, "error": failure}
	return s.send(reply, reply)
}

func (s *session) handleDifficulty(v rpc.Value) error {
	difficulty, err := strconv.ParseFloat(v.String(), 64)
	if err != nil {
		return fmt.Errorf("%s is not a number", s.quote(v.String()))
	}
	target, err := s.Scale.Target(difficulty)
	if err == nil {
		s.takeTarget(target)
	}
	return err
}

// The target's leading zeros may have been left out.
func (s *session) handleTarget(v rpc.Value) error {
	digits := cli.Digits(v.String())
	target, err := powhash.ParseTarget(strings.Repeat("0", max(64-len(digits), 0)) + digits)
	if err != nil {
		return err
	}
	if target == (powhash.Target{}) {
		return errors.New("the target is zero")
	}
	s.takeTarget(target)
	return nil
}

func (s *session) handleExtranonce(params rpc.Values) error {
	next, err := s.dialect.WithExtranonce(params)
	if err == nil {
		s.nextDialect = next
	}
	return err
}

// The params are host, port and seconds to wait, each of which may be left out.
func (s *session) parseRedirect(params rpc.Values) (*redirect, error) {
	if host := params.At(0).String(); host != "" && !strings.EqualFold(host, s.pool.Host) {
		return nil, fmt.Errorf("%.80q is not the host that was given with -o", host)
	}
	r := &redirect{port: cmp.Or(params.At(1).String(), s.pool.Port)}
	if !ValidPort(r.port) {
		return nil, fmt.Errorf("%.20q is not a port", r.port)
	}
	if seconds, err := strconv.ParseFloat(params.At(2).String(), 64); err == nil && seconds > 0 {
		r.wait = time.Duration(min(seconds, longestBackOff.Seconds()) * float64(time.Second))
	}
	return r, nil
}
