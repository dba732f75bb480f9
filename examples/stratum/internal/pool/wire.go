package pool

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

const (
	maxMessage = 1 << 20

	hiddenPassword = "(password)"
)

// A wire is a connection that carries one JSON object on each line.
type wire struct {
	conn     net.Conn
	address  Address
	logger   *log.Logger
	dump     bool          // log every line
	deadline time.Duration // the limit for connecting, and for a write
}

func (w *wire) dial(ctx context.Context, port string) (err error) {
	dialer, address := &net.Dialer{Timeout: w.deadline}, net.JoinHostPort(w.address.Host, port)
	if w.address.TLS != nil {
		w.conn, err = (&tls.Dialer{NetDialer: dialer, Config: w.address.TLS}).DialContext(ctx, "tcp", address)
	} else {
		w.conn, err = dialer.DialContext(ctx, "tcp", address)
	}
	if err != nil {
		// A certificate's names are the pool's text.
		return fmt.Errorf("cannot connect: %.400q", err.Error())
	}
	return nil
}

func (w *wire) sendRequest(r rpc.Request) error {
	shown := r
	if r.Method == rpc.Authorize || r.Method == rpc.SubmitLogin {
		shown.Params = []any{r.Params.([]any)[0], hiddenPassword}
	}
	return w.send(r, shown)
}

// send writes the object, and logs shown in its place.
func (w *wire) send(object, shown any) error {
	if w.dump {
		line, _ := json.Marshal(shown) // Encode reports what is wrong with it
		w.logger.Printf("%v > %s", w.address, printable(string(line)))
	}
	return errors.Join(w.conn.SetWriteDeadline(time.Now().Add(w.deadline)), json.NewEncoder(w.conn).Encode(object))
}

// receive sends on messages until the connection ends or closed is closed.
func (w *wire) receive(messages chan<- rpc.Message, closed <-chan struct{}) error {
	for line, err := range cli.Lines(w.conn, maxMessage) {
		line = bytes.TrimSpace(line)
		if w.dump && len(line) > 0 {
			w.logger.Printf("%v < %s", w.address, printable(w.withoutPassword(string(line))))
		}
		var m rpc.Message
		switch {
		case errors.Is(err, cli.ErrLongLine):
			w.logger.Printf("ignoring a message of more than %d bytes", maxMessage)
		case err != nil:
			return fmt.Errorf("the connection failed: %w", err)
		case len(line) == 0:
		case json.Unmarshal(line, &m) != nil:
			w.logger.Printf("ignoring a malformed message: %s", w.quote(string(line)))
		default:
			select {
			case messages <- m:
			case <-closed:
				return net.ErrClosed
			}
		}
	}
	return errors.New("the pool hung up")
}

// quote makes a pool's text fit for the log.
func (w *wire) quote(text string) string { return fmt.Sprintf("%.300q", w.withoutPassword(text)) }

// withoutPassword hides the password in a text, since some pools repeat the login in an error.
func (w *wire) withoutPassword(text string) string {
	password := w.address.Password
	if text == password && text != "" {
		return hiddenPassword
	}
	inJSON, _ := json.Marshal(password)
	for _, quoted := range []string{string(inJSON), strconv.Quote(password), `"` + password + `"`} {
		if len(password) >= 4 {
			text = strings.ReplaceAll(text, quoted[1:len(quoted)-1], hiddenPassword)
		} else if password != "" { // a short password, such as x, may occur in any text
			text = strings.ReplaceAll(text, quoted, `"`+hiddenPassword+`"`)
		}
	}
	return text
}

// printable escapes whatever a terminal might act on.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}
