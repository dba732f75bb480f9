package shed

import (
	"runtime"
	"sync"
)

// Lock locks a mutex that every caller needs, and that is held only for a moment.
//
// If the holder of a mutex is preempted during a flood of calls, thousands wait for it, and Go
// then hands it on strictly in order. That is slower than the flood, so the convoy never ends, and
// every call is late by the time that it gets through. Callers that yield instead form no convoy.
func Lock(mu *sync.Mutex) {
	for tries := 1; !mu.TryLock(); tries++ {
		if tries%256 == 0 {
			runtime.Gosched()
		}
	}
}
