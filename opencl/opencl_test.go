package opencl

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/powhash/powhash/internal/waitgroup"
)

// PoCL lists no device to a second caller while it is finding them for the first.
func TestDevicesAreListedToCallersAtOnce(t *testing.T) {
	firstContext(t)
	var finding atomic.Bool
	list := cl.Devices
	cl.Devices = func(platform uintptr, kind uint64, room uint32, found *uintptr, n *uint32) status {
		const deviceNotFound = -1
		if finding.Swap(true) {
			return deviceNotFound
		}
		defer finding.Store(false)
		time.Sleep(10 * time.Millisecond)
		return list(platform, kind, room, found, n)
	}
	var callers waitgroup.Group
	for range 4 {
		callers.Go(func() {
			if _, err := Devices(); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
}
