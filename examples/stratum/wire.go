package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/powhash/powhash/examples/internal/cli"
)

const (
	maxMessage = 1 << 20

	// patience is how long the pool may take to connect, to read, to answer,
	// or to send its first job.
	patience = time.Minute
)

// A message is a request if it has a method, and otherwise a reply.
type message struct {
	ID, Result, Error value
	Method            string
	Params            values
}

// A wire is a connection that carries one JSON object on each line.
type wire struct {
	conn net.Conn
}

func dial(ctx context.Context, e endpoint) (w wire, err error) {
	dialer, address := &net.Dialer{Timeout: patience}, net.JoinHostPort(e.host, e.port)
	if e.tls != nil {
		w.conn, err = (&tls.Dialer{NetDialer: dialer, Config: e.tls}).DialContext(ctx, "tcp", address)
	} else {
		w.conn, err = dialer.DialContext(ctx, "tcp", address)
	}
	if err != nil {
		// A certificate's names are the pool's text.
		return w, fmt.Errorf("cannot connect: %.300q", err.Error())
	}
	return w, nil
}

func (w wire) send(object map[string]any) error {
	return errors.Join(w.conn.SetWriteDeadline(time.Now().Add(patience)), json.NewEncoder(w.conn).Encode(object))
}

// receive sends on messages until the connection or the context ends. It hands
// lines that it cannot use to complain.
func (w wire) receive(ctx context.Context, messages chan<- message, complain func(format string, args ...any)) error {
	for line, err := range cli.Lines(w.conn, maxMessage) {
		var m message
		switch line = bytes.TrimSpace(line); {
		case errors.Is(err, cli.ErrLongLine):
			complain("ignoring a message of more than %d bytes", maxMessage)
		case err != nil:
			return fmt.Errorf("the connection failed: %w", err)
		case len(line) == 0:
		case json.Unmarshal(line, &m) != nil:
			complain("ignoring a malformed message: %.100q", line)
		default:
			select {
			case messages <- m:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return errors.New("the pool hung up")
}

// A value is JSON that has not been read yet. Pools differ in the types they use.
type value []byte

func (v *value) UnmarshalJSON(b []byte) error {
	*v = bytes.Clone(b)
	return nil
}

// String returns a string's contents, and any other value as it was written.
func (v value) String() string {
	var s string
	if json.Unmarshal(v, &s) != nil {
		return string(v)
	}
	return s // which is empty for null
}

// truthy reports whether the value is there, and is not null, false or empty.
func (v value) truthy() bool {
	return !slices.Contains([]string{"", "false", "[]", "{}"}, strings.TrimSpace(v.String()))
}

// values returns the items of an array, and none for anything else.
func (v value) values() (list values) {
	_ = json.Unmarshal(v, &list)
	return list
}

type values []value

// at returns an item, which is empty if there are too few.
func (list values) at(i int) value {
	if i >= len(list) {
		return nil
	}
	return list[i]
}

// A hexReader decodes the fields of a message, and keeps the first failure.
type hexReader struct {
	err error
}

// read returns from least to most bytes, which are zeros after a failure.
func (r *hexReader) read(name string, v value, least, most int) []byte {
	b, err := cli.Hex(v.String())
	switch {
	case err != nil:
	case least == most && len(b) != least:
		err = fmt.Errorf("%d bytes, not %d", len(b), least)
	case len(b) < least || len(b) > most:
		err = fmt.Errorf("%d bytes, not %d to %d", len(b), least, most)
	default:
		return b
	}
	if r.err == nil {
		r.err = fmt.Errorf("%s: %w", name, err)
	}
	return make([]byte, least)
}
