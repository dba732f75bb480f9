package gpu

import (
	"sync"
	"time"
)

// loopGrowth bounds each increase of a launch, whose time is at first mostly overhead.
const loopGrowth = 8

// A Loop remembers how fast one long loop of a Program runs. The zero Loop is ready.
type Loop struct {
	mu      sync.Mutex
	threads int
	steps   uint64        // that were last timed, with that many threads
	took    time.Duration // and their time
}

// A slice is the steps of a Loop that go to the device together.
type slice struct {
	loop     *Loop
	threads  int
	steps    uint64
	expected time.Duration
	took     time.Duration
	launches int // not yet finished
}

// next returns a slice that should take about aim.
func (l *Loop) next(threads int, left uint64, aim time.Duration) *slice {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &slice{loop: l, threads: threads, steps: 1, expected: aim}
	if l.steps > 0 {
		// More threads take longer in proportion at worst. Fewer may be no quicker.
		each := float64(max(l.took, 1)) / float64(l.steps) * max(1, float64(threads)/float64(l.threads))
		s.steps = uint64(max(1, min(float64(aim)/each, loopGrowth*float64(l.steps))))
		// Equal slices leave no stub at the end.
		s.steps = Groups(left, Groups(left, s.steps))
		s.expected = time.Duration(each * float64(s.steps))
	}
	return s
}

func (s *slice) ran(took time.Duration) {
	s.took += took
	if s.launches--; s.launches == 0 {
		s.loop.mu.Lock()
		defer s.loop.mu.Unlock()
		s.loop.threads, s.loop.steps, s.loop.took = s.threads, s.steps, s.took
	}
}

// Loop cuts a long loop into launches of about LaunchTime each, so that it can be
// cancelled and trips no watchdog. It calls launch with consecutive ranges of
// the steps from 0 up to n, and launch enqueues them. threads is any measure of
// how much work a step is this time.
func (s *Stream) Loop(l *Loop, n uint64, threads int, launch func(from, to uint64)) {
	aim := s.device.Setup.LaunchTime
	for from := uint64(0); from < n && s.Err() == nil; {
		for s.backlog(aim) {
			s.retire()
		}
		next, before := l.next(max(threads, 1), n-from, aim), len(s.pending)
		launch(from, from+next.steps)
		from += next.steps
		for i := before; i < len(s.pending); i++ {
			s.pending[i].slice = next
			next.launches++
		}
	}
}

// backlog reports whether the slices behind the oldest will keep the device busy
// for longer than a poll can be late.
func (s *Stream) backlog(aim time.Duration) bool {
	var last *slice
	var behind time.Duration
	for _, p := range s.pending {
		if p.slice != nil && p.slice != last {
			if last != nil {
				behind += p.slice.expected
			}
			last = p.slice
		}
	}
	return behind > aim*2/3
}
