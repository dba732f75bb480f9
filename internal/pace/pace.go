// Package pace sizes chunks of work by time, so that each is long enough to be
// efficient and short enough to cancel, on hardware of any speed.
package pace

import (
	"sync/atomic"
	"time"
)

const (
	// growth bounds each increase, since a small chunk's time is mostly noise.
	growth = 4

	// If a chunk's time is within this factor of the aim, the size moves only a third of the way
	// to its new estimate, which smooths out noise.
	near = 2.5
)

// A Pace learns how many units of work take a given time. It is safe for
// concurrent use.
type Pace struct {
	aim         time.Duration
	grain, most uint64
	fits        atomic.Uint64 // units that take the aim, from grain to most
}

// New returns a Pace whose sizes are multiples of grain, up to most. If most is less
// than grain, it is the only size. Sizes start at the smallest, and grow.
func New(aim time.Duration, grain, most uint64) *Pace {
	grain = max(min(grain, most), 1)
	p := &Pace{aim: aim, grain: grain, most: max(most, 1)}
	p.fits.Store(grain)
	return p
}

// Size returns the size of a full chunk.
func (p *Pace) Size() uint64 { return p.fits.Load() / p.grain * p.grain }

// Next returns the size of the next chunk of what is left. It makes the chunks equal, so that
// the last is not tiny.
func (p *Pace) Next(left uint64) uint64 {
	chunks := (left-1)/p.Size() + 1
	even := (left-1)/chunks + 1
	return min((even+p.grain-1)/p.grain*p.grain, left)
}

// ObserveShort is Observe, but lets a short chunk raise the size. That is safe where a short
// chunk takes at least as long per unit as a full chunk.
func (p *Pace) ObserveShort(n uint64, took time.Duration) {
	fits := float64(n) * float64(p.aim) / float64(max(took, 1))
	if size := p.Size(); 2*n <= size && fits > float64(2*size) {
		p.fits.Store(min(2*size, p.most))
		return
	}
	p.Observe(n, took)
}

// Observe notes that a chunk of n units took the given time.
func (p *Pace) Observe(n uint64, took time.Duration) {
	if 2*n <= p.Size() && took <= p.aim {
		return // a short chunk says little about a full one
	}
	last := float64(p.fits.Load())
	fits := min(float64(n)*float64(p.aim)/float64(max(took, 1)), growth*last)
	if fits < last*near && fits > last/near {
		fits = last + (fits-last)/3 + 0.5
	}
	p.fits.Store(max(uint64(min(fits, float64(p.most))), p.grain))
}
