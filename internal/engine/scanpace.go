package engine

import (
	"sync"
	"time"

	"github.com/powhash/powhash/internal/pace"
)

const (
	// hurryTime is how long after a cancellation scans stay short.
	hurryTime = 2 * time.Second

	// scansInLife is the fewest scans that a search should have time for, since
	// its cancellation loses about two.
	scansInLife = 40
)

// launchDivisors gives the lengths of scan, as fractions of LaunchTime. The first is for a
// search that is left alone. Below the last, the gaps between launches cost what is saved.
var launchDivisors = [...]time.Duration{1, 4, 8, 16}

// A scanPace sizes a device's scans. Long ones cost less CPU, and short ones lose less to a
// cancellation, so it expects a search to live as long as the last one that was cancelled.
type scanPace struct {
	launchTime time.Duration
	paces      [len(launchDivisors)]*pace.Pace

	mu        sync.Mutex
	cancelled time.Time     // when a search was last cancelled
	life      time.Duration // of that search
}

func newScanPace(launchTime time.Duration, grain uint64) *scanPace {
	p := &scanPace{launchTime: launchTime}
	for i, divisor := range launchDivisors {
		p.paces[i] = pace.New(launchTime/divisor, grain, maxScan)
	}
	return p
}

// next returns the size of the next scan of what is left.
func (p *scanPace) next(now time.Time, left uint64) uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	quiet := now.Sub(p.cancelled)
	if quiet >= hurryTime {
		return p.paces[0].Next(left)
	}
	aim := max(p.life, quiet) / scansInLife // this search may have outlived the last already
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
