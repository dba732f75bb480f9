package main

import (
	"log"
	"sync"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
)

// buildLogEvery is the least time between two lines of progress. The end of a build is always logged.
const buildLogEvery = 2 * time.Second

// A buildLog shows the progress of one Hasher's builds.
type buildLog struct {
	log    *log.Logger
	device powhash.Device

	mu    sync.Mutex
	last  time.Time
	shown powhash.Progress
}

func (b *buildLog) report(p powhash.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Each call that waits for a build reports it, so the same progress may come twice.
	if p == b.shown || p.Done < p.Total && time.Since(b.last) < buildLogEvery {
		return
	}
	b.last, b.shown = time.Now(), p
	b.log.Printf("%s: %s", deviceName(b.device), cli.DescribeBuild(p))
}

// showBackgroundErrs logs each new failure that no search returns, such as that of a write
// to -cache or of a build ahead. It is not safe for concurrent use.
func (m *miner) showBackgroundErrs() {
	for _, w := range m.workers {
		info := w.hasher.Info()
		if err := info.BackgroundErr; err != nil && err.Error() != w.shownBackgroundErr {
			w.shownBackgroundErr = err.Error()
			m.log.Printf("%s: work in the background failed: %v", deviceName(info.Device), err)
		}
	}
}
