package shed

import (
	"math/rand/v2"
	"slices"
	"time"
)

// This file simulates a machine behind a schedule, on a fake clock.

const tick = 100 * time.Microsecond

// A shape is a machine's threads, and how long its work takes.
type shape struct {
	name           string
	threads, width int
	lone, pass     time.Duration
}

// capacity returns hashes a second.
func (s shape) capacity() float64 {
	return float64(max(s.width, s.threads)) / s.pass.Seconds()
}

type fate int

const (
	pending fate = iota
	judged
	refusedAtOnce
	refusedInLine
	timedOut
	fates
)

// A share is a simulated call.
type share struct {
	arrived, ended, allowed time.Duration
	urgent                  bool
	fate                    fate
	call                    *call
}

// A job is a lone hash or a batch that is under way.
type job struct {
	shares  []*share
	isAlone bool
	start   time.Time
	left    time.Duration
}

type machine struct {
	shape
	schedule
	random *rand.Rand

	clock     time.Duration
	stalled   bool
	jobs      []*job
	shares    []*share
	deadlines map[time.Duration][]*share
}

func newMachine(s shape, seed uint64) *machine {
	m := &machine{shape: s, random: rand.New(rand.NewPCG(seed, 7)), deadlines: map[time.Duration][]*share{}}
	refuse := func(c *call) { m.end(c.request.(*share), refusedInLine) }
	m.schedule = schedule{threads: s.threads, width: s.width, pass: batchTime, refuse: refuse}
	return m
}

func (m *machine) now() time.Time { return time.Unix(1e9, 0).Add(m.clock) }

func (m *machine) end(s *share, f fate) {
	if s.fate == pending {
		s.fate, s.ended = f, m.clock
	}
}

// jitter makes work take up to a tenth more or less.
func (m *machine) jitter(d time.Duration) time.Duration {
	return time.Duration(float64(d) * (0.9 + 0.2*m.random.Float64()))
}

func (m *machine) arrive(allowed time.Duration, urgent bool) *share {
	s := &share{arrived: m.clock, allowed: allowed, urgent: urgent}
	m.shares = append(m.shares, s)
	if allowed != forever {
		due := m.clock + allowed.Truncate(tick)
		m.deadlines[due] = append(m.deadlines[due], s)
	}
	if m.startAlone() {
		m.jobs = append(m.jobs, &job{[]*share{s}, true, m.now(), m.jitter(m.lone)})
		return s
	}
	l := m.lineFor(m.now(), allowed, urgent)
	if l == nil {
		m.end(s, refusedAtOnce)
		return s
	}
	s.call = &call{request: s}
	l.join(s.call, m.now(), allowed)
	m.dispatch()
	return s
}

func (m *machine) dispatch() {
	for m.isBatchDue() {
		calls := m.startBatch(nil, m.now())
		if len(calls) == 0 {
			return
		}
		// A pass with empty lanes is quicker, down to a lone hash.
		passes := float64(len(calls)) / float64(m.shape.width)
		j := &job{start: m.now(), left: m.jitter(max(m.lone, time.Duration(passes*float64(m.shape.pass))))}
		for _, c := range calls {
			j.shares = append(j.shares, c.request.(*share))
		}
		m.jobs = append(m.jobs, j)
	}
}

// step lets a tick pass. Jobs get threads in the order in which they began.
func (m *machine) step() {
	m.clock += tick
	free := m.shape.threads
	for _, j := range m.jobs {
		if wanted := min(len(j.shares), m.shape.threads); !m.stalled {
			j.left -= tick * time.Duration(min(free, wanted)) / time.Duration(wanted)
			free -= min(free, wanted)
		}
	}
	for _, j := range slices.Clone(m.jobs) {
		if j.left <= tick/2 {
			m.finish(j)
		}
	}
	for _, s := range m.deadlines[m.clock] {
		m.end(s, timedOut)
		if s.call != nil {
			s.call.leave(m.now(), true)
		}
	}
	delete(m.deadlines, m.clock)
	m.dispatch()
}

func (m *machine) finish(j *job) {
	m.jobs = slices.DeleteFunc(m.jobs, func(other *job) bool { return other == j })
	for _, s := range j.shares {
		m.end(s, judged)
	}
	if j.isAlone {
		m.endAlone(j.start, m.now(), true)
	} else {
		m.endBatch(len(j.shares), j.start, m.now(), true)
	}
	m.dispatch()
}

// offer has shares arrive at random, at a multiple of the capacity, and returns them.
func (m *machine) offer(load float64, length time.Duration, arrive func()) []*share {
	first, gap := len(m.shares), 1/(load*m.capacity())
	next := m.clock.Seconds() + gap*m.random.ExpFloat64()
	for end := m.clock + length; m.clock < end; m.step() {
		for ; next <= m.clock.Seconds(); next += gap * m.random.ExpFloat64() {
			arrive()
		}
	}
	return m.shares[first:]
}

func (m *machine) within(allowed time.Duration) func() { return func() { m.arrive(allowed, false) } }

// burst has so much work arrive at one instant.
func (m *machine) burst(work, allowed time.Duration) []*share {
	first := len(m.shares)
	for range int(work.Seconds() * m.capacity()) {
		m.arrive(allowed, false)
	}
	return m.shares[first:]
}

func (m *machine) drain() {
	for len(m.jobs) > 0 {
		m.step()
	}
}

// A census counts shares by their fate.
type census [fates]int

func count(shares []*share) (c census) {
	for _, s := range shares {
		c[s.fate]++
	}
	return c
}

func (c census) lost() int { return c[pending] + c[refusedAtOnce] + c[refusedInLine] + c[timedOut] }

// used returns the part of the capacity that went to verdicts in a stretch of time.
func (m *machine) used(from, to time.Duration) float64 {
	verdicts := 0
	for _, s := range m.shares {
		if s.fate == judged && from < s.ended && s.ended <= to {
			verdicts++
		}
	}
	return float64(verdicts) / (m.capacity() * (to - from).Seconds())
}
