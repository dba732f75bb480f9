// Stratum is a complete miner for any of the algorithms: it takes jobs from a
// pool, searches on the CPU and on GPUs, and submits shares.
//
// Start with miner.go, which is the part that hashes with the library. Then:
//
//	monitor.go        reads a card's sensors, and pauses it when it is too hot
//	status.go         is what the operator sees, with builds.go
//	options.go        is the command line, with pools.go, url.go, trust.go and cpuminer.go
//	internal/pool     is the connections and the failover; pool.go is its interface
//	internal/dialect  turns a pool's job into work, with a file for each kind of Stratum
package main

import (
	"context"
	"io"
	"log"
	"os"

	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/pool"
)

func main() {
	cli.Main(func(ctx context.Context, args []string) error {
		o, err := parseOptions(args)
		if err != nil {
			return err
		}
		return run(ctx, o, os.Stderr)
	})
}

func run(ctx context.Context, o options, out io.Writer) error {
	logger := log.New(out, "", log.Ltime)
	for _, note := range o.notes {
		logger.Print(note)
	}
	m, err := startMiner(ctx, o, logger)
	if err != nil {
		return err
	}
	defer m.close()
	status := &status{log: logger, miner: m}
	stopStatus := status.start(o.statusEvery)
	defer stopStatus()

	o.client.Log, o.client.Tally = logger, status
	client := pool.Connect(m.ctx, o.client)
	for job := range client.Jobs() {
		status.setTarget(job.Target)
		m.assign(job)
	}
	if ctx.Err() != nil {
		return nil // Ctrl-C is how a miner is meant to end
	}
	return client.Err()
}
