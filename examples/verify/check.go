package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
)

// maxOpen bounds the algorithms that keep their memory between rows.
const maxOpen = 4

type checker struct {
	config    powhash.Config
	maxHeight func(powhash.Algorithm) uint64
	open      []openAlgorithm // the most recently used last
}

type openAlgorithm struct {
	name     string
	hasher   powhash.Hasher
	verifier *powhash.Verifier
}

type report struct {
	passed bool
	text   string
	noMix  bool // the row is of Ethash, and gave no mix to check
}

// check returns an error for a row that it could not judge.
func (c *checker) check(ctx context.Context, line []byte) (report, error) {
	r, err := parseRow(line)
	if err != nil {
		return report{}, err
	}
	verdict, err := c.judge(ctx, r)
	verdict.noMix = r.share.NoMix
	return verdict, err
}

func (c *checker) judge(ctx context.Context, r row) (report, error) {
	name, height := r.algorithm.Name(), r.share.Height
	if limit := c.maxHeight(r.algorithm); height > limit {
		return report{}, fmt.Errorf("height %d is above -max-height, %d", height, limit)
	}
	// A share that can be refused at once is not worth an epoch's build.
	outcome := powhash.Outcome{Verdict: r.algorithm.Screen(r.share)}
	switch {
	case outcome.Verdict == powhash.Malformed:
		return report{text: fmt.Sprintf("Malformed %s: a header of %d bytes", name, len(r.share.Header))}, nil
	case outcome.Verdict != powhash.Unverified:
		return report{text: fmt.Sprintf("%v %s", outcome.Verdict, name)}, nil
	}

	verifier, err := c.verifier(ctx, r.algorithm)
	if err != nil {
		return report{}, err
	}
	if err := verifier.SetHeights(ctx, height, height); err != nil {
		return report{}, err
	}
	if outcome, err = verifier.Verify(ctx, r.share); err != nil {
		return report{}, err
	}
	if outcome.Verdict == powhash.Accepted && r.digest != nil && *r.digest != outcome.Digest {
		return report{text: fmt.Sprintf("WrongDigest %s %v", name, outcome.Digest)}, nil
	}
	return report{passed: outcome.Verdict == powhash.Accepted, text: fmt.Sprintf("%v %s %v", outcome.Verdict, name, outcome.Digest)}, nil
}

func (c *checker) verifier(ctx context.Context, a powhash.Algorithm) (*powhash.Verifier, error) {
	if i := slices.IndexFunc(c.open, func(o openAlgorithm) bool { return o.name == a.Name() }); i >= 0 {
		o := c.open[i]
		c.open = append(slices.Delete(c.open, i, i+1), o)
		return o.verifier, nil
	}
	config := c.config
	config.Threads = 1 // rows are checked one by one, so that each is answered as it comes
	hasher, err := a.New(ctx, config)
	if err != nil {
		return nil, err
	}
	if len(c.open) == maxOpen {
		c.open[0].hasher.Close()
		c.open = slices.Delete(c.open, 0, 1)
	}
	c.open = append(c.open, openAlgorithm{a.Name(), hasher, powhash.NewVerifier(hasher)})
	return c.open[len(c.open)-1].verifier, nil
}

func (c *checker) close() {
	for _, o := range c.open {
		o.hasher.Close()
	}
}
