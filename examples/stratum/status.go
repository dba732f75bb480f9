package main

import (
	"fmt"
	"log"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
)

// maxReasons is how many reasons for refusals are counted apart.
const maxReasons = 16

// figures matches the numbers that are left out of a reason. Otherwise each "low difficulty
// share of 0.3" would be counted as a reason of its own.
var figures = regexp.MustCompile(`\b\d[\w.+-]*`)

// status tells the operator how the mining goes. It is the pools' Tally.
type status struct {
	log   *log.Logger
	miner *miner

	accepted, rejected, stale atomic.Uint64

	mu      sync.Mutex
	reasons map[string]int
	rate    float64        // hashes a second, when last mining; zero until known
	target  powhash.Target // the target that is being searched for
	untimed func()         // shows again a difficulty that came before the rate was known
}

// A sample is how much each Hasher had hashed at some time, and the state of its card.
type sample struct {
	at     time.Time
	hashes []uint64
	cards  []cardState
}

func (s *status) sample() sample {
	now := sample{at: time.Now()}
	for _, w := range s.miner.workers {
		now.hashes = append(now.hashes, w.hasher.Info().Hashes)
		now.cards = append(now.cards, w.monitor.snapshot())
	}
	return now
}

func (now sample) ratesSince(then sample) (each []cli.Rate, total cli.Rate) {
	for i := range now.hashes {
		each = append(each, cli.Rate(float64(now.hashes[i]-then.hashes[i])/max(now.at.Sub(then.at), 1).Seconds()))
		total += each[i]
	}
	return each, total
}

// start logs the recent rates now and then, and the whole run's when it is stopped.
func (s *status) start(every time.Duration) (stop func()) {
	var running cli.Group
	first, stopped := s.sample(), make(chan struct{})
	repeat := func(period time.Duration, f func(then, now sample)) {
		for then := first; ; {
			select {
			case <-time.After(period):
				now := s.sample()
				f(then, now)
				then = now
			case <-stopped:
				return
			}
		}
	}
	running.Go(func() { repeat(every, s.showRates) })
	often := min(every, 2*time.Second)
	running.Go(func() { repeat(often, s.measure) })
	running.Go(func() { repeat(often, func(_, _ sample) { s.miner.showBackgroundErrs() }) })
	return func() {
		close(stopped)
		running.Wait()
		s.showReasons()
		s.showRates(first, s.sample())
	}
}

// measure keeps the rate, leaving out the period in which hashing began.
func (s *status) measure(then, now sample) {
	_, rate := now.ratesSince(then)
	if rate == 0 || slices.Max(then.hashes) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rate = float64(rate)
	if s.untimed != nil {
		s.untimed()
		s.untimed = nil
	}
}

func (s *status) showRates(then, now sample) {
	each, total := now.ratesSince(then)
	line := fmt.Sprintf("%v, %d accepted, %d rejected, %d stale", total, s.accepted.Load(), s.rejected.Load(), s.stale.Load())
	s.mu.Lock()
	defer s.mu.Unlock()
	if total > 0 {
		line += "; a share every " + roughTime(hashesFor(s.target)/float64(total))
	}
	for i, w := range s.miner.workers {
		info := w.hasher.Info()
		line += fmt.Sprintf("; %s %v", deviceName(info.Device), each[i])
		if info.Faults > 0 {
			line += fmt.Sprintf(" with %d faults", info.Faults)
		}
		line += describeCard(then.cards[i], now.cards[i], each[i])
	}
	s.log.Print(line)
}

// describeCard gives what the card reports: its temperature now, and its mean power over
// the period of the rate.
func describeCard(then, now cardState, rate cli.Rate) (text string) {
	if !math.IsNaN(now.Celsius) {
		text += fmt.Sprintf(", %.0f C", now.Celsius)
	}
	watts := now.Watts
	if readings := now.wattsCount - then.wattsCount; readings > 0 {
		watts = (now.wattsSum - then.wattsSum) / readings
	}
	if watts > 0 {
		perJoule := strings.TrimSuffix((rate/cli.Rate(watts)).String(), "/s") + "/J"
		text += fmt.Sprintf(", %.0f W, %s", watts, perJoule)
	}
	if now.paused {
		text += ", paused"
	}
	return text
}

func (s *status) setTarget(target powhash.Target) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.target = target
}

func (s *status) Difficulty(difficulty float64, target powhash.Target) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hashes := hashesFor(target)
	show := func() {
		line := fmt.Sprintf("difficulty %.6g: %.4g hashes a share", difficulty, hashes)
		if s.rate > 0 {
			line += fmt.Sprintf(", or one every %s", roughTime(hashes/s.rate))
		}
		if s.rate > 0 && hashes/s.rate > time.Hour.Seconds() {
			line += "; try -suggest-difficulty, or another of the pool's ports"
		}
		s.log.Print(line)
	}
	show()
	if s.rate == 0 {
		s.untimed = show
	}
}

func (s *status) Accepted() { s.accepted.Add(1) }

func (s *status) Lost(shares int) { s.stale.Add(uint64(shares)) }

func (s *status) Refused(stale bool, reason string) {
	count, verdict := &s.rejected, "rejected"
	if stale {
		count, verdict = &s.stale, "stale"
	}
	s.log.Printf("a share was %s: %s", verdict, reason)
	count.Add(1)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reasons == nil {
		s.reasons = map[string]int{}
	}
	kind := figures.ReplaceAllString(reason, "#")
	if s.reasons[kind] == 0 && len(s.reasons) >= maxReasons {
		kind = "other reasons"
	}
	s.reasons[kind]++
}

func (s *status) showReasons() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(s.reasons)) {
		counts = append(counts, fmt.Sprintf("%d for %s", s.reasons[reason], reason))
	}
	if counts != nil {
		s.log.Print("refusals: ", strings.Join(counts, ", "))
	}
}

// hashesFor returns how many hashes it takes to meet a target, on average.
func hashesFor(target powhash.Target) float64 {
	return math.Ldexp(powhash.Target{0: 0x80}.Difficulty(powhash.DigestFromBE(target)), 1)
}

// roughTime takes seconds, since a Duration ends at 292 years.
func roughTime(seconds float64) string {
	const day = 24 * 3600
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"years", 365 * day}, {"days", day}, {"hours", 3600}, {"minutes", 60}} {
		if seconds >= 2*unit.seconds {
			return fmt.Sprintf("%.3g %s", seconds/unit.seconds, unit.name)
		}
	}
	return fmt.Sprintf("%.3g s", seconds)
}

func deviceName(d powhash.Device) string {
	if d == (powhash.Device{}) {
		return "cpu"
	}
	return cli.DeviceName(d)
}
