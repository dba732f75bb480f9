package powhash

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/powhash/powhash/internal/link"
	"github.com/powhash/powhash/internal/shed"
)

// SetHeights prepares the heights from lo to hi inclusive, and from then on
// refuses all others with [ErrHeight]. Until it or [Verifier.Follow] is first called,
// that is every height. It has no effect on an algorithm that uses none.
//
// It begins to build once the shares already admitted have been judged. The last window's
// shares are verified all the while if both windows fit [Config.MaxMemory]. Otherwise the
// window moves first, so after a failure Verify may serve either window.
//
// Of calls to SetHeights and Follow, the last to begin wins. A call that is overtaken
// returns nil.
func (v *Verifier) SetHeights(ctx context.Context, lo, hi uint64) error {
	w, err := v.move(ctx, link.Span{Lo: lo, Hi: hi}, false)
	if w == nil {
		return err
	}
	if err = link.Wait(ctx, w.prepared); err == nil {
		err = w.err
	}
	v.windows.mu.Lock()
	defer v.windows.mu.Unlock()
	if v.windows.current().call > w.call {
		return nil
	}
	return err
}

// Follow is [Verifier.SetHeights] for a caller that cannot wait. It moves the window at once,
// and calls [Hasher.Prepare] in the background. A share waits only for its own epoch's light
// cache. If that build fails, a share gets the error, and the next tries again. Shares
// already admitted are still judged.
//
// A range that does not fit the memory, alone or beside a running Search, is an error, and
// the last window stays. For such a range Follow calls Prepare itself, and returns its error.
func (v *Verifier) Follow(lo, hi uint64) error {
	_, err := v.move(context.Background(), link.Span{Lo: lo, Hi: hi}, true)
	return err
}

// A window is one call of Follow or SetHeights.
type window struct {
	call     uint64 // later calls have higher numbers
	wanted   link.Span
	isRetry  bool            // it repeats a call whose Prepare failed
	ctx      context.Context // for its Prepare
	cancel   context.CancelFunc
	prepared chan struct{} // closed when its Prepare has ended, or is skipped
	err      error         // set before prepared is closed

	// The rest is guarded by the lock of the windows.
	heights  link.Span // admitted now; while SetHeights builds, these are the last window's
	shares   int       // calls that it has admitted and that have not returned
	started  bool      // its Prepare has been called
	blocking bool      // its Prepare holds memory that a later window needs
	probes   map[uint64]*probe
}

func newWindow(call uint64, wanted link.Span) *window {
	return &window{call: call, wanted: wanted, heights: noHeights, prepared: make(chan struct{})}
}

// windows is the current window, and those before it that still have shares or a Prepare
// under way. They are prepared one at a time, each after the earlier ones have ended. So no
// Prepare evicts an epoch that an admitted share needs.
type windows struct {
	calls atomic.Uint64

	mu     sync.Mutex // only the device's lock is taken under it
	living []*window  // oldest first
	ready  link.Span  // the last that was prepared
}

var noHeights = link.Span{Lo: 1, Hi: 0}

func (l *windows) current() *window {
	if len(l.living) == 0 {
		return nil
	}
	return l.living[len(l.living)-1]
}

func (l *windows) add(ctx context.Context, w *window) {
	w.ctx, w.cancel = context.WithCancel(ctx)
	l.living = append(l.living, w)
}

// move makes a new window the current one. It returns nil if there is none to wait for.
func (v *Verifier) move(ctx context.Context, wanted link.Span, atOnce bool) (*window, error) {
	switch {
	case v.hasher == nil:
		return nil, errNoHasher
	case !v.usesHeight:
		return nil, v.hasher.Prepare(ctx, wanted.Lo, wanted.Hi) // the Hasher may be closed
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case wanted.IsEmpty():
		return nil, fmt.Errorf("%w: the range from %d to %d is empty", ErrHeight, wanted.Lo, wanted.Hi)
	}
	l := v.windows
	w := newWindow(l.calls.Add(1), wanted)
	info := v.hasher.Info()
	if !link.Fits(&info, wanted) {
		// Prepare is called for its error, though a wrapper may still make it succeed.
		if err := v.hasher.Prepare(ctx, wanted.Lo, wanted.Hi); err != nil {
			return nil, err
		}
	}
	l.mu.Lock()
	last := l.current()
	if last != nil {
		w.heights = last.heights
	}
	l.mu.Unlock() // a device may be slow to say what fits
	crowded := last != nil && !link.Fits(&info, wanted, last.wanted, w.heights)
	if atOnce || crowded {
		// Shares of the new heights now depend on this Prepare, whatever becomes of the caller.
		w.heights, ctx = wanted, context.WithoutCancel(ctx)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if last = l.current(); last != nil && last.call > w.call {
		return nil, nil
	}
	for _, earlier := range l.living {
		earlier.blocking = earlier.blocking || crowded
	}
	l.add(ctx, w)
	v.advance()
	return w, nil
}

// advance forgets the windows that have ended, and starts or stops the Prepare of the oldest.
// The lock is held.
func (v *Verifier) advance() {
	l := v.windows
	current := l.current()
	l.living = slices.DeleteFunc(l.living, func(w *window) bool {
		switch {
		case w == current || w.shares > 0:
			return false
		case !w.started:
			w.cancel()
			close(w.prepared)
		case w.blocking:
			w.cancel() // it may be filling a dataset that nobody needs
		}
		return link.IsClosed(w.prepared)
	})
	if oldest := l.living[0]; !oldest.started {
		oldest.started = true
		v.device.confine(oldest.wanted)
		go v.prepare(oldest)
	}
}

func (v *Verifier) prepare(w *window) {
	w.err = link.ErrExited // unless Prepare returns
	defer func() {
		w.cancel()
		l := v.windows
		l.mu.Lock()
		defer l.mu.Unlock()
		if w.err == nil {
			w.heights, w.probes, l.ready = w.wanted, nil, w.wanted
		} else if w == l.current() && !w.isRetry && !w.heights.IsEmpty() {
			// The heights that are being served may never have been prepared, so they get one more try.
			retry := newWindow(w.call, w.heights)
			retry.heights, retry.isRetry = w.heights, true
			l.add(context.Background(), retry)
		}
		close(w.prepared)
		v.advance()
	}()
	w.err = v.hasher.Prepare(w.ctx, w.wanted.Lo, w.wanted.Hi)
}

// An admission is the window as a call of Verify or VerifyBatch found it.
type admission struct {
	window  *window // nil before the first, and for an algorithm without heights
	heights link.Span
	ready   link.Span // heights whose epochs are built
}

// enter admits a call, which must then leave.
func (v *Verifier) enter() admission {
	a := admission{heights: noHeights}
	if !v.usesHeight {
		return a
	}
	l := v.windows
	shed.Lock(&l.mu)
	defer l.mu.Unlock()
	if a.window = l.current(); a.window != nil {
		a.window.shares++
		a.heights, a.ready = a.window.heights, l.ready
	}
	return a
}

func (v *Verifier) leave(a admission) {
	if a.window == nil {
		return
	}
	shed.Lock(&v.windows.mu)
	defer v.windows.mu.Unlock()
	a.window.shares--
	if a.window.shares == 0 && a.window != v.windows.current() {
		v.advance()
	}
}

func (a admission) refusal(height uint64) error {
	if a.heights.IsEmpty() {
		return fmt.Errorf("%w: no height is served until SetHeights or Follow is called", ErrHeight)
	}
	return fmt.Errorf("%w: %d is outside the window from %d to %d", ErrHeight, height, a.heights.Lo, a.heights.Hi)
}

// A probe keeps the shares of an unprepared height out of the queues, where a build would hold up
// all others. The height's first share calls Hash directly, and the rest wait until that succeeds.
type probe struct {
	first chan struct{} // is held by the share that calls Hash
	ready chan struct{} // is closed when that has succeeded
}

// awaitHeight returns when a share may join a queue, or has been hashed as the probe.
func (v *Verifier) awaitHeight(ctx context.Context, a admission, work Work) (result Result, hashed bool, err error) {
	if a.window == nil || a.ready.Contains(work.Height) {
		return result, false, nil
	}
	p := v.windows.probe(a.window, work.Height)
	if link.IsClosed(p.ready) {
		return result, false, nil
	}
	v.unready.Add(1)
	defer v.unready.Add(-1)
	select {
	case <-p.ready:
		return result, false, nil
	case <-ctx.Done():
		return result, false, ctx.Err()
	case p.first <- struct{}{}:
	}
	defer func() {
		if hashed {
			close(p.ready)
		} else {
			<-p.first
		}
	}()
	result, err = v.hasher.Hash(ctx, work)
	return result, err == nil, err
}

func (l *windows) probe(w *window, height uint64) *probe {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w.probes == nil {
		w.probes = map[uint64]*probe{}
	}
	if w.probes[height] == nil {
		w.probes[height] = &probe{make(chan struct{}, 1), make(chan struct{})}
	}
	return w.probes[height]
}

// retryForMemory hashes some shares again while their error is ErrMemory and their window is not
// yet prepared, since an earlier window's epochs may be in the way. It polls because the memory
// comes free early in a Prepare, which may then spend a minute on a dataset.
func (v *Verifier) retryForMemory(ctx context.Context, a admission, err error, shares int, hash func() error) error {
	for isLast := a.window == nil; !isLast && errors.Is(err, ErrMemory); err = hash() {
		v.unready.Add(int64(shares))
		select {
		case <-a.window.prepared:
			isLast = true
		case <-ctx.Done():
			isLast = true // and hash gives the context's error
		case <-time.After(20 * time.Millisecond):
		}
		v.unready.Add(-int64(shares))
	}
	return err
}
