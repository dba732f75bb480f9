package dialect

import (
	"errors"
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
	"github.com/powhash/powhash/stratum"
)

// ethereumStratum is NiceHash's dialect for Ethash. Its jobs have no height and no
// target, and its shares no mix.
type ethereumStratum struct {
	notified
	algorithm *ethash.Algorithm
	user      string
	prefix    noncePrefix
}

func (ethereumStratum) String() string { return EthereumStratum }

func (d ethereumStratum) Greeting(string) rpc.Request {
	return rpc.NewRequest(rpc.Subscribe, rpc.UserAgent, d.String())
}

// ShownBy looks for the dialect's name in the subscription, where NiceHash's text puts it.
// Pools of other dialects may answer with an array too.
func (ethereumStratum) ShownBy(m rpc.Message) bool {
	return m.Result.Items().At(0).Items().At(2).String() == EthereumStratum
}

func (d ethereumStratum) WithExtranonce(params rpc.Values) (_ Dialect, err error) {
	d.prefix, err = parseNoncePrefix(params.At(0))
	return d, err
}

func (d ethereumStratum) ReadJob(params rpc.Value) (Job, error) {
	var j stratum.EthStratumJob
	// The log gives the ID's own error for a bad ID, and the cause alone for other faults.
	if err := j.ID.UnmarshalJSON(params.Items().At(0)); err != nil {
		return Job{}, err
	}
	if err := j.UnmarshalJSON(params); err != nil {
		return Job{}, errors.Unwrap(err)
	}
	height, err := heightOfSeed(d.algorithm, j.Seed)
	if err != nil {
		return Job{}, err
	}
	n := Job{Seed: j.Seed, Clean: j.Clean, Doubt: datasetDoubt(d.algorithm, j.Seed, height), News: newsWithoutHeight(j.HeaderHash)}
	n.Space = d.prefix.space(ethash.NewWork(j.HeaderHash, 0, height), func(s powhash.Solution) rpc.Request {
		return rpc.Request{Method: rpc.Submit, Params: stratum.EthStratumSubmit{Worker: d.user, JobID: j.ID, Nonce: s.Nonce, Omitted: d.prefix.digits}}
	})
	return n, nil
}

// newsWithoutHeight is for jobs that do not tell a new block from new transactions.
func newsWithoutHeight(headerHash [32]byte) string {
	return fmt.Sprintf("new block header %x", headerHash[:8])
}
