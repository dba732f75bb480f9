// Package usercode is what custom and customtest both do with a user's code: call its
// functions safely, make its Kernel a whole source, and compare it all with Sum.
package usercode

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/link"
)

const maxJobWords = 16384

// Code is the checked Params of package custom. It is safe for concurrent use.
type Code struct {
	Layout engine.Spec // only its Name, Headers and NonceBits are set
	Known  engine.Answer

	Sum        func(header []byte) powhash.Digest
	Precompute func(header []byte) []uint32
	Scan       func(job []uint32, first uint64, top []uint32)
	Kernel     string

	jobWords  atomic.Int64 // the length of the first job
	shortRuns atomic.Pointer[[]Run]
}

// A Holder is embedded in an Algorithm. It lets [Of] reach the Code, and adds nothing to the API.
type Holder struct{ code *Code }

// Hold returns what an Algorithm should embed.
func Hold(c *Code) Holder { return Holder{c} }

func (h Holder) held() *Code { return h.code }

// Of returns the Code of an Algorithm, or nil for the zero Algorithm.
func Of(a interface{ held() *Code }) *Code { return a.held() }

// Digest calls Sum.
func (c *Code) Digest(header []byte) (_ powhash.Digest, err error) {
	defer c.catch("Sum", &err)
	// Clipped, so that an append in Sum cannot write over the caller's next header.
	return c.Sum(slices.Clip(header)), nil
}

// Job returns the job of a header, whatever nonce that holds.
func (c *Code) Job(header []byte) (_ []uint32, err error) {
	header = c.WithNonce(header, 0)
	if c.Precompute == nil {
		return Words(header), nil
	}
	defer c.catch("Precompute", &err)
	job := c.Precompute(header)
	if len(job) == 0 || len(job) > maxJobWords {
		return nil, c.badJob(len(job), fmt.Sprintf("the range is 1 to %d", maxJobWords))
	}
	c.jobWords.CompareAndSwap(0, int64(len(job)))
	if first := c.jobWords.Load(); int64(len(job)) != first {
		return nil, c.badJob(len(job), fmt.Sprintf("every job must be as long as KnownHeader's, which has %d", first))
	}
	return slices.Clip(job), nil
}

// badJob returns the kind of error that a panic gives, so that a Verifier fails only that
// header and not its whole batch.
func (c *Code) badJob(words int, rule string) error {
	text := fmt.Sprintf("custom: the Precompute of %s gave a job of %d words, but %s", c.Layout.Name, words, rule)
	return reworded{text, link.ErrPanicked}
}

// Tops calls Scan.
func (c *Code) Tops(job []uint32, first uint64, top []uint32) (err error) {
	defer c.catch("Scan", &err)
	c.Scan(job, first, slices.Clip(top))
	return nil
}

// catch is deferred, to make a panic an error. A header comes from a miner, so a panic on
// one must not take the pool down.
func (c *Code) catch(function string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("custom: the %s of %s %w: %.200q", function, c.Layout.Name, link.ErrPanicked, fmt.Sprint(cause))
	}
}

// WithNonce returns a copy of the header, with the nonce in place.
func (c *Code) WithNonce(header []byte, nonce uint64) []byte {
	return c.Layout.WithNonce(powhash.Work{Header: header}, nonce).Header
}

// Words returns bytes as little-endian words. The last is padded with zeros.
func Words(b []byte) []uint32 {
	words := make([]uint32, (len(b)+3)/4)
	for i := range words {
		var word [4]byte
		copy(word[:], b[4*i:])
		words[i] = binary.LittleEndian.Uint32(word[:])
	}
	return words
}

// A reworded error wraps a cause for errors.Is, but prints a text of its own.
type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }
