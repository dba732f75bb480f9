package powhash

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// A window is the heights that a Verifier serves, and the calls that it admitted.
// The nil window is empty.
type window struct {
	lo, hi uint64
	users  sync.WaitGroup
	newest atomic.Uint64 // of the heights seen
}

// SetHeights prepares the heights from lo to hi inclusive, and from then on
// refuses all others with [ErrHeight]. Until it is first called, that is every
// height. It has no effect on an algorithm that uses none.
//
// Shares of the last window are verified all the while, if the epochs of both fit
// [Config.MaxMemory]. If not, this call or those shares may get [ErrMemory]. After
// a failure, Verify may serve either window.
func (v *Verifier) SetHeights(ctx context.Context, lo, hi uint64) error {
	if v.hasher == nil {
		return errNoHasher
	}
	if !v.usesHeight {
		return v.hasher.Prepare(ctx, lo, hi)
	}
	select {
	case v.moving <- struct{}{}:
		defer func() { <-v.moving }()
	case <-ctx.Done():
		return ctx.Err()
	}

	move := func() {
		v.mu.Lock()
		last := v.window
		v.window = &window{lo: lo, hi: hi}
		if last != nil && last.newest.Load() <= hi {
			v.window.newest.Store(last.newest.Load())
		}
		v.mu.Unlock()
		last.outlast(ctx)
	}
	// This module's Hashers can hold the last range until its shares are done.
	// With another, a late share may have its epoch built again.
	if h, ok := v.hasher.(interface {
		PrepareThen(ctx context.Context, lo, hi uint64, built func()) error
	}); ok {
		return h.PrepareThen(ctx, lo, hi, move)
	}
	err := v.hasher.Prepare(ctx, lo, hi)
	if err == nil {
		move()
	}
	return err
}

// enterWindow returns the current window, which the caller must leave.
func (v *Verifier) enterWindow() *window {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.window.enter()
	return v.window
}

func (w *window) enter() {
	if w != nil {
		w.users.Add(1)
	}
}

func (w *window) leave() {
	if w != nil {
		w.users.Done()
	}
}

// outlast waits for the users of a window that admits no more.
func (w *window) outlast(ctx context.Context) {
	if w == nil {
		return
	}
	empty := make(chan struct{})
	go func() { w.users.Wait(); close(empty) }()
	select {
	case <-empty:
	case <-ctx.Done():
	}
}

func (w *window) check(height uint64) error {
	switch {
	case w == nil:
		return fmt.Errorf("%w: no height is served until SetHeights is called", ErrHeight)
	case height < w.lo || height > w.hi:
		return fmt.Errorf("%w: %d is outside the window from %d to %d", ErrHeight, height, w.lo, w.hi)
	}
	return nil
}

// suitsDevice reports whether the height is the newest seen. A device takes up to
// seconds to change height, so late shares must not pull it back.
func (w *window) suitsDevice(height uint64) bool {
	if w == nil {
		return true
	}
	for {
		if newest := w.newest.Load(); height <= newest || w.newest.CompareAndSwap(newest, height) {
			return height >= newest
		}
	}
}
