//go:build go1.25

package gpu

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
)

const launchTime = 30 * time.Millisecond

// A card is a queue in simulated time. A launch takes a microsecond for each of
// its groups, give or take 3%, and each flush adds a gap that its clock omits.
type card struct {
	driver.Queue
	clockSlowBy time.Duration

	mu         sync.Mutex
	random     *rand.Rand
	start, end time.Time // of the work since the last flush
	busy       time.Duration
	mostLeft   time.Duration // of the work on the queue
	polled     time.Time
	wakes      int
}

func (c *card) Launch(_ driver.Kernel, g driver.Grid, _ ...any) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.end = later(c.end, time.Now())
	if c.start.IsZero() {
		c.end = c.end.Add(50 * time.Microsecond)
		c.start = c.end
	}
	took := time.Duration(g.Groups * (970 + c.random.IntN(60)))
	c.end, c.busy = c.end.Add(took), c.busy+took
	c.mostLeft = max(c.mostLeft, time.Until(c.end))
	return nil
}

func (c *card) Flush() (driver.Event, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := &cardEvent{c, c.start, c.end}
	c.start = time.Time{}
	return e, nil
}

type cardEvent struct {
	card       *card
	start, end time.Time
}

func (e *cardEvent) Done() (bool, error) {
	e.card.mu.Lock()
	defer e.card.mu.Unlock()
	if now := time.Now(); now != e.card.polled {
		e.card.polled = now
		e.card.wakes++
	}
	return !time.Now().Before(e.end), nil
}

func (e *cardEvent) Elapsed() (time.Duration, error) {
	return e.end.Sub(e.start) / e.card.clockSlowBy, nil
}
func (e *cardEvent) Close() error { return nil }

// noKernels is a Program for calls that make their own launches.
type noKernels struct{ Program }

func (noKernels) Stage(uint64) uint64 { return 0 }

// search keeps both streams at work on the card until ctx ends.
func (c *card) search(ctx context.Context, work func(s *Stream, launch func(micros uint64))) {
	r := &runner{program: noKernels{}, gate: make(chan struct{}, 1), idle: make(chan *Stream, engine.Streams), ready: true}
	shared := &timeline{queue: c, launchTime: launchTime, nap: time.Sleep}
	module := &Module{kernels: map[string]driver.Kernel{"": nil}}
	var goroutines sync.WaitGroup
	for range engine.Streams {
		r.idle <- &Stream{timeline: shared}
		goroutines.Go(func() {
			for ctx.Err() == nil {
				_, _ = r.run(ctx, call{workload: workload{&r.scans, 1, 1}, hasNext: true}, func(s *Stream) func() {
					work(s, func(micros uint64) { s.Launch(module, "", Grid{Groups: int(micros)}) })
					return func() {}
				})
			}
		})
	}
	goroutines.Wait()
}

func TestSearchKeepsTheCardBusyWithFewWakes(t *testing.T) {
	loops := func(rounds int, steps uint64) func(*Stream, func(uint64)) {
		m := new(RateEstimate)
		return func(s *Stream, launch func(uint64)) {
			for range rounds {
				launch(100)
				s.Loop(m, steps, 1, func(from, to uint64) { launch(to - from) })
				launch(100)
			}
		}
	}
	for _, c := range []struct {
		name           string
		work           func(*Stream, func(uint64))
		wakesPerSecond int
	}{
		{"full launches", func(_ *Stream, launch func(uint64)) { launch(30_000) }, 48},
		{"short launches", func(_ *Stream, launch func(uint64)) { launch(8000) }, 170},
		{"short loops", loops(6, 5000), 45},
		{"loops of a few launches", loops(1, 100_000), 55},
		{"long loops", loops(1, 5_000_000), 45},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const span = time.Minute
				card := &card{clockSlowBy: 1, random: rand.New(rand.NewPCG(1, 2))}
				time.AfterFunc(time.Second, func() { // once every speed is known
					card.mu.Lock()
					defer card.mu.Unlock()
					card.busy, card.wakes, card.mostLeft = time.Until(card.end), 0, 0
				})
				ctx, cancel := context.WithTimeout(t.Context(), time.Second+span)
				defer cancel()
				start := time.Now().Add(time.Second)
				card.search(ctx, c.work)
				elapsed := time.Since(start)

				if share := card.busy.Seconds() / elapsed.Seconds(); share < 0.985 {
					t.Errorf("the card was busy for %.3f of the time", share)
				}
				if wakes := card.wakes / 60; wakes > c.wakesPerSecond {
					t.Errorf("%d wakes a second", wakes)
				}
				if most := 50 * time.Millisecond; card.mostLeft > most || elapsed-span > most {
					t.Errorf("up to %v of work was queued, and stopping took %v", card.mostLeft, elapsed-span)
				}
			})
		})
	}
}

func TestSlowClockDoesNotMakeLaunchesEndless(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		card, m := &card{clockSlowBy: 1000, random: rand.New(rand.NewPCG(1, 2))}, new(RateEstimate)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		card.search(ctx, func(s *Stream, launch func(uint64)) {
			s.Loop(m, 1<<40, 1, func(from, to uint64) { launch(to - from) })
		})
		if card.mostLeft > time.Second {
			t.Errorf("up to %v of work was queued", card.mostLeft)
		}
	})
}

// On a GPU, a step takes as long for one thread as for as many as the card holds.
func TestFewerThreadsDoNotFloodTheQueue(t *testing.T) {
	for _, fewer := range []int{1, 13, 66, 120} {
		var mostLeft time.Duration
		synctest.Test(t, func(t *testing.T) {
			card, m := &card{clockSlowBy: 1, random: rand.New(rand.NewPCG(1, 2))}, new(RateEstimate)
			s := &Stream{ctx: t.Context(), timeline: &timeline{queue: card, launchTime: launchTime, nap: time.Sleep}}
			module := &Module{kernels: map[string]driver.Kernel{"": nil}}
			for _, threads := range []int{132, fewer} {
				s.Loop(m, 3_000_000, threads, func(from, to uint64) { s.Launch(module, "", Grid{Groups: int(to - from)}) })
				_ = s.Wait()
			}
			mostLeft = card.mostLeft
		})
		if mostLeft > 50*time.Millisecond {
			t.Errorf("with %d threads after 132, up to %v of work was queued", fewer, mostLeft)
		}
	}
}
