package powhash

import (
	"context"
	"sync"

	"github.com/powhash/powhash/internal/link"
)

// A device decides which shares go to a Hasher's device. That takes up to seconds to change
// height, so it is kept at the newest height seen, and is moved by a batch that no share
// waits for. The CPU judges all other heights, and all shares meanwhile.
type device struct {
	hasher     Hasher
	usesHeight bool

	mu      sync.Mutex
	heights link.Span // those that the device may move to
	height  uint64    // that it is at, or is moving to
	placed  bool      // false until height is set, and once it is not among the heights
	users   int       // calls that have entered, and the move if that has started
	move    *Work     // the input of a move that has not ended
}

// enter reports whether work may go to the device now. If so, the caller must leave.
func (d *device) enter(w Work) bool {
	if !d.usesHeight {
		return true
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.move != nil:
	case d.placed && w.Height == d.height:
		d.users++
		return true
	case d.heights.Contains(w.Height) && (!d.placed || w.Height > d.height):
		move := Work{}.set(w)
		d.height, d.placed, d.move = w.Height, true, &move
		d.moveIfIdle()
	}
	return false
}

func (d *device) leave() {
	if !d.usesHeight {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.users--
	d.moveIfIdle()
}

// moveIfIdle waits for the last user of the old height, whose batch would pull the device back.
func (d *device) moveIfIdle() {
	if d.move == nil || d.users > 0 {
		return
	}
	d.users++
	go func(w Work) {
		defer func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.users, d.move = 0, nil
		}()
		// If the device has failed, the batches that follow get its error.
		_ = d.hasher.HashBatch(context.Background(), []Work{w}, make([]Result, 1))
	}(*d.move)
}

// confine records the heights of a Prepare that is about to begin. That Prepare may move the
// device, so its height is forgotten if it is outside them.
func (d *device) confine(heights link.Span) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.heights = heights
	d.placed = d.placed && heights.Contains(d.height)
}
