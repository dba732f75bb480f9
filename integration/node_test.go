package integration

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"testing"
)

// address pays to a key hash of zeros, on either chain's test networks.
const address = "mfWxJ45yp2SFn7UciZyNpvDKrzbhyfKrY8"

// A node is btcd, ltcd or litecoind, on a new regtest chain.
type node struct {
	*process
	url string
}

// startNode starts btcd or ltcd, with no peers.
func startNode(t *testing.T, name string) *node {
	t.Helper()
	folder := t.TempDir()
	cmd := exec.Command(installed(t, "bin/"+name), "--regtest", "--nolisten", "--nodnsseed", "--noonion",
		"--notls", "--rpclisten=127.0.0.1:0", "--rpcuser=test", "--rpcpass=test",
		"--miningaddr="+address, "--datadir="+folder, "--logdir="+folder)
	n := &node{process: start(t, name, cmd)}
	n.url = "http://test:test@" + n.awaitOutput(`RPC server listening on (\S+)`)
	n.requireLoopback()
	return n
}

// post decodes the node's whole answer into r.
func (n *node) post(r any, method string, params []any) error {
	body, err := json.Marshal(map[string]any{"jsonrpc": "1.0", "id": 1, "method": method, "params": append([]any{}, params...)})
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: patience}).Post(n.url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	return decoder.Decode(r)
}

func (n *node) call(method string, params ...any) (r reply) {
	if err := n.post(&r, method, params); err != nil {
		return failure(err)
	}
	return r
}

func (n *node) askVerbatim(method string, params ...any) json.RawMessage {
	n.t.Helper()
	var r struct {
		Result json.RawMessage
		Error  *rpcError
	}
	check(n.t, n.post(&r, method, params))
	if r.Error != nil {
		n.t.Fatalf("%s: %s", method, r.Error.Message)
	}
	return r.Result
}

func (n *node) ask(method string, params ...any) any {
	n.t.Helper()
	r := n.call(method, params...)
	if r.Error != nil {
		n.t.Fatalf("%s: %s", method, r.Error.Message)
	}
	return r.Result
}

func (n *node) count(method string) int {
	n.t.Helper()
	number, _ := n.ask(method).(json.Number)
	count, err := number.Int64()
	if err != nil {
		n.t.Fatalf("%s: %v", method, err)
	}
	return int(count)
}

func (n *node) height() int { return n.count("getblockcount") }
