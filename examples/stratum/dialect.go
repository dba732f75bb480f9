package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/progpow"
)

// A dialect is one kind of Stratum, with a user and an extranonce. It never changes.
type dialect interface {
	String() string

	// greeting returns a connection's first request.
	greeting(password string) request

	// withExtranonce takes the params of mining.set_extranonce.
	withExtranonce(params values) (dialect, error)

	readJob(params value) (notice, error)
}

// A notice is a job as a pool announced it.
type notice struct {
	job
	target powhash.Target // of shares; zero if the job has none of its own
	bits   uint32         // the block's target; zero if the job does not say
	clean  bool           // shares of earlier jobs are now stale
	news   string         // for the operator; it changes when the block does
}

// dialectsOf returns those that the algorithm's pools speak, in the order to try them.
func dialectsOf(algorithm powhash.Algorithm, user string) []dialect {
	switch a := algorithm.(type) {
	case *ethash.Algorithm:
		// A refused subscription tells that the dialect is wrong, and a refused login does not.
		return []dialect{ethereumStratum{algorithm: a, user: user}, newETHProxy(a, user)}
	case *progpow.Algorithm:
		if a == progpow.ProgPoWZ {
			return []dialect{newETHProxy(a, user)}
		}
		return []dialect{kawpow{algorithm: a, user: user}}
	}
	return []dialect{newBitcoin(algorithm, user)}
}

// An epochAlgorithm is ProgPoW or Ethash.
type epochAlgorithm interface {
	powhash.Algorithm
	EpochSeed(height uint64) ([32]byte, error)
}

func checkSeed(a epochAlgorithm, seed [32]byte, height uint64) error {
	want, err := a.EpochSeed(height)
	if err == nil && seed != want {
		return fmt.Errorf("the epoch seed is not that of %s at height %d: this is another algorithm, or the chain has changed its rules", a.Name(), height)
	}
	return err
}

// A noncePrefix is the extranonce of ProgPoW and Ethash: the leading hex digits of every nonce.
type noncePrefix struct {
	value  uint64
	digits int
}

func parseNoncePrefix(v value) (noncePrefix, error) {
	digits := cli.Digits(v.String())
	n, err := strconv.ParseUint("0"+digits, 16, 64)
	if err != nil || len(digits) > 8 {
		return noncePrefix{}, errors.New("the extranonce is not 0 to 8 hex digits")
	}
	return noncePrefix{n, len(digits)}, nil
}

// job shares out the nonces behind the prefix.
func (p noncePrefix) job(work powhash.Work, submission func(powhash.Solution) request) job {
	freeBits := 64 - 4*p.digits
	pieceBits := min(max(freeBits-16, 24), 32) // a GPU takes tens of milliseconds over the smallest
	return job{
		height: work.Height,
		pieces: 1 << (freeBits - pieceBits),
		piece: func(n uint64) (powhash.Job, func(powhash.Solution) request) {
			return powhash.Job{Work: work, Start: p.value<<freeBits + n<<pieceBits, Count: 1 << pieceBits}, submission
		},
	}
}
