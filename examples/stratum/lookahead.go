package main

import (
	"context"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
)

// heightsAhead is how early the next epoch is prepared, in blocks.
const heightsAhead = 5

// A lookahead prepares the heights after the one that is being mined. It does not end
// with a job, because a build may take longer than many jobs.
type lookahead struct {
	heights cli.Latest[uint64]
	cancel  context.CancelFunc
	running cli.Group
}

func startLookahead(ctx context.Context, hasher powhash.Hasher) *lookahead {
	l := &lookahead{heights: cli.NewLatest[uint64]()}
	ctx, l.cancel = context.WithCancel(ctx)
	l.running.Go(func() {
		for height := range l.heights {
			if hasher.Prepare(ctx, height, height+heightsAhead) != nil {
				// There may be memory for just one epoch. Search reports any other trouble.
				_ = hasher.Prepare(ctx, height, height)
			}
		}
	})
	return l
}

// stop returns once no call of Prepare is running.
func (l *lookahead) stop() {
	l.cancel()
	close(l.heights)
	l.running.Wait()
}
