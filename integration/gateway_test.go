package integration

import (
	"fmt"
	"math/big"
	"slices"
	"sync"
)

// A gateway stands between the pool and a node, and passes blocks on untouched.
//
// The pool takes any share that meets the block's target, whatever the share
// difficulty, and on regtest half of all digests do. So the gateway gives it a
// harder target than the node's.
type gateway struct {
	node      *node
	blockOdds int // one digest in this many is a block

	mu        sync.Mutex // also keeps to the node's limit on clients
	submitted int
	refusals  []string
}

func (g *gateway) answer(r request) reply {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.Method == "getblocktemplate" {
		// The pool says that it can use a ready coinbase, but needs the value that these nodes then leave out.
		got := g.node.call(r.Method, map[string]any{"rules": []string{"segwit"}})
		if template, ok := got.Result.(map[string]any); ok {
			template["target"] = targetAt(g.blockOdds)
		}
		return got
	}
	got := g.node.call(r.Method, r.Params...)
	if r.Method == "submitblock" {
		g.submitted++
		if got != (reply{}) {
			g.refusals = append(g.refusals, fmt.Sprint(got.Result, got.Error))
		}
	}
	return got
}

// blocks returns how many the node has been given, and why it refused any.
func (g *gateway) blocks() (submitted int, refusals []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.submitted, slices.Clone(g.refusals)
}

// targetAt returns the target that one digest in odds meets.
func targetAt(odds int) string {
	all := new(big.Int).Lsh(big.NewInt(1), 256)
	return fmt.Sprintf("%064x", all.Div(all, big.NewInt(int64(odds))))
}
