package gpu

import (
	"context"
	"time"
)

// Some drivers spin in their blocking calls, so to wait is to sleep and then ask.
// Waking is most of what a search costs the CPU, and a search does it once for
// each launch: shortly before the launch ends, it collects the one before and
// queues the next. So little more than one launch has to drain on a cancellation.

const (
	shortestNap = 50 * time.Microsecond
	watchEvery  = time.Second
)

// lead is the work that the device should have left when it is given more.
func (t *timeline) lead() time.Duration { return t.launchTime / 4 }

// makeRoom waits until the job would not put much more than a launch and the lead
// on the queue, or until a cancellation.
func (t *timeline) makeRoom(ctx context.Context, next job) {
	room := max(t.launchTime*4/3-t.length(next), t.lead())
	for fresh := t.isFresh(); ctx.Err() == nil; fresh = true {
		end, pending := t.forecast(nil)
		if !pending || fresh && time.Until(end) <= room {
			return
		}
		if time.Until(end) > room {
			t.watch()
			end, _ = t.forecast(nil)
			sleep(time.Until(end)-t.lead(), ctx.Done())
		}
		t.poll(nil)
	}
}

// isFresh reports whether a piece was seen to end so lately that the forecast holds.
func (t *timeline) isFresh() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.latest) < t.lead()
}

// await waits for a piece to end, even after a cancellation. If work of the given
// length is to follow, it sleeps on until that is near its end too.
func (t *timeline) await(ctx context.Context, p *piece, following time.Duration) {
	if following = min(following, t.launchTime); following > 0 {
		t.watch()
		if end, pending := t.forecast(p); pending {
			sleep(time.Until(end)+max(following-t.lead(), following/8), ctx.Done())
			t.poll(p)
		}
	}
	t.awaitClosely(p, shortestNap)
}

// watch now and then sees the oldest piece end, if there is work behind it, so
// that the forecast does not slip.
func (t *timeline) watch() {
	var oldest *piece
	t.mu.Lock()
	if len(t.pieces) > 1 && time.Since(t.watched) > watchEvery {
		oldest, t.watched = t.pieces[0], time.Now()
	}
	t.mu.Unlock()
	if oldest != nil {
		t.awaitClosely(oldest, min(t.lead()/8, time.Millisecond))
	}
}

func (t *timeline) awaitClosely(p *piece, leastNap time.Duration) {
	for {
		end, pending := t.forecast(p)
		if !pending {
			return
		}
		nap := time.Until(end)
		if nap <= 0 {
			nap = max(min(-nap/4, t.lead()/2), leastNap)
		}
		sleep(nap, nil)
		t.poll(p)
	}
}

func sleep(d time.Duration, interrupt <-chan struct{}) {
	select {
	case <-time.After(max(d, shortestNap)):
	case <-interrupt:
	}
}
