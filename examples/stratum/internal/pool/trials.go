package pool

import (
	"slices"
	"time"

	"github.com/powhash/powhash/examples/stratum/internal/dialect"
)

// missesForgiven is how many connections in a row may fail in a dialect that has given
// work, before the other dialect is tried. Some pools count a greeting in the wrong dialect
// towards a ban, so a mere restart of the pool should not cause such a greeting.
const missesForgiven = 3

// trials find the dialect that a pool speaks, and tell a wrong dialect from a wrong
// user. The first trial has the dialect of the next connection.
type trials []*trial

// A trial records how a pool has responded to one dialect.
type trial struct {
	dialect  dialect.Dialect
	gaveWork bool   // some connection gave a job that could be mined
	tries    int    // connections made in the dialect
	misses   int    // connections in a row that did not work
	refusals int    // logins in a row that were refused
	certain  bool   // the pool refused a login after it had shown that it speaks the dialect
	excuse   excuse // what the pool said on the last connection
}

// An excuse is a cause for refusing a handshake that has nothing to do with the user.
type excuse int

const (
	noExcuse      excuse = iota
	unknownMethod        // the pool does not speak the dialect
	notReady             // the pool may speak it later
)

// An outcome is how far one connection came.
type outcome struct {
	excuse       excuse
	shown        bool // the pool showed that it speaks the dialect
	refusedLogin bool
	blamedUser   bool // the reason for refusing the login speaks of the user
	gaveWork     bool // the pool gave a job that could be mined
	worked       bool // the pool was working, or accepted a share
	longRun      bool // the connection added to a long run of refusals
}

func newTrials(dialects []dialect.Dialect) (t trials) {
	for _, d := range dialects {
		t = append(t, &trial{dialect: d})
	}
	return t
}

// probe returns how long the next connection has to show that its dialect is right, or zero
// if that is not in doubt. Some pools ignore a greeting in the wrong dialect. The limit grows
// with each try, in case the pool is only slow.
func (t trials) probe(times Times) time.Duration {
	if len(t) == 1 || t[0].gaveWork {
		return 0
	}
	return min(time.Duration(1+t[0].tries)*times.Probe, times.Deadline)
}

// noteLogin takes back the refusals in the current dialect, since the pool has taken the login.
func (t trials) noteLogin() { t[0].refusals, t[0].certain = 0, false }

// note records how a connection ended, and chooses the dialect for the next.
func (t trials) note(o outcome) {
	current, others := t[0], t[1:]
	current.tries++
	current.excuse = o.excuse
	if o.shown {
		// What the pool said to another dialect was not about the user.
		for _, other := range others {
			other.refusals, other.certain = 0, false
		}
	}
	// A pool that is not ready for its own dialect may say anything to another.
	if o.refusedLogin && (o.shown || o.blamedUser || !others.anyGot(notReady)) {
		current.refusals++
		current.certain = current.certain || o.shown || len(others) == 0
	}

	current.gaveWork = current.gaveWork || o.gaveWork
	current.misses++
	if o.worked && !o.longRun {
		current.misses = 0
	}
	if !current.gaveWork || current.misses >= missesForgiven {
		current.misses = 0
		copy(t, others)
		t[len(t)-1] = current
	}
}

// refuseLogin reports whether the pool refuses the user, and has never given that user work.
//
// An ETHPROXY login is also the greeting, so its refusal may only mean a wrong dialect. It
// counts at once if the pool does not know the other greeting. Otherwise it takes a second
// refusal, which gives the other dialect a second chance.
func (t trials) refuseLogin() bool {
	if slices.ContainsFunc(t, func(trial *trial) bool { return trial.gaveWork }) {
		return false
	}
	refusals := 0
	for i, trial := range t {
		others := slices.Concat(t[:i], t[i+1:])
		if trial.certain || trial.refusals > 0 && others.anyGot(unknownMethod) {
			return true
		}
		refusals += trial.refusals
	}
	return refusals >= 2
}

func (t trials) anyGot(e excuse) bool {
	return slices.ContainsFunc(t, func(trial *trial) bool { return trial.excuse == e })
}
