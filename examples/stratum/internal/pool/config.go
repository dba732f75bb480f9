package pool

import (
	"crypto/tls"
	"log"
	"net"
	"strconv"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/stratum/internal/dialect"
)

// A Config is what a [Client] is told.
type Config struct {
	Pools     []Address // the main pool comes first
	Algorithm string    // the hash's name, for messages
	Scale     Scale
	Times     Times

	Suggestion   float64 // a difficulty to ask for, or zero
	NoExtranonce bool    // do not send mining.extranonce.subscribe
	SharesOnly   bool    // do not search for blocks that are easier than shares
	DumpProtocol bool    // log every message

	Log   *log.Logger
	Tally Tally
}

// An Address is where a pool is, and how to log in there.
type Address struct {
	Host, Port     string
	TLS            *tls.Config // nil for plain TCP
	User, Password string
	Dialects       []dialect.Dialect // what the pool may speak, in the order to try
}

func (a Address) String() string { return net.JoinHostPort(a.Host, a.Port) }

// A Tally is told what the operator wants to know. Any goroutine may call it.
// A stale share came too late for its job, its difficulty or its connection.
type Tally interface {
	Difficulty(difficulty float64, target powhash.Target)
	Accepted()
	Refused(stale bool, reason string)
	Lost(shares int) // stale shares that were never sent, or never answered
}

// A Scale converts between a pool's difficulties and targets.
type Scale struct {
	Diff1  powhash.Target // the target of difficulty 1, before the factor
	Factor float64        // the pool's difficulties are divided by this
}

// Target returns the target of one of the pool's difficulties.
func (s Scale) Target(difficulty float64) (powhash.Target, error) {
	return s.Diff1.AtDifficulty(difficulty / s.Factor)
}

// Difficulty returns what the pool would call a target.
func (s Scale) Difficulty(target powhash.Target) float64 {
	return s.Diff1.Difficulty(powhash.DigestFromBE(target)) * s.Factor
}

// Times are a Client's waits and deadlines.
type Times struct {
	FirstBackOff time.Duration // the wait after a first failure, which then doubles
	HeadStart    time.Duration // the next pool is called in if a pool gives no job in this time
	Settle       time.Duration // a pool must have had work for this long to count as working
	LongRun      time.Duration // a shorter run of refusals may be the stale shares of a new block
	Probe        time.Duration // a pool must show in this time that it speaks a dialect on trial
	Poll         time.Duration // ETHPROXY asks for work after this long without a job
	Deadline     time.Duration // the limit for connecting, for a write, for an answer and for a job
	Silence      time.Duration // the limit between two messages
}

// UsualTimes are the program's. Tests have their own.
var UsualTimes = Times{
	FirstBackOff: time.Second,
	HeadStart:    10 * time.Second,
	Settle:       10 * time.Second,
	LongRun:      10 * time.Second,
	Probe:        3 * time.Second,
	Poll:         5 * time.Second,
	Deadline:     time.Minute,
	Silence:      5 * time.Minute,
}

// tick is how often the deadlines are checked.
func (t Times) tick() time.Duration { return max(min(t.FirstBackOff, t.Silence)/4, time.Millisecond) }

// ValidPort reports whether the text is the number of a TCP port.
func ValidPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}
