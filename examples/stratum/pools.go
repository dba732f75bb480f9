package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/dialect"
	"github.com/powhash/powhash/examples/stratum/internal/pool"
	"github.com/powhash/powhash/stratum"
)

// poolArgs are the flags about pools. They are checked after parsing, because package
// flag would print a password along with the value that it refuses.
type poolArgs struct {
	urls             []string
	users, passwords []placed
	badUserPass      bool
	authority        string
}

// A placed is a flag's value, and the index of the -url before it, or -1.
type placed struct {
	value string
	after int
}

func poolFlags(flags *flag.FlagSet) *poolArgs {
	a := new(poolArgs)
	define := func(short, name, usage string, take func(string)) {
		flags.Func(name, usage, func(text string) error { take(text); return nil })
		cli.Alias(flags, short, name)
	}
	addUser := func(text string) { a.users = append(a.users, placed{text, len(a.urls) - 1}) }
	addPassword := func(text string) { a.passwords = append(a.passwords, placed{text, len(a.urls) - 1}) }
	define("o", "url", "a pool's `URL`; each after the first is a backup", func(text string) { a.urls = append(a.urls, text) })
	define("u", "user", "the `user`, which is often an address", addUser)
	define("p", "pass", "the `password` (default \"x\")", addPassword)
	define("O", "userpass", "both, as `user:password`", func(text string) {
		user, password, ok := strings.Cut(text, ":")
		a.badUserPass = a.badUserPass || !ok
		addUser(user)
		addPassword(password)
	})
	flags.StringVar(&a.authority, "ca", "", "a PEM `file` of certificates to trust in place of the system's: authorities, or a pool's own")
	return a
}

func (a *poolArgs) given() bool { return len(a.urls) > 0 && !slices.Contains(a.urls, "") }

func (a *poolArgs) parse(algorithm powhash.Algorithm) (pools []pool.Address, err error) {
	if a.badUserPass {
		return nil, errors.New("-O is not of the form USER:PASSWORD")
	}
	for name, given := range map[string][]placed{"-u": a.users, "-p": a.passwords} {
		if len(a.urls) > 1 && len(given) > 1 && given[0].after < 0 {
			return nil, fmt.Errorf("put each %s after the -o that it belongs to", name)
		}
	}
	trusted, err := readTrust(a.authority)
	if err != nil {
		return nil, err
	}
	for i := range a.urls {
		p, err := a.parsePool(i, algorithm, trusted)
		if err != nil {
			return nil, fmt.Errorf("pool %d: %w", i+1, err)
		}
		pools = append(pools, p)
	}
	if a.authority != "" && !slices.ContainsFunc(pools, func(p pool.Address) bool { return p.TLS != nil }) {
		return nil, errors.New("-ca needs a pool with stratum+ssl://")
	}
	return pools, nil
}

func (a *poolArgs) parsePool(i int, algorithm powhash.Algorithm, trusted trust) (p pool.Address, err error) {
	u, err := parseURL(a.urls[i])
	if err != nil {
		return p, err
	}
	user, password, err := a.login(i, u, algorithm)
	if err != nil {
		return p, err
	}
	p = pool.Address{Host: u.host, Port: u.port, User: user.Name, Password: password, Dialects: dialect.For(algorithm, user)}
	if u.secure {
		p.TLS = trusted.config(u.host)
	}
	if wanted := protocols[u.protocol]; wanted != "" {
		p.Dialects = slices.DeleteFunc(p.Dialects, func(d dialect.Dialect) bool { return d.String() != wanted })
		if len(p.Dialects) == 0 {
			return p, fmt.Errorf("-o: %s means %s, in which %s is not mined", u.protocol, wanted, algorithm.Name())
		}
	}
	return p, nil
}

// login returns pool i's user and password.
//
// The URLs of ProgPoW and Ethash pools are written for ethminer and its descendants, which
// add a path to the user and decode a password. Other pools' are written for cpuminer, which does neither.
func (a *poolArgs) login(i int, u poolURL, algorithm powhash.Algorithm) (user dialect.User, password string, err error) {
	likeEthminer := algorithm.UsesHeight()
	password, given := a.choose(a.passwords, i, u.hasPassword)
	switch {
	case given:
	case !u.hasPassword:
		password = "x"
	case likeEthminer:
		password = unescape(u.password)
	default:
		password = u.password
	}

	if user.Name, given = a.choose(a.users, i, u.user != ""); !given {
		user.Name = unescape(u.user)
		user.Whole = !strings.Contains(u.user, ".") // a dot is written as %2e to keep it in the account
	}
	switch {
	case user.Name == "":
		return user, "", errors.New("give a user with -u")
	case u.path != "" && !likeEthminer:
		return user, "", fmt.Errorf("-o takes no path after the port for %s: give a rig's name with -u", algorithm.Name())
	}
	user.Name += u.path
	if _, err := (stratum.Submit{Worker: user.Name}).MarshalJSON(); err != nil {
		return user, "", fmt.Errorf("-u: %w", err)
	}
	return user, password, nil
}

// choose returns the flag that gives pool i's user or password: the last that follows its
// -url, or else, unless that URL has its own, a flag that was given for all.
func (a *poolArgs) choose(given []placed, i int, inURL bool) (value string, ok bool) {
	for _, g := range slices.Backward(given) {
		if g.after == i {
			return g.value, true
		}
	}
	if !inURL && (len(given) == 1 || len(given) > 1 && len(a.urls) == 1) {
		return given[len(given)-1].value, true
	}
	return "", false
}
