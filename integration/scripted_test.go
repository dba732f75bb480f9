package integration

import (
	"fmt"
	"sync/atomic"
	"time"
)

// A scriptedChain stands in for a node, at whatever height a test sets. It takes no blocks.
type scriptedChain struct {
	height atomic.Int64
}

func (c *scriptedChain) answer(r request) reply {
	switch r.Method {
	case "getpeerinfo":
		return reply{Result: []any{}}
	case "getinfo", "getmininginfo":
		return reply{Result: map[string]any{"difficulty": 1}}
	case "validateaddress":
		return reply{Result: map[string]any{"isvalid": true, "address": address}}
	case "getblocktemplate":
		height := c.height.Load()
		return reply{Result: map[string]any{
			"height":            height,
			"previousblockhash": fmt.Sprintf("%064x", height-1),
			"version":           0x30000000,
			"curtime":           time.Now().Unix(),
			"bits":              "1b00ffff", // which no test will meet
			"coinbasevalue":     5000,
			"coinbaseaux":       map[string]any{},
			"transactions":      []any{},
		}}
	}
	return failure(fmt.Errorf("no method %s", r.Method))
}
