package shed

import (
	"fmt"
	"testing"
	"time"
)

const (
	ms     = time.Millisecond
	second = time.Second
)

// The shapes are near to those of real Hashers.
var shapes = []shape{
	{"kawpow", 2, 32, 5 * ms, 25 * ms},
	{"yespower", 8, 1, 4 * ms, 4 * ms},
	{"scrypt", 2, 32, 600 * time.Microsecond, 4 * ms},
	{"slow", 4, 1, 40 * ms, 40 * ms},
}

func onEachMachine(t *testing.T, test func(*testing.T, *machine)) {
	seeds := uint64(3)
	if testing.Short() {
		seeds = 1
	}
	for _, s := range shapes {
		for seed := range seeds {
			t.Run(fmt.Sprint(s.name, "/", seed), func(t *testing.T) { test(t, newMachine(s, seed)) })
		}
	}
}

func losesNothing(t *testing.T, what string, shares []*share) {
	t.Helper()
	if c := count(shares); c.lost() > 0 || len(shares) == 0 {
		t.Errorf("%s: %v of each fate", what, c)
	}
}

func TestBurstsLoseNothing(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		for _, work := range []time.Duration{500 * ms, 100 * ms, 500 * ms, 700 * ms} {
			m.burst(work, second)
			m.drain()
			m.offer(0.3, 200*ms, m.within(second))
			m.drain()
		}
		losesNothing(t, "bursts", m.shares)
	})
}

func TestBacklogAfterAStallLosesNothing(t *testing.T) {
	for _, stall := range []time.Duration{400 * ms, 960 * ms, 5 * second} {
		t.Run(fmt.Sprint(stall), func(t *testing.T) {
			onEachMachine(t, func(t *testing.T, m *machine) {
				// The whole process stops with every thread at work, and with some calls in line.
				m.offer(0.7, second, m.within(second))
				m.burst(50*ms, second)
				m.stalled = true
				m.offer(1e-9, stall, nil)
				m.stalled = false
				backlog := m.offer(20, 20*ms, m.within(second))
				after := m.offer(0.5, second, m.within(second))
				m.drain()
				losesNothing(t, "the backlog", backlog)
				losesNothing(t, "after it", after)
			})
		})
	}
}

// Shares go on arriving, and the first hashes of all are among those that are held up.
func TestStalledHasherLosesNothingThatHasTime(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		m.stalled = true
		m.offer(0.6, second, m.within(3*second))
		m.stalled = false
		m.offer(0.6, second, m.within(3*second))
		m.drain()
		losesNothing(t, "a stall", m.shares)
	})
}

// The stall outlasts the deadline, so shares are rightly refused while it lasts.
func TestRefusalsEndWithALongStall(t *testing.T) {
	for name, pause := range map[string]func(*machine){
		"idle": (*machine).drain,
		"busy": func(m *machine) { m.offer(0.7, 200*ms, m.within(second)) },
	} {
		t.Run(name, func(t *testing.T) {
			onEachMachine(t, func(t *testing.T, m *machine) {
				m.stalled = true
				m.offer(0.7, 1700*ms+time.Duration(m.random.Int64N(int64(2*second))), m.within(second))
				m.stalled = false
				m.offer(0.1, 300*ms, m.within(second))
				var bursts []*share
				for range 3 {
					pause(m)
					bursts = append(bursts, m.burst(200*ms, second)...)
					m.offer(0.3, 300*ms, m.within(second))
				}
				m.drain()
				losesNothing(t, "bursts", bursts)
			})
		})
	}
}

func TestOverloadLosesOnlyTheExcessAndEnds(t *testing.T) {
	for _, load := range []float64{1.3, 2, 4} {
		t.Run(fmt.Sprint(load), func(t *testing.T) {
			onEachMachine(t, func(t *testing.T, m *machine) {
				m.offer(load, 5*second, m.within(second))
				patient := m.arrive(forever, false)
				steady := m.offer(load, 4*second, m.within(second))
				m.offer(0.6, 300*ms, m.within(second))
				after := m.offer(0.6, 2*second, m.within(second))
				m.drain()

				if used := m.used(0, 9500*ms); used < 0.95 {
					t.Errorf("verdicts came at %.2f of the capacity", used)
				}
				if c := count(m.shares); c[timedOut] > c.lost()/100 {
					t.Errorf("too many refusals were late: %v", c)
				}
				if c := count(steady); c[refusedAtOnce] < c.lost()*9/10 {
					t.Errorf("too few refusals came at once: %v", c)
				}
				if took := patient.ended - patient.arrived; patient.fate != judged || took > 2*second {
					t.Errorf("a call with no deadline met the fate %d after %v", patient.fate, took)
				}
				losesNothing(t, "after the overload", after)
			})
		})
	}
}

