package conformance

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/powhash/powhash"
)

// Latency measures what a search costs its neighbours, on the fastest CPU backend
// and on a device of each driver: how soon it stops, how long it holds up a
// garbage collection, and on a device its use of a core, and its rate when the job
// changes every second or every 100 ms, or every core searches too.
// Run it with -benchtime 1x.
func Latency(b *testing.B, c Case) {
	for _, s := range slices.Concat(cpuSubjects(c.Algorithm, c.Config)[:1], deviceSubjects(c.Algorithm, c.Config)) {
		b.Run(s.name, func(b *testing.B) {
			s.skipIfMissing(b)
			m := c.newMiner(b, s.config)
			b.ResetTimer()
			for range b.N {
				if s.onDevice() {
					steady := m.reportRates()
					c.newMiner(b, c.Config).searchWhile(func() {
						m.searchWhile(func() { b.ReportMetric(100*m.rate(func() { time.Sleep(2 * time.Second) })/steady, "%beside-cpu") })
					})
				}
				m.reportDelays()
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// Rates measures a search on each device alone, which is quick. With POWHASH_CARDS=plain
// it compares the plain path with the usual one. Run it with -benchtime 1x.
func Rates(b *testing.B, c Case) {
	for _, s := range deviceSubjects(c.Algorithm, c.Config) {
		b.Run(s.name, func(b *testing.B) {
			s.skipIfMissing(b)
			m := c.newMiner(b, s.config)
			m.searchWhile(func() { b.ReportMetric(m.rate(func() { time.Sleep(time.Second) }), "H/s") })
			b.ReportMetric(0, "ns/op")
		})
	}
}

type miner struct {
	*testing.B
	hasher powhash.Hasher
	work   powhash.Work
}

func (c Case) newMiner(b *testing.B, config powhash.Config) miner {
	work := c.randomWork(0)
	return miner{b, OpenReady(b, c.Algorithm, config, work.Height), work}
}

// searchWhile searches until during returns, and times the stop.
func (m miner) searchWhile(during func()) (hashes uint64, stopping time.Duration) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	cancelled := make(chan time.Time, 1)
	go func() {
		defer cancel() // even if during fails the benchmark
		defer func() { cancelled <- time.Now() }()
		during()
	}()
	for {
		done, err := m.hasher.Search(ctx, powhash.Job{Work: m.work, Target: Hardest, Count: powhash.AllNonces}, keepGoing)
		hashes += done
		if errors.Is(err, context.Canceled) {
			return hashes, time.Since(<-cancelled)
		}
		if !errors.Is(err, powhash.ErrExhausted) {
			m.Fatal(err)
		}
	}
}

func (m miner) reportDelays() {
	var stops, collections []time.Duration
	var gc debug.GCStats
	for i := range 21 {
		_, stop := m.searchWhile(func() {
			time.Sleep(time.Duration(30+i) * time.Millisecond)
			start := time.Now()
			runtime.GC()
			collections = append(collections, time.Since(start))
			time.Sleep(3 * time.Millisecond)
		})
		stops = append(stops, stop)
	}
	// A pause includes the wait for every thread to leave its assembly.
	debug.ReadGCStats(&gc)
	for name, delays := range map[string][]time.Duration{"stop": stops, "gc": collections, "pause": gc.Pause[:len(collections)]} {
		slices.Sort(delays)
		m.ReportMetric(delays[len(delays)/2].Seconds()*1000, name+"-median-ms")
		m.ReportMetric(delays[len(delays)-1].Seconds()*1000, name+"-worst-ms")
	}
}

func (m miner) reportRates() (steady float64) {
	const span = 5 * time.Second
	_, stop := m.searchWhile(func() {
		steady = m.rate(func() {
			used := processTime()
			time.Sleep(span)
			used = processTime() - used
			if used > 0 {
				m.ReportMetric(100*used.Seconds()/span.Seconds(), "%core")
			}
		})
	})
	m.ReportMetric(steady, "H/s")
	m.ReportMetric(stop.Seconds()*1000, "stop-steady-ms")

	m.ReportMetric(100*m.deliveredRate(time.Second, 1)/steady, "%kept")
	m.ReportMetric(100*m.deliveredRate(100*time.Millisecond, 4)/steady, "%kept-100ms")
	return steady
}

// deliveredRate counts only what each search delivered, in rounds of five jobs that last so long on average.
func (m miner) deliveredRate(life time.Duration, rounds int) float64 {
	var total uint64
	start := time.Now()
	for _, tenths := range slices.Repeat([]time.Duration{9, 11, 8, 12, 10}, rounds) {
		hashes, _ := m.searchWhile(func() { time.Sleep(tenths * life / 10) })
		total += hashes
	}
	return float64(total) / time.Since(start).Seconds()
}

// rate is that of a search under way, once it has settled, while during runs. It
// returns just after a launch was queued, when a stop takes longest.
func (m miner) rate(during func()) float64 {
	time.Sleep(500 * time.Millisecond)
	hashes, start := m.nextCount()
	during()
	later, end := m.nextCount()
	return float64(later-hashes) / end.Sub(start).Seconds()
}

// nextCount waits for the count of hashes to change, which it does by whole launches.
func (m miner) nextCount() (uint64, time.Time) {
	for before := m.hasher.Info().Hashes; ; time.Sleep(time.Millisecond) {
		if hashes := m.hasher.Info().Hashes; hashes != before {
			return hashes, time.Now()
		}
	}
}
