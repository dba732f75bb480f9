package main

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/stratum"
)

// ethereumStratum is NiceHash's dialect for Ethash. Its jobs have no height and no
// target, and its shares no mix.
type ethereumStratum struct {
	algorithm *ethash.Algorithm
	user      string
	prefix    noncePrefix
}

func (ethereumStratum) String() string { return "EthereumStratum/1.0.0" }

func (d ethereumStratum) greeting(string) request {
	return newRequest(subscribe, userAgent, d.String())
}

func (d ethereumStratum) withExtranonce(params values) (_ dialect, err error) {
	d.prefix, err = parseNoncePrefix(params.at(0))
	return d, err
}

func (d ethereumStratum) readJob(params value) (notice, error) {
	var j stratum.EthStratumJob
	if err := j.UnmarshalJSON(params); err != nil {
		return notice{}, err
	}
	height, err := d.algorithm.HeightOfSeed(j.Seed)
	if err != nil {
		return notice{}, err
	}
	n := notice{clean: j.Clean, news: newsWithoutHeight(j.HeaderHash)}
	n.job = d.prefix.job(ethash.NewWork(j.HeaderHash, 0, height), func(s powhash.Solution) request {
		return request{Method: submit, Params: stratum.EthStratumSubmit{Worker: d.user, JobID: j.ID, Nonce: s.Nonce, Omitted: d.prefix.digits}}
	})
	return n, nil
}

// newsWithoutHeight is for jobs that do not tell a new block from new transactions.
func newsWithoutHeight(headerHash [32]byte) string {
	return fmt.Sprintf("new block header %x", headerHash[:8])
}
