package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/powhash/powhash"
)

// A redirect ends a connection at the pool's wish.
type redirect struct {
	port string
	wait time.Duration
}

func (r *redirect) Error() string { return "the pool asks for a new connection, on port " + r.port }

// handleRequest deals with what the pool sends unasked. It may come in any order.
func (s *session) handleRequest(m message) error {
	var complaint error
	switch m.Method {
	case "mining.notify":
		s.latest, s.dialect = append(values{}, m.Params...), cmp.Or(s.nextDialect, s.dialect)
		s.startLatest()
	case "mining.set_difficulty":
		complaint = s.setTarget(s.parseDifficulty(m.Params.at(0)))
	case "mining.set_target":
		complaint = s.setTarget(parseShortTarget(m.Params.at(0)))
	case "mining.set_extranonce":
		next := newDialect(s.algorithm)
		if complaint = next.setExtranonce(m.Params); complaint == nil {
			s.nextDialect = next
		}
	case "client.show_message":
		s.log.Printf("the pool says %.500q", m.Params.at(0))
	case "client.get_version":
		return s.reply(m, userAgent, nil)
	case "client.reconnect":
		r, err := s.parseRedirect(m.Params)
		if err == nil {
			return r
		}
		complaint = err
	default:
		s.log.Printf("ignoring the unknown method %.60q", m.Method)
		return s.reply(m, nil, []any{20, "unknown method", nil})
	}
	if complaint != nil {
		s.log.Printf("ignoring %s: %v", m.Method, complaint)
	}
	return nil
}

func (s *session) reply(to message, result, failure any) error {
	if !to.ID.truthy() {
		return nil
	}
	return s.send(map[string]any{"id": json.RawMessage(to.ID), "result": result, "error": failure})
}

func (s *session) parseDifficulty(v value) (powhash.Target, error) {
	difficulty, err := strconv.ParseFloat(v.String(), 64)
	if err != nil {
		return powhash.Target{}, fmt.Errorf("%.30q is not a number", v)
	}
	return s.targetAt(difficulty)
}

// setTarget applies a target from the next job on. Some pools enforce it at once,
// so until then only shares that meet both targets are sent.
func (s *session) setTarget(target powhash.Target, err error) error {
	if err != nil {
		return err
	}
	s.target, s.limit = target, target
	if !s.targetSet {
		s.targetSet = true
		s.startLatest() // a job that came first need not wait at difficulty 1
	}
	return nil
}

// The params are host, port and seconds to wait, each of which may be left out.
func (s *session) parseRedirect(params values) (*redirect, error) {
	if host := params.at(0).String(); host != "" && !strings.EqualFold(host, s.pool.host) {
		return nil, fmt.Errorf("%.80q is not the host that was given with -o", host)
	}
	r := &redirect{port: cmp.Or(params.at(1).String(), s.pool.port)}
	if !validPort(r.port) {
		return nil, fmt.Errorf("%.20q is not a port", r.port)
	}
	if seconds, err := strconv.ParseFloat(params.at(2).String(), 64); err == nil && seconds > 0 {
		r.wait = time.Duration(min(seconds, longestBackOff.Seconds()) * float64(time.Second))
	}
	return r, nil
}
