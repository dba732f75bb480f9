package engine

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/powhash/powhash"
)

const (
	// chunkHits bounds the solutions to expect from a chunk, and with that the
	// memory of a search at an easy target.
	chunkHits = 1024

	// lookAhead is how many chunks each member of a crew may finish while the
	// caller is busy with an earlier one.
	lookAhead = 16
)

// A chunk is a run of nonces on its way from a kernel to the caller.
type chunk struct {
	start, count uint64
	candidates   []uint64
	absurd       bool   // the device reported too many to list
	checks       uint64 // of the device, when it was scanned
	hits         []hit
	scanned      chan error
}

type hit struct {
	nonce  uint64
	result powhash.Result
}

func (h *hasher) Search(ctx context.Context, job powhash.Job, found func(powhash.Solution) bool) (done uint64, err error) {
	if err := h.enter(); err != nil {
		return 0, err
	}
	defer h.leave(&err)
	if err := h.spec.checkHeader(job.Header); err != nil {
		return 0, err
	}
	last := h.spec.LastNonce()
	switch {
	case job.Target == powhash.Target{}:
		return 0, errors.New("powhash: the job's target is zero")
	case found == nil:
		return 0, errors.New("powhash: Search needs a function to call with solutions")
	case job.Count == 0:
		return 0, nil
	case job.Start > last:
		return 0, fmt.Errorf("%w: the job starts at %d, and the last is %d", powhash.ErrExhausted, job.Start, last)
	}
	exhausts := job.Count-1 >= last-job.Start
	if exhausts {
		job.Count = last - job.Start + 1
	}

	done, stopped, err := h.search(ctx, job, found)
	if err == nil && !stopped && exhausts {
		err = fmt.Errorf("%w: searched up to the last, %d", powhash.ErrExhausted, last)
	}
	return done, err
}

// search delivers the solutions of a job that lies inside the nonce space.
func (h *hasher) search(caller context.Context, job powhash.Job, found func(powhash.Solution) bool) (done uint64, stopped bool, err error) {
	ctx, cancel := h.untilClosed(caller)
	defer cancel()
	stop := guard{call: caller, life: h.life}
	if err := stop.Err(); err != nil {
		return 0, false, err
	}
	if h.device != nil {
		h.device.running.Add(1)
		defer h.device.endSearch(caller)
	}
	epoch, err := h.acquire(ctx, job.Height)
	if err != nil {
		return 0, false, err
	}
	defer epoch.Release()

	// The header is copied because found may change the caller's.
	whole := Range{h.spec.WithNonce(job.Work, 0), job.Target, job.Start, job.Count, epoch}
	p := h.startPipeline(ctx, whole)
	defer p.members.Wait()
	defer cancel()

	for done < job.Count {
		c, err := p.next(ctx)
		if err == nil && h.device != nil {
			err = h.confirm(ctx, whole, c)
		}
		if err != nil {
			return done, false, err
		}
		for _, hit := range c.hits {
			if err := stop.Err(); err != nil {
				return hit.nonce - job.Start, false, err
			}
			if !found(powhash.Solution{Nonce: hit.nonce, Work: h.spec.WithNonce(whole.Work, hit.nonce), Result: hit.result}) {
				return hit.nonce - job.Start + 1, true, nil
			}
		}
		done += c.count
		p.free <- c
	}
	return done, false, nil
}

// A pipeline has a crew scan a range, and hands over the chunks in nonce order.
// Its chunks go round from free to claimed, so a slow caller holds it back.
type pipeline struct {
	crew          *crew
	most          uint64 // nonces in a chunk
	free, claimed chan *chunk
	members       sync.WaitGroup

	mu   sync.Mutex
	rest Range // not yet claimed
}

func (h *hasher) startPipeline(ctx context.Context, r Range) *pipeline {
	crew := h.crew()
	members := int(min(uint64(crew.size), r.Count))
	chunks := make([]chunk, min(uint64(members*lookAhead), r.Count))
	p := &pipeline{
		crew:    crew,
		most:    chunkHits << 32 / (uint64(binary.BigEndian.Uint32(r.Target[:])) + 1),
		free:    make(chan *chunk, len(chunks)),
		claimed: make(chan *chunk, len(chunks)),
		rest:    r,
	}
	for i := range chunks {
		chunks[i].scanned = make(chan error, 1)
		p.free <- &chunks[i]
	}
	for range members {
		p.members.Go(func() {
			for {
				c, r, ok := p.claim(ctx)
				if !ok {
					return
				}
				err := crew.scan(ctx, r, c)
				if err == nil {
					h.hashes.add(r.Count)
				}
				c.scanned <- err
				if err != nil {
					return
				}
			}
		})
	}
	return p
}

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
	r.Count = min(p.crew.nextScan(r.Count), p.most)
	p.rest.Start += r.Count
	p.rest.Count -= r.Count
	c.start, c.count, c.hits = r.Start, r.Count, c.hits[:0]
	p.claimed <- c
	return c, r, true
}

// next waits for the first chunk that has not been handed over.
func (p *pipeline) next(ctx context.Context) (*chunk, error) {
	select {
	case c := <-p.claimed:
		return c, <-c.scanned
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
