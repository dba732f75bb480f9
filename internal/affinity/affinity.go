// Package affinity runs goroutines on threads that are pinned to one CPU.
package affinity

import (
	"fmt"
	"runtime"

	"github.com/powhash/powhash"
)

// Go runs body on a new goroutine, whose thread is pinned to a logical CPU until body
// ends. If that cannot be done, Go returns an ErrUnavailable, and body is not run.
func Go(cpu int, body func()) error {
	pinned := make(chan error)
	go run(cpu, body, pinned)
	if err := <-pinned; err != nil {
		return fmt.Errorf("%w: cannot pin a thread to CPU %d: %w", powhash.ErrUnavailable, cpu, err)
	}
	return nil
}

func run(cpu int, body func(), pinned chan<- error) {
	runtime.LockOSThread()
	if isMainThread() {
		// The main thread's affinity is read as the process's, so it is never pinned. This
		// goroutine keeps it locked, so that the new goroutine gets another thread.
		defer runtime.UnlockOSThread()
		other := make(chan error)
		go run(cpu, body, other)
		pinned <- <-other
		return
	}
	defer func() {
		// A thread that cannot be unpinned stays locked. The runtime then ends it, so
		// that no other goroutine runs pinned.
		if unpin() {
			runtime.UnlockOSThread()
		}
	}()
	err := pin(cpu)
	pinned <- err
	if err == nil {
		body()
	}
}
