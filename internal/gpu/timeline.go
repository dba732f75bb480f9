package gpu

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/powhash/powhash/internal/driver"
)

// A timeline is the work on a queue, with a forecast of when each piece will end.
type timeline struct {
	queue      driver.Queue
	launchTime time.Duration

	mu     sync.Mutex
	pieces []*piece // not yet seen to end, oldest first

	// The piece before those ended between these times. earliest adds up the
	// device's times, so it slips unless the end of a piece is watched for.
	earliest, latest time.Time
	watched          time.Time // when one last was
}

// A piece is the work of one flush.
type piece struct {
	job
	event           driver.Event
	opened, flushed time.Time // it could begin between these times
	running         time.Time // when it was last seen not to have ended

	// Set when it is seen to end.
	took time.Duration
	err  error
}

func (t *timeline) submit(j job, opened time.Time) (*piece, error) {
	event, err := t.queue.Flush()
	if err != nil {
		return nil, err
	}
	p := &piece{job: j, event: event, opened: opened, flushed: time.Now()}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pieces = append(t.pieces, p)
	return p, nil
}

// length is bounded, since the last time may have included a compiler or another
// program's work.
func (t *timeline) length(j job) time.Duration {
	expected, _ := j.expected()
	return min(expected, max(t.launchTime*3/2, time.Millisecond))
}

// through returns the pieces up to p, or all of them for nil.
func (t *timeline) through(p *piece) []*piece {
	if p == nil {
		return t.pieces
	}
	return t.pieces[:slices.Index(t.pieces, p)+1]
}

// forecast returns when p, or for nil the last piece, should end. pending is
// false if it has been seen to.
func (t *timeline) forecast(p *piece) (end time.Time, pending bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	end = t.earliest
	var overrun time.Time
	for _, q := range t.through(p) {
		end = later(later(end, overrun), q.opened).Add(t.length(q.job))
		overrun, pending = q.running, true
	}
	return end, pending
}

// poll retires those of the pieces up to p that have ended.
func (t *timeline) poll(p *piece) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for range t.through(p) {
		oldest, asked := t.pieces[0], time.Now()
		done, err := oldest.event.Done()
		if !done && err == nil {
			oldest.running = asked
			return
		}
		t.retire(oldest, err)
		t.pieces = slices.Delete(t.pieces, 0, 1)
	}
}

func (t *timeline) retire(p *piece, err error) {
	if err == nil {
		p.took, err = p.event.Elapsed()
	}
	// What the host saw bounds what the device's clock says.
	now := time.Now()
	p.took = min(max(p.took, p.running.Sub(later(t.latest, p.flushed)), 0), now.Sub(p.opened))
	if err == nil {
		p.record(p.took)
	}
	p.err = cmp.Or(err, p.event.Close())

	end := later(later(t.earliest, p.opened).Add(p.took), p.running)
	if end.After(now) {
		end = now
	}
	t.earliest, t.latest = end, now
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
