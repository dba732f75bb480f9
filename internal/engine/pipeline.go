package engine

import (
	"context"
	"sync"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/link"
	"github.com/powhash/powhash/internal/waitgroup"
)

// A chunk is a run of nonces on its way from a kernel to the caller.
type chunk struct {
	start, count uint64
	candidates   []uint64
	tooManyHits  bool // the device counted more hits than it could list
	hits         []hit
	scanned      chan error

	// generation is the device's at the time of the scan. If that has changed, the
	// device has failed since, and the chunk is scanned again.
	generation uint64

	// A chunk with too many hits is scanned again in parts. Then start and count are
	// those of the current part, and remainder counts the nonces that follow it.
	remainder uint64
	resized   bool // the current part has not been scanned yet
}

// resize makes the current part count nonces long, or as long as the chunk allows.
func (c *chunk) resize(count uint64) {
	left := c.count + c.remainder
	c.count = min(count, left)
	c.remainder = left - c.count
	c.hits = c.hits[:0]
	c.resized = true
}

type hit struct {
	nonce  uint64
	result powhash.Result
}

// A pipeline has an executor scan a range, and hands over the chunks in nonce order.
// It has a fixed number of chunks, which the caller releases, so a slow
// caller holds the scan back.
//
// Most chunks are empty, and waking the caller is a fair part of what a search on
// a device costs the CPU. So the caller sleeps until a chunk is due: one that has
// hits or an error, is the last, or finds half of the chunks in use.
type pipeline struct {
	executor      *executor
	maxChunk      uint64 // nonces in a chunk
	free, claimed chan *chunk
	goroutines    waitgroup.Group
	alarm         chan struct{} // says that due has moved
	unfinished    *chunk        // a released chunk that has another part; only the caller uses it

	mu     sync.Mutex
	rest   Range  // not yet claimed
	due    uint64 // the start of the last chunk that the caller is to be woken for
	anyDue bool
}

func (h *hasher) startPipeline(ctx context.Context, r Range, backlog backlog) *pipeline {
	executor := h.executor()
	goroutines := int(min(uint64(executor.parallel), r.Count))
	chunks := make([]chunk, min(uint64(goroutines*backlog.lookAhead), r.Count))
	p := &pipeline{
		executor: executor,
		maxChunk: uint64(backlog.chunkHits) << 32 / (uint64(Top32(r.Target)) + 1),
		free:     make(chan *chunk, len(chunks)),
		claimed:  make(chan *chunk, len(chunks)),
		alarm:    make(chan struct{}, 1),
		rest:     r,
	}
	for i := range chunks {
		chunks[i].scanned = make(chan error, 1)
		p.free <- &chunks[i]
	}
	for range goroutines {
		p.goroutines.Go(func() {
			for p.scanNext(ctx, &h.counts) {
			}
		})
	}
	return p
}

// scanNext claims a chunk and scans it. It reports whether to go on.
func (p *pipeline) scanNext(ctx context.Context, counts *link.Counters) bool {
	c, r, ok := p.claim(ctx)
	if !ok {
		return false
	}
	err := link.ErrExited // unless the scan returns
	defer func() {
		if err != nil || !c.isEmpty() || !r.HasNext || len(p.free) < cap(p.free)/2 {
			p.makeDue(c)
		}
		c.scanned <- err
	}()
	if err = p.executor.scan(ctx, r, c); err != nil {
		return false
	}
	counts.Add(hashCount, r.Count)
	return true
}

func (c *chunk) isEmpty() bool { return len(c.candidates) == 0 && len(c.hits) == 0 && !c.tooManyHits }

func (p *pipeline) claim(ctx context.Context) (c *chunk, r Range, ok bool) {
	select {
	case c = <-p.free:
	case <-ctx.Done():
		return nil, r, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rest.Count == 0 {
		return nil, r, false
	}
	r = p.rest
	r.Count = min(p.executor.nextScan(r.Count), p.maxChunk)
	p.rest.Start += r.Count
	p.rest.Count -= r.Count
	r.HasNext = p.rest.Count > 0
	c.start, c.count, c.hits = r.Start, r.Count, c.hits[:0]
	p.claimed <- c
	return c, r, true
}

// makeDue wakes the caller for c, and for every chunk before it.
func (p *pipeline) makeDue(c *chunk) {
	p.mu.Lock()
	p.due, p.anyDue = max(p.due, c.start), true
	p.mu.Unlock()
	select {
	case p.alarm <- struct{}{}:
	default:
	}
}

func (p *pipeline) isDue(c *chunk) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.anyDue && c.start <= p.due
}

// release takes back a chunk whose hits have been delivered. If that was only a part, the
// next part is twice as long, so that one burst of hits does not slow the whole chunk.
func (p *pipeline) release(c *chunk) {
	if c.remainder == 0 {
		p.unfinished = nil
		p.free <- c
		return
	}
	delivered := c.count
	c.start += delivered
	c.count = 0
	c.resize(2 * delivered)
	p.unfinished = c
}

// next waits for the first chunk, or part of a chunk, that has not been handed over.
func (p *pipeline) next(ctx context.Context) (c *chunk, err error) {
	if p.unfinished != nil {
		return p.unfinished, ctx.Err()
	}
	select {
	case c = <-p.claimed:
	case <-ctx.Done():
		// What was scanned while the caller slept still counts.
		if len(p.claimed) == 0 {
			return nil, ctx.Err()
		}
		c = <-p.claimed
	}
	for len(c.scanned) == 0 && !p.isDue(c) && ctx.Err() == nil {
		select {
		case <-p.alarm:
		case <-ctx.Done():
		}
	}
	return c, <-c.scanned
}
