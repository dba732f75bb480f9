package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// multipliers say how much easier than Bitcoin's the pool's difficulty 1 is.
var multipliers = map[string]float64{"sha256d": 1, "scrypt": 65536, "kawpow": 1}

// A pool is foundation-stratum.
type pool struct {
	*process
	address string
}

// startPool starts a pool at which about one digest in odds is a share.
func startPool(t *testing.T, algorithm string, odds, nodePort int) *pool {
	t.Helper()
	difficulty := float64(odds) / (1 << 32) * multipliers[algorithm]
	cmd := exec.Command("node", "pool/pool.js", algorithm, fmt.Sprint(difficulty), fmt.Sprint(nodePort), address)
	cmd.Env = append(os.Environ(), "NODE_PATH="+installed(t, "pool/node_modules"))
	p := &pool{process: start(t, "the pool", cmd)}
	p.address = "127.0.0.1:" + p.awaitOutput(`"started","port":(\d+)`)
	p.requireLoopback()
	return p
}

// An event is a line from pool.js.
type event struct {
	Event, Refusal, Hash string
	Height               int
	Block                bool
}

// A ledger is what the pool has seen.
type ledger struct {
	accepted, refused, stale int
	reasons                  []string    // for each refusal
	heights                  map[int]int // accepted shares at each
	blocks                   []event
	connected, disconnected  int
}

func (l ledger) String() string {
	return fmt.Sprintf("%d accepted, %d refused, %d stale, %d blocks", l.accepted, l.refused, l.stale, len(l.blocks))
}

func (p *pool) ledger() ledger {
	p.t.Helper()
	l := ledger{heights: map[int]int{}}
	for line := range bytes.Lines(p.stdout.lines()) {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			p.t.Fatalf("the pool printed %q: %v", line, err)
		}
		switch {
		case e.Event == "connected":
			l.connected++
		case e.Event == "disconnected":
			l.disconnected++
		case e.Event != "share":
		case e.Refusal == "job not found":
			l.stale++
		case e.Refusal != "":
			l.refused++
			l.reasons = append(l.reasons, e.Refusal)
		default:
			l.accepted++
			l.heights[e.Height]++
			if e.Block {
				l.blocks = append(l.blocks, e)
			}
		}
	}
	return l
}
