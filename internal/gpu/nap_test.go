//go:build go1.25

package gpu

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/powhash/powhash/internal/driver"
)

// A timer may be a millisecond late, and a nap holds a thread. So a short wait
// must be all naps, and a long one must take a timer and end with a nap.
func TestWaitsEndWithANap(t *testing.T) {
	for _, launch := range []time.Duration{150 * time.Microsecond, 1500 * time.Microsecond, launchTime} {
		synctest.Test(t, func(t *testing.T) {
			var napped time.Duration
			line := &timeline{queue: &card{clockSlowBy: 1, random: rand.New(rand.NewPCG(1, 2))}, launchTime: launchTime}
			line.nap = func(d time.Duration) {
				napped += d
				time.Sleep(d)
			}
			s, rate := &Stream{ctx: t.Context(), timeline: line}, new(RateEstimate)
			module := &Module{kernels: map[string]driver.Kernel{"": nil}}
			var waited time.Duration
			for range 2 { // the first launch is timed, for a forecast of the second
				napped = 0
				start := time.Now()
				s.Launch(module, "", Grid{Groups: int(launch.Microseconds())})
				s.flush(workload{rate, 1, 1})
				if err := s.Wait(); err != nil {
					t.Fatal(err)
				}
				waited = time.Since(start)
			}

			// The simulated card adds 50 µs to a launch, and varies it by 3%.
			if late := waited - launch; late > launch/25+120*time.Microsecond {
				t.Errorf("a launch of %v was seen to end %v late", launch, late)
			}
			if napped < min(waited, time.Millisecond) || napped > 4*time.Millisecond {
				t.Errorf("%v of a wait of %v was naps", napped, waited)
			}
		})
	}
}
