// Package pool keeps a miner on the first of its pools that is working. Jobs come out,
// and shares go in:
//
//	client := pool.Connect(ctx, config)
//	for job := range client.Jobs() {
//		piece := job.Piece(n)
//		// Search piece.Job until job.Context ends, and give each solution to piece.Submit.
//	}
//	return client.Err()
//
// This file and config.go are all that a caller needs. health.go says what "working"
// means, failover.go acts on that, and session.go is one connection.
package pool

import (
	"context"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

// A Client is the connections to all the pools.
type Client struct{ failover *failover }

// Connect starts a Client, which runs until ctx ends or every pool refuses the login.
func Connect(ctx context.Context, c Config) Client {
	f := newFailover(ctx, c)
	go f.run()
	return Client{f}
}

// Jobs yields the job to mine, each time that it changes. A slow reader misses all but the
// latest. The channel is closed when the Client has handed in its last shares and hung up.
func (c Client) Jobs() <-chan *Job { return c.failover.jobs }

// Err returns why the Client ended: [ErrLogin], or the cause of its context.
func (c Client) Err() error { return context.Cause(c.failover.ctx) }

// A Job is work from a pool, cut into pieces that do not overlap.
type Job struct {
	Context        context.Context // ends when the job is no longer the one to mine
	Height, Pieces uint64
	Target         powhash.Target

	offer *offer
}

// Piece returns piece n, for n below Pieces.
func (j *Job) Piece(n uint64) Piece {
	search, request := j.offer.job.Piece(n)
	search.Target = j.Target
	return Piece{search, j.offer, request}
}

// Decline says that no device can mine the job, and why.
func (j *Job) Decline(reason error) { j.offer.decline(reason) }

// A Piece is what one call of Search covers.
type Piece struct {
	powhash.Job

	offer   *offer
	request func(powhash.Solution) rpc.Request
}

// Submit sends a solution to the pool whose job it solves, even if that job has ended. It
// waits while the pool is behind with its answers.
func (p Piece) Submit(s powhash.Solution) { p.offer.submit(s.Digest, p.request(s)) }
