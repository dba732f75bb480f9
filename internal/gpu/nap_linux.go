package gpu

import (
	"time"

	"golang.org/x/sys/unix"
)

// nap calls nanosleep, since on Linux an idle Go process rounds its timers up to a
// millisecond. A signal may end it early, which costs only one more poll.
func nap(d time.Duration) {
	span := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&span, nil)
}
