package engine

import (
	"sync"
	"time"

	"github.com/powhash/powhash/internal/pace"
)

const (
	// hurryTime is how long after a cancellation scans stay short.
	hurryTime = 2 * time.Second

	// scansInLife is the fewest scans that should fit in a search's lifetime, since
	// its cancellation wastes about two scans.
	scansInLife = 40
)

// launchDivisors gives the lengths of scan, as fractions of LaunchTime. The first applies
// while no search is being cancelled. With scans shorter than the last, the gaps between launches
// would cost as much as is saved.
var launchDivisors = [...]time.Duration{1, 4, 8, 16}

// A scanPace sizes a device's scans. Long scans cost less CPU, and short scans lose less to a
// cancellation. It chooses by expecting a search to last as long as the last cancelled search did.
type scanPace struct {
	launchTime time.Duration
	paces      [len(launchDivisors)]*pace.Pace

	mu        sync.Mutex
	cancelled time.Time     // when a search was last cancelled
	life      time.Duration // how long that search had run
}

func newScanPace(launchTime time.Duration, grain uint64) *scanPace {
	p := &scanPace{launchTime: launchTime}
	for i, divisor := range launchDivisors {
		p.paces[i] = pace.New(launchTime/divisor, grain, maxScan)
	}
	return p
}

// next returns how many of the nonces left to scan next.
func (p *scanPace) next(now time.Time, left uint64) uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	quiet := now.Sub(p.cancelled)
	if quiet >= hurryTime {
		return p.paces[0].Next(left)
	}
	aim := max(p.life, quiet) / scansInLife // this search may already have run longer than that one
	i := 1
	for i < len(p.paces)-1 && p.launchTime/launchDivisors[i] > aim {
		i++
	}
	return p.paces[i].Next(left)
}

func (p *scanPace) observe(nonces uint64, busy time.Duration) {
	for _, each := range p.paces {
		each.Observe(nonces, busy)
	}
}

func (p *scanPace) noteCancellation(began, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cancelled, p.life = now, now.Sub(began)
}
