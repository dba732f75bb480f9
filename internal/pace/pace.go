// Package pace sizes pieces of work by time, so that each is long enough to be
// efficient and short enough to cancel, on hardware of any speed.
package pace

import (
	"sync/atomic"
	"time"
)

// growth bounds each increase, since a small piece's time is mostly noise.
const growth = 4

// A Pace learns how many units of work take a given time. It is safe for
// concurrent use.
type Pace struct {
	aim         time.Duration
	grain, most uint64
	size        atomic.Uint64
}

// New returns a Pace whose sizes are multiples of grain and at most most, or
// just most if that is less than grain. The first is the smallest.
func New(aim time.Duration, grain, most uint64) *Pace {
	grain = max(min(grain, most), 1)
	p := &Pace{aim: aim, grain: grain, most: max(most, 1)}
	p.size.Store(grain)
	return p
}

// Size returns the size of the next piece.
func (p *Pace) Size() uint64 { return p.size.Load() }

// Observe notes that a piece of n units took the given time.
func (p *Pace) Observe(n uint64, took time.Duration) {
	size := p.size.Load()
	if n < size && took <= p.aim {
		return // a short piece says little about a full one
	}
	fits := float64(n) * float64(p.aim) / float64(max(took, 1))
	next := uint64(min(fits, growth*float64(size), float64(p.most)))
	p.size.Store(max(next-next%p.grain, p.grain))
}
