// Package rpc is the JSON-RPC of Stratum, as loosely as pools write it.
package rpc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// UserAgent is the name that the miner gives to pools.
const UserAgent = "powhash-stratum/1"

// The methods that a miner calls in Stratum.
const (
	Subscribe           = "mining.subscribe"
	Authorize           = "mining.authorize"
	SubscribeExtranonce = "mining.extranonce.subscribe"
	SuggestDifficulty   = "mining.suggest_difficulty"
	Submit              = "mining.submit"
)

// The methods that a miner calls in ETHPROXY.
const (
	SubmitLogin = "eth_submitLogin"
	GetWork     = "eth_getWork"
	SubmitWork  = "eth_submitWork"
)

// A Request is what the miner sends unasked.
type Request struct {
	ID     int    `json:"id"`
	Method string `json:"method"`
	Params any    `json:"params"`
	Worker string `json:"worker,omitempty"` // the rig's name, in ETHPROXY
}

// NewRequest returns a request that has no id yet.
func NewRequest(method string, params ...any) Request {
	return Request{Method: method, Params: append([]any{}, params...)}
}

// A Message is what a pool sends: a request if it has a method, and otherwise a reply.
type Message struct {
	ID, Params, Result, Error Value
	Method                    string
	RejectReason              Value `json:"reject-reason"` // ckpool's
}

// Refuses reports whether a reply says no. A null result does not: it is p2pool's yes.
func (m Message) Refuses() bool {
	return m.Result.String() == "false" || m.Error.truthy() || m.RejectReason.truthy() && !m.Result.truthy()
}

// A Reason is why a pool refused. Its Text is never empty.
type Reason struct{ Code, Text string }

// Reason reads an error that is an array, an object or a string.
func (m Message) Reason() Reason {
	var e struct{ Code, Message Value }
	if items := m.Error.Items(); items != nil {
		e.Code, e.Message = items.At(0), items.At(1)
	} else {
		_ = json.Unmarshal(m.Error, &e) // anything else is shown whole
	}
	var text string
	for _, v := range []Value{m.RejectReason, e.Message, m.Error} {
		if v.truthy() {
			text = cmp.Or(text, v.String())
		}
	}
	return Reason{e.Code.String(), cmp.Or(text, "no reason given")}
}

// A Value is JSON that has not been read yet. Pools differ in the types they use.
type Value []byte

// UnmarshalJSON keeps a copy of the text.
func (v *Value) UnmarshalJSON(b []byte) error {
	*v = bytes.Clone(b)
	return nil
}

// MarshalJSON returns the text as it came.
func (v Value) MarshalJSON() ([]byte, error) { return json.RawMessage(v).MarshalJSON() }

// String returns a string's contents, and any other value as it was written.
func (v Value) String() string {
	var s string
	if json.Unmarshal(v, &s) != nil {
		return string(v)
	}
	return s // null leaves it empty
}

// truthy reports whether the value is there, and is not null, false, 0 or empty.
func (v Value) truthy() bool {
	return !slices.Contains([]string{"", "false", "0", "[]", "{}"}, strings.TrimSpace(v.String()))
}

// Items returns the items of an array, and nil for anything else.
func (v Value) Items() (list Values) {
	_ = json.Unmarshal(v, &list)
	return list
}

// Values are the items of an array.
type Values []Value

// At returns an item, which is empty if there are too few.
func (list Values) At(i int) Value {
	if i >= len(list) {
		return nil
	}
	return list[i]
}
