package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
)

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

// epochForSearch returns the data for a search at a height, or none if the algorithm has no epochs.
func (h *hasher) epochForSearch(ctx context.Context, height uint64) (epoch.Lease, error) {
	if err := h.admitOnDevice(height, height); err != nil || h.epochs == nil {
		return epoch.Lease{}, err
	}
	return h.epochs.ForSearch(ctx, height)
}

// search delivers the solutions of a job that lies inside the nonce space.
func (h *hasher) search(caller context.Context, job powhash.Job, found func(powhash.Solution) bool) (done uint64, stopped bool, err error) {
	ctx, cancel := h.untilClosed(caller)
	defer cancel()
	stop := stopper{call: caller, life: h.life}
	if err := stop.Err(); err != nil {
		return 0, false, err
	}
	if h.device != nil {
		h.device.running.Add(1)
		defer h.device.endSearch(caller, time.Now())
	}
	lease, err := h.epochForSearch(ctx, job.Height)
	if err != nil {
		return 0, false, err
	}
	defer lease.Release()

	// The header is copied because found may change the caller's.
	whole := Range{Work: h.spec.WithNonce(job.Work, 0), Target: job.Target, Start: job.Start, Count: job.Count, Epoch: lease.Data()}
	backlog, release := h.reserveBacklog()
	defer release()
	p := h.startPipeline(ctx, whole, backlog)
	defer p.goroutines.Wait()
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
		p.release(c)
	}
	return done, false, nil
}
