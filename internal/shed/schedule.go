package shed

import (
	"container/list"
	"time"
)

const (
	// With two batches under way, one keeps the threads busy while the other is handed back.
	maxBatches = 2

	// To spread its overhead, a batch may make maxPasses through the lanes within batchTime.
	maxPasses = 8
	batchTime = 16 * time.Millisecond

	// forever is the time allowed to a call with no deadline.
	forever = time.Duration(1 << 62)
)

// A call is a hash that has found no thread free.
type call struct {
	arrived time.Time
	allowed time.Duration // from arrived to its deadline
	line    *line
	element *list.Element // nil once the call has left its line
	request any
}

// margin is the part of a call's time that is kept for waking its goroutine.
func (c *call) margin() time.Duration { return c.allowed / 20 }

// A line is calls in order of arrival. It refuses nobody until it has proof of an overload, since
// a burst or a stall distorts any estimate of speed. From then until the overload is over, it
// admits about one call for each that is served.
type line struct {
	calls list.List

	overdue             time.Duration // the longest wait that has proved this overload, or zero
	firstShed, lastShed time.Time     // the first and last refusals of the latest unbroken run
	credit              float64       // calls that may be admitted
}

func (l *line) oldest() *call { return l.calls.Front().Value.(*call) }

func (l *line) join(c *call, now time.Time, allowed time.Duration) {
	c.arrived, c.allowed, c.line, c.element = now, allowed, l, l.calls.PushBack(c)
}

// admits reports whether a new call may join. expected is its wait at the last measured speed.
func (l *line) admits(now time.Time, allowed, expected time.Duration) bool {
	if now.Sub(l.lastShed) > l.overdue {
		l.overdue = 0
	}
	if l.calls.Len() == 0 {
		return true
	}
	wait := now.Sub(l.oldest().arrived)
	if l.overdue < allowed/2 {
		if wait < allowed/2 || expected < allowed {
			return true
		}
		l.noteOverload(now, wait, allowed) // waiting for a call to expire would park twice as many goroutines
	}
	// A stall or a burst causes only a short run of refusals, and the next calls may well have time.
	isLasting := now.Sub(l.lastShed) < allowed/4 && l.lastShed.Sub(l.firstShed) > allowed/8
	switch {
	case wait < allowed/2 && !isLasting:
	case wait < allowed && l.credit >= 1:
		l.credit--
	default:
		l.shed(now, allowed)
		return false
	}
	return true
}

func (l *line) shed(now time.Time, allowed time.Duration) {
	if now.Sub(l.lastShed) > max(allowed, l.overdue)/4 {
		l.firstShed = now
	}
	l.lastShed = now
}

func (l *line) noteOverload(now time.Time, wait, allowed time.Duration) {
	if l.overdue == 0 {
		l.credit = 0
	}
	l.shed(now, allowed)
	l.overdue = max(l.overdue, wait)
}

// leave takes a call out of its line, if it is still there.
func (c *call) leave(now time.Time, lost bool) {
	l := c.line
	if c.element == nil {
		return
	}
	l.calls.Remove(c.element)
	c.element = nil
	if lost {
		l.noteOverload(now, now.Sub(c.arrived), c.allowed)
	}
}

// serve takes a call out of its line, which earns credit for about one admission: more after a short
// wait, and less after a long wait. That steers the wait towards half of the deadline, where neither
// jitter nor a lull does harm.
func (c *call) serve(now time.Time) {
	c.line.credit += 1.25 - 0.5*float64(now.Sub(c.arrived))/float64(c.allowed)
	c.leave(now, false)
}

// A schedule makes a Queue's decisions. It has no clock, lock or goroutine, so that a test can
// simulate any load.
type schedule struct {
	threads, width int
	refuse         func(*call) // is told of a call that has left its line for lack of time

	ordinary, urgent line
	urgentIsNext     bool

	alone, batched, batches int // under way

	pass   time.Duration // how long a batch last took for each pass through the lanes
	raised time.Time     // when pass last went up
}

func (s *schedule) waiting() int { return s.ordinary.calls.Len() + s.urgent.calls.Len() }

