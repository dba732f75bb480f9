package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
	"github.com/powhash/powhash/stratum"
)

// ethProxy is ETHPROXY, the dialect of open-ethereum-pool and of Zano: a node's getwork
// calls over a socket. It has no subscription and no extranonce, and a job comes as a result.
type ethProxy struct {
	algorithm       epochAlgorithm
	account, worker string
}

// plainLogin is ADDRESS.RIG, with no second dot, path or e-mail address.
var plainLogin = regexp.MustCompile(`^([^./@]+)\.([^./@]+)$`)

// newETHProxy splits a plain login, since open-ethereum-pool refuses anything but an
// address. Pools that take other forms parse them themselves.
func newETHProxy(a epochAlgorithm, user User) ethProxy {
	if parts := plainLogin.FindStringSubmatch(user.Name); parts != nil && !user.Whole {
		return ethProxy{a, parts[1], parts[2]}
	}
	return ethProxy{algorithm: a, account: user.Name}
}

func (ethProxy) String() string { return ETHPROXY }

func (d ethProxy) Greeting(password string) rpc.Request {
	return rpc.Request{Method: rpc.SubmitLogin, Params: []any{d.account, password}, Worker: d.worker}
}

// ShownBy wants a job as a result. Pools of other dialects may take the login, and give no work.
func (ethProxy) ShownBy(m rpc.Message) bool { return m.Result.Items() != nil && !m.Refuses() }

func (ethProxy) WithExtranonce(rpc.Values) (Dialect, error) {
	return nil, errors.New("ETHPROXY has no extranonce")
}

// JobIn takes any result that is an array, since a pushed job may have any id, even that
// of a share. Some pools push mining.notify instead, with a job id before the same items.
func (d ethProxy) JobIn(m rpc.Message) (rpc.Value, bool) {
	if d.ShownBy(m) {
		return m.Result, true
	}
	params, isJob := notified{}.JobIn(m)
	if items := params.Items(); isJob && len(items) >= 4 {
		params, _ = json.Marshal(items[1:]) // the items were JSON already
	}
	return params, isJob
}

func (d ethProxy) ReadJob(params rpc.Value) (Job, error) {
	if len(params.Items()) == 0 {
		return Job{}, errors.New("the pool has no work") // as from a Zano node that is catching up
	}
	var j stratum.EthashJob
	if err := j.UnmarshalJSON(params); err != nil {
		return Job{}, errors.Unwrap(err) // the log gives the cause alone
	}
	height, err := d.heightOf(j)
	if err != nil {
		return Job{}, err
	}
	n := Job{Seed: j.Seed, Doubt: datasetDoubt(d.algorithm, j.Seed, height), Target: j.Target, News: fmt.Sprint("new block, at height ", j.Height)}
	if j.Height == 0 {
		n.News = newsWithoutHeight(j.HeaderHash)
	}
	// ProgPoW's Work is laid out as Ethash's is.
	n.Space = noncePrefix{}.space(ethash.NewWork(j.HeaderHash, 0, height), func(s powhash.Solution) rpc.Request {
		return rpc.Request{Method: rpc.SubmitWork, Params: stratum.EthashSubmit{Nonce: s.Nonce, HeaderHash: j.HeaderHash, Mix: s.Mix}, Worker: d.worker}
	})
	return n, nil
}

// heightOf returns the job's height. If it has none, any height of its epoch serves for Ethash.
func (d ethProxy) heightOf(j stratum.EthashJob) (uint64, error) {
	if j.Height != 0 {
		return j.Height, checkSeed(d.algorithm, j.Seed, j.Height)
	}
	if a, ok := d.algorithm.(*ethash.Algorithm); ok {
		return heightOfSeed(a, j.Seed)
	}
	return 0, errors.New("the fourth item is not a height, which ProgPoW needs")
}
