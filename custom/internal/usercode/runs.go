package usercode

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// A Run is consecutive nonces of one header, with what Sum makes of each.
type Run []engine.Answer

// ShortRuns returns the 64 inputs with which New checks Scan and Kernel. It takes the
// simplest first, so that the first to fail says most about the mistake.
func (c *Code) ShortRuns(ctx context.Context) ([]Run, error) {
	if runs := c.shortRuns.Load(); runs != nil {
		return *runs, nil
	}
	random := rand.New(rand.NewPCG(1, 1))
	// A random nonce comes before the edges, at which several mistakes give one result.
	anyNonce := c.Layout.Nonce(c.RandomRun(random, 1)[0].Header)
	runs := []Run{{c.Known}, c.NewRun(c.Known.Header, anyNonce, 1)}
	for _, first := range c.EdgeNonces(2) {
		runs = append(runs, c.NewRun(c.Known.Header, first, 2))
	}
	// The long run fills the lanes of a Scan that has several, and leaves some over.
	for _, length := range append(slices.Repeat([]int{1}, 19), 35) {
		runs = append(runs, c.RandomRun(random, length))
	}
	for _, run := range runs[1:] {
		if err := c.Solve(ctx, run); err != nil {
			return nil, err
		}
	}
	c.shortRuns.Store(&runs)
	return runs, nil
}

// EdgeNonces returns the starts of runs that lie where a nonce's arithmetic goes wrong: at
// each end of the nonce space, and across the carries into its upper half and its top bit.
func (c *Code) EdgeNonces(length int) []uint64 {
	n, bits := uint64(length), c.Layout.NonceBits
	return []uint64{1, 1<<(bits/2) - n/2, 1<<(bits-1) - n/2, c.Layout.LastNonce() - n + 1}
}

// NewRun returns a run without its digests.
func (c *Code) NewRun(header []byte, first uint64, length int) Run {
	run := make(Run, length)
	for i := range run {
		run[i].Header = c.WithNonce(header, first+uint64(i))
	}
	return run
}

// RandomRun is NewRun with a random header and nonce. No byte outside the nonce is zero,
// because some hashes are undefined on zeros: Kaspa's looks for a matrix for ever.
func (c *Code) RandomRun(random *rand.Rand, length int) Run {
	header := make([]byte, len(c.Known.Header))
	for i := range header {
		header[i] = byte(1 + random.IntN(255))
	}
	return c.NewRun(header, 1+random.Uint64N(c.Layout.LastNonce()-uint64(length)), length)
}

// Solve gives a run its digests.
func (c *Code) Solve(ctx context.Context, run Run) error {
	for i := range run {
		if err := ctx.Err(); err != nil {
			return err
		}
		digest, err := c.Digest(slices.Clone(run[i].Header))
		if err != nil {
			return onHeader(err, run[i].Header)
		}
		run[i].Result = powhash.Result{Digest: digest}
	}
	return nil
}
