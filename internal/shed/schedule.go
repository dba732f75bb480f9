package shed

import (
	"container/list"
	"time"
)

const (
	// With two batches under way, one keeps the threads busy while the other is handed back.
	maxBatches = 2

	// To spread its overhead, a batch may make maxPasses through the lanes within batchTime.
	maxPasses = 4
	batchTime = 8 * time.Millisecond

	// forever is the time allowed to a call with no deadline.
	forever = time.Duration(1 << 62)

	// place is the credit that admits one call while a line is shedding.
	place = 8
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

// A line is calls in order of arrival. Its admission control uses no estimate of speed, which
// a burst or a stall would distort. It refuses nobody until a call has been lost. From then
// until the line is empty, it admits about one call for each that is served.
type line struct {
	calls    list.List
	shedding bool
	credit   int
}

func (l *line) oldest() *call { return l.calls.Front().Value.(*call) }

// join returns nil if the call is refused.
func (l *line) join(now time.Time, allowed time.Duration) *call {
	if l.shedding {
		switch wait := now.Sub(l.oldest().arrived); {
		case wait < allowed/2: // the loss was of a shorter deadline, or in a stall that is over
		case wait < allowed && l.credit >= place:
			l.credit -= place
		default:
			return nil
		}
	}
	c := &call{arrived: now, allowed: allowed, line: l}
	c.element = l.calls.PushBack(c)
	return c
}

// leave takes a call out of its line, if it is still there.
func (c *call) leave(lost bool) {
	l := c.line
	if c.element == nil {
		return
	}
	l.calls.Remove(c.element)
	c.element = nil
	l.shedding = (l.shedding || lost) && l.calls.Len() > 0
	if !l.shedding {
		l.credit = 0
	}
}

// serve earns a little more or less than a place. That steers the wait towards three
// quarters of the deadline, where neither jitter nor a lull does harm.
func (c *call) serve(now time.Time) {
	earned := place - 1
	if now.Sub(c.arrived) < c.allowed/4*3 {
		earned = place + 1
	}
	c.line.credit = min(c.line.credit+earned, place*c.line.calls.Len())
	c.leave(false)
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
	free := s.waiting() == 0 && s.freeThreads() > 0
	if free {
		s.alone++
	}
	return free
}

func (s *schedule) endAlone(start, now time.Time, succeeded bool) {
	s.alone--
	took := now.Sub(start)
	if s.width > 1 {
		// A pass takes no less than a lone hash, and no more than its lanes would one by one.
		// In between the estimate decays, since if it is too high, no batch runs to correct it.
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

// startBatch returns the calls that should be hashed now, if any.
func (s *schedule) startBatch(now time.Time) []*call {
	fillsLanes := s.width > 1 && s.batches < maxBatches && s.waiting() >= s.width
	if !fillsLanes && s.freeThreads() <= 0 {
		return nil
	}
	c := s.next(now)
	if c == nil {
		return nil
	}
	// All of a batch ends together, so any further passes must fit the oldest call's margin.
	// Calls that would leave lanes empty stay behind, to be joined by others.
	passes := 1
	if s.width > 1 {
		passes = max(min(int(min(batchTime, c.margin())/s.pass), maxPasses, s.waiting()/s.width), 1)
	}
	batch := make([]*call, 0, min(passes*s.width, s.waiting()))
	for ; c != nil; c = s.next(now) {
		c.serve(now)
		s.urgentIsNext = c.line == &s.ordinary
		if batch = append(batch, c); len(batch) == cap(batch) {
			break
		}
	}
	s.batches++
	s.batched += len(batch)
	return batch
}

// next returns the oldest call of the next line that has time for a pass, or nil. It refuses
// the calls before it: hashing those would take the threads' time, and give no verdicts.
func (s *schedule) next(now time.Time) *call {
	lines := [...]*line{&s.ordinary, &s.urgent}
	if s.urgentIsNext {
		lines[0], lines[1] = lines[1], lines[0]
	}
	for _, l := range lines {
		for l.calls.Len() > 0 {
			c := l.oldest()
			if c.allowed-now.Sub(c.arrived) >= s.pass+s.pass/4+c.margin() {
				return c
			}
			c.leave(true)
			s.refuse(c)
		}
	}
	return nil
}
