package integration

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"
)

var statusLine = regexp.MustCompile(`H/s, (\d+) accepted, (\d+) rejected, (\d+) stale`)

// A miner is examples/stratum.
type miner struct {
	*process
	pool *pool
}

// startMiner mines for a pool by way of an address, which may be a relay's.
func startMiner(t *testing.T, p *pool, via, algorithm string, flags ...string) *miner {
	t.Helper()
	args := append([]string{"-a", algorithm, "-o", "stratum+tcp://" + via, "-u", address + ".rig", "-t", "1", "-status", "100ms"}, flags...)
	m := &miner{start(t, "the miner", exec.Command(installed(t, "bin/stratum"), args...)), p}
	m.requireLoopback()
	return m
}

type status struct {
	accepted, rejected, stale int
}

// status reads the latest status line.
func (m *miner) status() status {
	lines := statusLine.FindAllStringSubmatch(string(m.stderr.lines()), -1)
	if lines == nil {
		return status{}
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(lines[len(lines)-1][i])
		return n
	}
	return status{number(1), number(2), number(3)}
}

// finish interrupts the miner, and returns the pool's counts once it has checked
// the miner's against them.
func (m *miner) finish() ledger {
	m.t.Helper()
	m.requireLoopback()
	m.pool.requireLoopback()
	if err := m.cmd.Process.Signal(os.Interrupt); err != nil {
		m.t.Fatal(err)
	}
	select {
	case <-m.exited:
	case <-time.After(patience):
		m.t.Fatal("the miner ignored SIGINT")
	}
	if !m.cmd.ProcessState.Success() {
		m.t.Errorf("after SIGINT, the miner ended with %v", m.cmd.ProcessState)
	}

	var l ledger
	m.pool.await("the pool to see the miner leave", func() bool {
		l = m.pool.ledger()
		return l.disconnected == l.connected
	})
	s := m.status()
	m.t.Logf("pool:  %v", l)
	m.t.Logf("miner: %d accepted, %d rejected, %d stale", s.accepted, s.rejected, s.stale)
	// Only a long run of refusals may end a connection.
	if runs := bytes.Count(m.stderr.lines(), []byte("has accepted none of the last")); l.connected > 1+runs {
		m.t.Errorf("the miner needed %d connections", l.connected)
	}
	// The miner counts as stale what it never sent, and what was unanswered when it left.
	unheard := l.accepted - s.accepted + l.refused - s.rejected
	if s.accepted > l.accepted || s.rejected > l.refused || unheard+l.stale > s.stale {
		m.t.Error("the miner's counts do not agree with the pool's")
	}
	return l
}