func (s *schedule) freeThreads() int { return s.threads - s.alone - s.batched }

// startAlone reports whether a new call may hash at once.
func (s *schedule) startAlone() bool {
	if s.waiting() > 0 || s.freeThreads() <= 0 {
		return false
	}
	if s.freeThreads() == s.threads { // an idle machine has no overload
		s.ordinary.overdue, s.urgent.overdue = 0, 0
	}
	s.alone++
	return true
}

// lineFor returns the line that a new call may join, or nil if the call is refused.
func (s *schedule) lineFor(now time.Time, allowed time.Duration, urgent bool) *line {
	l := &s.ordinary
	if urgent {
		l = &s.urgent
	}
	s.shedLate(l, now, 0)
	if !l.admits(now, allowed, s.pass*time.Duration(l.calls.Len()/max(maxBatches*s.width, s.threads))) {
		return nil
	}
	return l
}

func (s *schedule) endAlone(start, now time.Time, succeeded bool) {
	s.alone--
	took := now.Sub(start)
	if s.width > 1 {
		// A pass takes no less than a lone hash, and no more than its lanes would one by one.
		// Between those bounds the estimate decays, because too high an estimate stops the
		// batches that would correct it.
		slowest := took * time.Duration(max(maxBatches*s.width/s.threads, 1))
		took = min(max(s.pass-s.pass/256, took), slowest)
	}
	if succeeded {
		s.observe(took, start, now)
	}
}

func (s *schedule) endBatch(size int, start, now time.Time, succeeded bool) {
	s.batches--
	s.batched -= size
	if passes := 1 + (size-1)/s.width; succeeded {
		s.observe(now.Sub(start)/time.Duration(passes), start, now)
	}
}

// observe lets the estimate fall at once, but at most double, and only once for passes that
// overlap. So a stall counts once, however many threads it held up.
func (s *schedule) observe(took time.Duration, start, now time.Time) {
	if took <= s.pass {
		s.pass = max(took, time.Microsecond)
	} else if !start.Before(s.raised) {
		s.pass, s.raised = min(took, 2*s.pass), now
	}
}

// isBatchDue reports whether a thread is free for the waiting calls, or they would fill the lanes.
func (s *schedule) isBatchDue() bool {
	fillsLanes := s.width > 1 && s.batches < maxBatches && s.waiting() >= s.width
	return fillsLanes || s.waiting() > 0 && s.freeThreads() > 0
}

// startBatch appends the next batch's calls to an empty slice. There are none if all were late.
func (s *schedule) startBatch(batch []*call, now time.Time) []*call {
	c := s.next(now)
	if c == nil {
		return batch
	}
	// All of a batch ends together, so any further passes must fit the oldest call's margin.
	// Calls that would leave lanes empty stay behind, to be joined by others.
	passes := 1
	if s.width > 1 {
		passes = max(min(int(min(batchTime, c.margin())/s.pass), maxPasses, s.waiting()/s.width), 1)
	}
	for ; c != nil; c = s.next(now) {
		c.serve(now)
		s.urgentIsNext = c.line == &s.ordinary
		batch = append(batch, c)
		if len(batch) == passes*s.width {
			break
		}
	}
	s.batches++
	s.batched += len(batch)
	return batch
}

// next returns the oldest call of the next line that has time for a pass, or nil.
func (s *schedule) next(now time.Time) *call {
	lines := [...]*line{&s.ordinary, &s.urgent}
	if s.urgentIsNext {
		lines[0], lines[1] = lines[1], lines[0]
	}
	for _, l := range lines {
		s.shedLate(l, now, s.pass+s.pass/4)
		if l.calls.Len() > 0 {
			return l.oldest()
		}
	}
	return nil
}

// shedLate refuses the oldest calls while they lack the time that is needed. Hashing those
// would take the threads' time, and give no verdicts.
func (s *schedule) shedLate(l *line, now time.Time, needed time.Duration) {
	for l.calls.Len() > 0 {
		c := l.oldest()
		if c.allowed-now.Sub(c.arrived) >= needed+c.margin() {
			return
		}
		c.leave(now, true)
		s.refuse(c)
	}
}
