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

// endCall is Wait for the end of a call. One that is queued behind another should
// take as long as the last, and one that is not, half as long.
func (s *Stream) endCall(behind bool) error {
	start, share := time.Now(), time.Duration(2)
	if behind {
		share = 1
	}
	if s.overlapped() && len(s.pending) > 0 {
		select {
		case <-time.After(min(s.waited, 2*s.device.Setup.LaunchTime) / share * 5 / 6):
		case <-s.ctx.Done():
		}
	}
	s.drain(start)
	s.waited = time.Since(start) * share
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