// A flood of waiting goroutines slows a real process, and that empties the line. To admit
// everyone again would start the next flood.
func TestLineStaysShortThroughHiccups(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		m.offer(4, 3*second, m.within(second))
		longest := 0
		arrive := func() {
			m.arrive(second, false)
			longest = max(longest, m.waiting())
		}
		m.stalled = true
		m.offer(4, 900*ms, arrive)
		m.stalled = false
		m.offer(4, 3*second, arrive)
		if used := m.used(4500*ms, 6900*ms); used < 0.95 || float64(longest) > m.capacity() {
			t.Errorf("verdicts came at %.2f of the capacity, and %d calls waited at once", used, longest)
		}
	})
}

func TestBurstRightAfterAnOverloadLosesNothing(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		m.offer(2, 5*second, m.within(second))
		m.drain()
		burst := m.burst(400*ms, second)
		m.drain()
		losesNothing(t, "the burst", burst)
	})
}

// No thread idles while a share that has time is refused.
func TestLastSharesOfAnOverloadAreUsed(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		m.offer(4, 1500*ms, m.within(second))
		m.drain()
		if used := m.used(0, 2100*ms); used < 0.95 {
			t.Errorf("verdicts came at %.2f of the capacity", used)
		}
	})
}

func TestMixedDeadlines(t *testing.T) {
	deadlines := []time.Duration{200 * ms, second, 3 * second}
	onEachMachine(t, func(t *testing.T, m *machine) {
		m.offer(3, 8*second, func() { m.arrive(deadlines[m.random.IntN(len(deadlines))], false) })
		m.drain()
		if c, used := count(m.shares), m.used(0, 8*second); used < 0.9 || c[timedOut] > c.lost()/5 {
			t.Errorf("verdicts came at %.2f of the capacity: %v", used, c)
		}
	})
}

func TestShortDeadlinesCostABurstNothing(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		var burst []*share
		for range 10 {
			m.arrive(ms, false)
			burst = append(burst, m.burst(50*ms, second)...)
			m.offer(1e-9, 2*ms, nil)
		}
		m.drain()
		losesNothing(t, "the burst", burst)
	})
}

// With no time for a batch, the most that can be had is what lone hashes give.
func TestVeryShortDeadlines(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		m.offer(3, 4*second, m.within(3*m.lone))
		m.drain()
		alone := float64(m.shape.threads) / m.lone.Seconds() / m.capacity()
		if used := m.used(0, 4*second); used < 0.75*alone {
			t.Errorf("verdicts came at %.2f of the capacity, and lone hashes would give %.2f", used, alone)
		}
	})
}

func TestUrgentSharesGoFirst(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		var urgent []*share
		m.offer(5, 4*second, func() {
			isUrgent := m.random.IntN(100) == 0
			if s := m.arrive(second, isUrgent); isUrgent {
				urgent = append(urgent, s)
			}
		})
		m.drain()
		losesNothing(t, "urgent shares", urgent)
		for _, s := range urgent {
			if took := s.ended - s.arrived; took > 5*max(m.shape.pass, batchTime) {
				t.Fatalf("an urgent share took %v", took)
			}
		}
	})
}

func TestUrgentSharesGetOnlyHalf(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		m.offer(4, 6*second, func() { m.arrive(second, m.random.IntN(10) > 0) })
		m.drain()
		var ordinary []*share
		for _, s := range m.shares {
			if !s.urgent {
				ordinary = append(ordinary, s)
			}
		}
		losesNothing(t, "ordinary shares at 0.4 of the capacity", ordinary)
		if used := m.used(0, 6*second); used < 0.95 {
			t.Errorf("verdicts came at %.2f of the capacity", used)
		}
	})
}

func TestBatchOfSeveralPassesIsNotTimedAsOne(t *testing.T) {
	s := schedule{threads: 1, width: 8, pass: 10 * ms, batches: 1, batched: 25}
	start := time.Now()
	s.endBatch(25, start, start.Add(12*ms), true)
	if s.pass != 3*ms {
		t.Errorf("four passes in 12 ms gave an estimate of %v", s.pass)
	}
}

func TestStallCountsOnceForAllThreads(t *testing.T) {
	s := schedule{threads: 8, width: 1, pass: 10 * ms, alone: 8}
	start := time.Now()
	for range 8 {
		s.endAlone(start, start.Add(second), true)
	}
	if s.pass != 20*ms {
		t.Errorf("the estimate went from 10 ms to %v", s.pass)
	}
}

// While the estimate is too high for the deadlines, no batch runs that could correct it.
func TestLoneHashesLowerAHighEstimate(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *machine) {
		m.schedule.pass = time.Minute
		for range 400 {
			m.arrive(second, false)
			m.drain()
		}
		allowed := 6 * m.shape.pass
		burst := m.burst(allowed/3, allowed)
		m.drain()
		losesNothing(t, "a burst", burst)
	})
}
