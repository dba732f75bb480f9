package main

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/powhash/powhash/examples/stratum/internal/dialect"
	"github.com/powhash/powhash/examples/stratum/internal/pool"
)

// A poolURL is the parts of one -url, with the login's escapes still in place.
type poolURL struct {
	protocol       string // a key of protocols
	secure         bool
	user, password string
	hasPassword    bool
	host, port     string
	path           string // decoded, and empty for a lone slash
}

// protocols maps the start of a scheme to the dialect that it insists on. The numbers are ethminer's.
var protocols = map[string]string{"stratum": "", "stratum1": dialect.ETHPROXY, "stratum2": dialect.EthereumStratum}

// parseURL quotes no more of the URL than its scheme, since it may hold a password.
func parseURL(text string) (u poolURL, err error) {
	text = strings.TrimSpace(text)
	scheme, address, hasScheme := strings.Cut(text, "://")
	if !hasScheme || strings.Contains(scheme, ":") {
		scheme, address = "stratum+tcp", text
	}
	// The login is cut off by hand, as passwords are pasted with any character unescaped.
	at := strings.LastIndex(address, "@")
	login := address[:max(at, 0)]
	u.user, u.password, u.hasPassword = strings.Cut(login, ":")
	rest, err := url.Parse("//" + address[at+1:])
	if err != nil || rest.Hostname() == "" || !pool.ValidPort(rest.Port()) {
		const form = "-o is not of the form stratum+tcp://HOST:PORT"
		if strings.Contains(login, "/") {
			return u, errors.New(form + "; in a path, write @ as %40")
		}
		return u, errors.New(form)
	}
	u.host, u.port = rest.Hostname(), rest.Port()
	if rest.Path != "/" {
		u.path = rest.Path
	}
	return u, u.readScheme(scheme)
}

func (u *poolURL) readScheme(scheme string) error {
	protocol, transport, hasBoth := strings.Cut(strings.ToLower(scheme), "+")
	if !hasBoth && !strings.HasPrefix(protocol, "stratum") {
		protocol, transport = "stratum", protocol
	}
	if !hasBoth && (protocol == "stratums" || protocol == "stratumss") {
		protocol, transport = "stratum", "tls"
	}
	_, known := protocols[protocol]
	u.protocol, u.secure = protocol, slices.Contains([]string{"ssl", "tls", "tls12", "tcps"}, transport)
	if !known || !u.secure && transport != "tcp" && transport != "" {
		return fmt.Errorf("-o: %.20q is neither stratum+tcp nor stratum+ssl", scheme)
	}
	return nil
}

// unescape decodes %xx. Text in which some % begins no such escape was not meant to have any.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}
