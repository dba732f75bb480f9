// Package dialect turns a pool's job into work for a Hasher, and a solution into the
// request that submits it. Each kind of Stratum has a file. None touches the network.
package dialect

import (
	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
	"github.com/powhash/powhash/progpow"
)

// The names of Ethash's two dialects, between which a URL may choose.
const (
	EthereumStratum = "EthereumStratum/1.0.0"
	ETHPROXY        = "ETHPROXY"
)

// A Dialect is one kind of Stratum, with a user and an extranonce. It never changes.
type Dialect interface {
	String() string

	// Greeting returns a connection's first request.
	Greeting(password string) rpc.Request

	// ShownBy reports whether a message could come only from a pool that speaks the dialect.
	ShownBy(m rpc.Message) bool

	// WithExtranonce takes the params of mining.set_extranonce.
	WithExtranonce(params rpc.Values) (Dialect, error)

	// JobIn returns the params for ReadJob, if the message is a job.
	JobIn(m rpc.Message) (params rpc.Value, isJob bool)

	ReadJob(params rpc.Value) (Job, error)
}

// A Job is work as a pool announced it.
type Job struct {
	Space
	Seed   [32]byte       // the epoch's seed, for ProgPoW and Ethash
	Target powhash.Target // the shares' target, or zero if the job does not say
	Bits   uint32         // the block's target, or zero if the job does not say
	Clean  bool           // shares of earlier jobs are now stale
	News   string         // a line for the log, which changes when the block does
	Doubt  string         // advice for the log, should every share be refused
}

// A Space is all that a job lets a miner search, cut into pieces that do not overlap.
type Space struct {
	Height, Pieces uint64

	// Piece returns piece n, but for its Target, and a function that makes the request to submit a solution.
	Piece func(n uint64) (powhash.Job, func(powhash.Solution) rpc.Request)
}

// A User is the name to log in with.
type User struct {
	Name  string
	Whole bool // a dot in Name is part of the account, and does not begin a rig's name
}

// For returns the dialects that the algorithm's pools speak, in the order to try them.
func For(algorithm powhash.Algorithm, user User) []Dialect {
	switch a := algorithm.(type) {
	case *ethash.Algorithm:
		// A refused subscription tells that the dialect is wrong, and a refused login does not.
		return []Dialect{ethereumStratum{algorithm: a, user: user.Name}, newETHProxy(a, user)}
	case *progpow.Algorithm:
		if a == progpow.ProgPoWZ {
			// Miningcore reads the name of a Zano rig only from ADDRESS.RIG.
			return []Dialect{ethProxy{algorithm: a, account: user.Name}}
		}
		return []Dialect{kawpow{algorithm: a, user: user.Name}}
	}
	return []Dialect{newBitcoin(algorithm, user.Name)}
}

// notified has the methods that are common to the dialects whose jobs come by mining.notify.
type notified struct{}

func (notified) ShownBy(rpc.Message) bool { return false }

func (notified) JobIn(m rpc.Message) (rpc.Value, bool) {
	return m.Params, m.Method == "mining.notify"
}
