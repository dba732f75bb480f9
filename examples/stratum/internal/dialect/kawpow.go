package dialect

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
	"github.com/powhash/powhash/progpow"
	"github.com/powhash/powhash/stratum"
)

// kawpow is the dialect of ProgPoW pools, but for Zano's.
type kawpow struct {
	notified
	algorithm *progpow.Algorithm
	user      string
	prefix    noncePrefix
}

func (kawpow) String() string { return "KawPow's Stratum" }

func (kawpow) Greeting(string) rpc.Request { return rpc.NewRequest(rpc.Subscribe, rpc.UserAgent) }

func (d kawpow) WithExtranonce(params rpc.Values) (_ Dialect, err error) {
	d.prefix, err = parseNoncePrefix(params.At(0))
	return d, err
}

func (d kawpow) ReadJob(params rpc.Value) (Job, error) {
	var j stratum.KawPowJob
	if err := j.UnmarshalJSON(params); err != nil {
		return Job{}, err
	}
	if err := checkSeed(d.algorithm, j.Seed, j.Height); err != nil {
		return Job{}, err
	}
	n := Job{Seed: j.Seed, Target: j.Target, Bits: j.Bits, Clean: j.Clean, News: fmt.Sprint("new block, at height ", j.Height)}
	n.Space = d.prefix.space(progpow.NewWork(j.HeaderHash, 0, j.Height), func(s powhash.Solution) rpc.Request {
		return rpc.Request{Method: rpc.Submit, Params: stratum.KawPowSubmit{Worker: d.user, JobID: j.ID, Nonce: s.Nonce, HeaderHash: j.HeaderHash, Mix: s.Mix}}
	})
	return n, nil
}
