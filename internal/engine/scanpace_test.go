package engine

import (
	"testing"
	"time"
)

func TestScansFollowTheLifeOfSearches(t *testing.T) {
	const ms = time.Millisecond
	// The device scans a nonce in a microsecond.
	p, now := newScanPace(32*ms, 10), time.Now()
	search := func(life time.Duration) (last time.Duration) {
		began := now
		for now.Sub(began) < life {
			nonces := p.next(now, 1<<40)
			last = time.Duration(nonces) * time.Microsecond
			p.observe(nonces, last)
			now = now.Add(last)
		}
		p.noteCancellation(began, now)
		return last
	}
	for i, c := range []struct{ life, lastScan time.Duration }{
		{time.Second, 32 * ms}, // none has been cancelled yet
		{100 * ms, 8 * ms},
		{100 * ms, 2 * ms},
		{20 * ms, 2 * ms},
		{250 * ms, 4 * ms}, // it outlives the one before
		{100 * ms, 4 * ms},
		{time.Second, 8 * ms},
		{time.Minute, 32 * ms},
		{time.Second, 8 * ms},
	} {
		if got := search(c.life); got < c.lastScan*9/10 || got > c.lastScan*11/10 {
			t.Errorf("search %d, of %v, ended with a scan of %v; want %v", i, c.life, got, c.lastScan)
		}
	}
}
