package gpu

import (
	"testing"
	"time"

	"github.com/powhash/powhash/internal/driver"
)

type slowEvent struct {
	driver.Event
	ends  time.Time
	polls int
}

func (e *slowEvent) Done() (bool, error) { e.polls++; return time.Now().After(e.ends), nil }
func (e *slowEvent) Close() error        { return nil }

func TestWaitingSleeps(t *testing.T) {
	s := &Stream{device: new(Device), ctx: t.Context()}
	s.device.Setup.LaunchTime = 20 * time.Millisecond
	s.device.calls.Store(2)
	for _, most := range []int{40, 5} { // the second call knows how long the first took
		e := &slowEvent{ends: time.Now().Add(40 * time.Millisecond)}
		s.track(e, nil)
		if err := s.endCall(1000, true); err != nil || e.polls > most || time.Now().Before(e.ends) {
			t.Errorf("%d polls, %v; want at most %d", e.polls, err, most)
		}
	}
}
