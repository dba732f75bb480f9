package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/stratum"
)

// The requests of ETHPROXY.
const (
	submitLogin = "eth_submitLogin"
	getWork     = "eth_getWork"
	submitWork  = "eth_submitWork"
)

// ethProxy is ETHPROXY, the dialect of open-ethereum-pool and of Zano: a node's getwork
// calls over a socket. It has no subscription and no extranonce, and a job comes as a result.
type ethProxy struct {
	algorithm       epochAlgorithm
	account, worker string
}

// newETHProxy splits ADDRESS.RIG, since these pools refuse anything but an address.
func newETHProxy(a epochAlgorithm, user string) ethProxy {
	account, worker, _ := strings.Cut(user, ".")
	return ethProxy{a, account, worker}
}

func (ethProxy) String() string { return "ETHPROXY" }

func (d ethProxy) greeting(password string) request {
	return request{Method: submitLogin, Params: []any{d.account, password}, Worker: d.worker}
}

func (ethProxy) withExtranonce(values) (dialect, error) {
	return nil, errors.New("ETHPROXY has no extranonce")
}

func (d ethProxy) readJob(params value) (notice, error) {
	if len(params.values()) == 0 {
		return notice{}, errors.New("the pool has no work") // as from a Zano node that is catching up
	}
	var j stratum.EthashJob
	if err := j.UnmarshalJSON(params); err != nil {
		return notice{}, err
	}
	height, err := d.heightOf(j)
	if err != nil {
		return notice{}, err
	}
	n := notice{target: j.Target, news: fmt.Sprint("new block, at height ", j.Height)}
	if j.Height == 0 {
		n.news = newsWithoutHeight(j.HeaderHash)
	}
	// ProgPoW's Work is laid out as Ethash's is.
	n.job = noncePrefix{}.job(ethash.NewWork(j.HeaderHash, 0, height), func(s powhash.Solution) request {
		return request{Method: submitWork, Params: stratum.EthashSubmit{Nonce: s.Nonce, HeaderHash: j.HeaderHash, Mix: s.Mix}, Worker: d.worker}
	})
	return n, nil
}

// heightOf returns the job's height. If it has none, any height of its epoch serves for Ethash.
func (d ethProxy) heightOf(j stratum.EthashJob) (uint64, error) {
	if j.Height != 0 {
		return j.Height, checkSeed(d.algorithm, j.Seed, j.Height)
	}
	if a, ok := d.algorithm.(*ethash.Algorithm); ok {
		return a.HeightOfSeed(j.Seed)
	}
	return 0, errors.New("the fourth item is not a height, which ProgPoW needs")
}
