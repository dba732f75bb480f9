package gpu

import (
	"time"

	"github.com/powhash/powhash/internal/driver"
)

// Streams poll, because some drivers spin in their blocking calls. Waking is most
// of what a search costs the CPU, so they do it seldom while the device has more
// work queued, when being a little late costs nothing.

const firstPoll = 50 * time.Microsecond

// Wait waits for all work so far, even after a cancellation, and returns Err.
func (s *Stream) Wait() error {
	s.drain(time.Now())
	return s.Err()
}

// endCall is Wait for the end of a call of n hashes. It sleeps through most of
// what recent calls took, or half that if it is not queued behind another.
func (s *Stream) endCall(n uint64, behind bool) error {
	start, share := time.Now(), 0.5
	if behind {
		share = 1
	}
	if n < s.lastHashes*3/4 {
		s.usualWait = time.Duration(float64(s.usualWait) * float64(n) / float64(s.lastHashes))
	}
	if len(s.pending) > 0 {
		select {
		case <-time.After(time.Duration(0.88 * share * float64(s.usualWait))):
		case <-s.ctx.Done():
		}
	}
	s.drain(start)

	waited := min(time.Duration(float64(time.Since(start))/share), 2*s.device.Setup.LaunchTime)
	if n <= s.lastHashes*3/2 {
		waited = (waited + 2*s.usualWait) / 3
	}
	if s.Err() == nil {
		s.usualWait, s.lastHashes = waited, n
	}
	return s.Err()
}

func (s *Stream) overlapped() bool { return s.device.calls.Load() > 1 }

func (s *Stream) drain(since time.Time) {
	if n := len(s.pending); n > 0 {
		s.await(s.pending[n-1].event, since, false)
	}
	for len(s.pending) > 0 {
		s.retire()
	}
}

// retire waits for the oldest work.
func (s *Stream) retire() {
	p := s.pending[0]
	s.pending = append(s.pending[:0], s.pending[1:]...)
	if s.await(p.event, time.Now(), len(s.pending) > 0) && p.slice != nil {
		took, err := p.event.Elapsed()
		s.Fail(err)
		p.slice.ran(took)
	}
	s.Fail(p.event.Close())
}

func (s *Stream) await(e driver.Event, since time.Time, moreQueued bool) (succeeded bool) {
	for {
		done, err := e.Done()
		if done || err != nil {
			s.Fail(err)
			return err == nil
		}
		nap := s.device.Setup.LaunchTime / 2
		if !moreQueued {
			// The work may be short, and once it ends the device may be idle.
			nap = min(nap, time.Since(since)/3)
			if !s.overlapped() || s.ctx.Err() != nil {
				nap /= 4
			}
		}
		time.Sleep(max(nap, firstPoll))
	}
}
