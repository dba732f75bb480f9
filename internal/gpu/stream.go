package gpu

import (
	"context"
	"time"

	"github.com/powhash/powhash/internal/driver"
)

// copySize is the host memory through which Upload and Download pass.
const copySize = 4 << 20

// A Grid is the threads of a launch.
type Grid = driver.Grid

// A Stream enqueues one call's work on the device, in order. After an error or a cancellation
// it ignores further work, so a Program need not check each step.
type Stream struct {
	card     *Card
	timeline *timeline

	ctx     context.Context
	err     error
	opened  time.Time     // when the work since the last flush began, or zero if there is none
	flushed []*submission // the submissions not yet waited for
	busy    time.Duration // the device's time for what has been waited for

	// These buffers grow on demand.
	host             driver.HostBuffer // for a call's inputs and outputs
	copying          driver.HostBuffer // for Upload and Download, which may come in the middle of a call
	headers, results *Buffer
	hits             *Buffer
	noHits           bool // the count in hits is known to be zero, as it mostly is
}

// Context returns the context of the call that the stream is working for.
func (s *Stream) Context() context.Context { return s.ctx }

// Err returns the first failure or cancellation so far.
func (s *Stream) Err() error {
	s.Fail(s.ctx.Err())
	return s.err
}

// Fail makes err the call's error, unless it is nil or there is one already.
func (s *Stream) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// queue returns the queue, for work that the next flush will start.
func (s *Stream) queue() driver.Queue {
	if s.opened.IsZero() {
		s.opened = time.Now()
	}
	return s.timeline.queue
}

// flush starts the work enqueued so far, as one submission.
func (s *Stream) flush(w workload) {
	if s.opened.IsZero() {
		return
	}
	if s.Err() != nil {
		w.rate = nil // some of the work may have been left out
	}
	sub, err := s.timeline.submit(w, s.opened)
	s.Fail(err)
	if err == nil {
		s.flushed = append(s.flushed, sub)
	}
	s.opened = time.Time{}
}

// Wait waits for all work so far, even after a cancellation, and returns Err.
func (s *Stream) Wait() error {
	s.flush(workload{})
	return s.drain(false)
}

// drain waits for all flushed work. If another call follows, it sleeps past the end of this
// call's work, to wake once for both.
func (s *Stream) drain(hasNext bool) error {
	var nextLength time.Duration
	if hasNext {
		for _, sub := range s.flushed {
			nextLength += s.timeline.length(sub.workload)
		}
	}
	if n := len(s.flushed); n > 0 {
		s.timeline.await(s.ctx, s.flushed[n-1], nextLength)
	}
	for _, sub := range s.flushed {
		s.Fail(sub.err)
		s.busy += sub.took
	}
	s.flushed = s.flushed[:0]
	return s.Err()
}

// Launch enqueues a kernel. Each argument is a *Buffer, a uint32, a uint64, or a
// []uint32 that the kernel receives as a struct.
func (s *Stream) Launch(m *Module, kernel string, g Grid, args ...any) {
	if s.Err() != nil {
		return
	}
	k, err := m.kernel(kernel)
	if err != nil {
		s.Fail(err)
		return
	}
	values := make([]any, len(args))
	for i, arg := range args {
		if b, ok := arg.(*Buffer); ok {
			arg = b.memory
		}
		values[i] = arg
	}
	s.Fail(s.queue().Launch(k, g, values...))
}

// Upload copies to the device, and waits for that and all earlier work.
func (s *Stream) Upload(to *Buffer, offset int64, from []byte) {
	for len(from) > 0 && s.Wait() == nil {
		host := s.hostBytes(&s.copying, min(len(from), copySize))
		s.send(to, offset, host[:copy(host, from)])
		from, offset = from[len(host):], offset+int64(len(host))
	}
	_ = s.Wait()
}

// Download copies from the device, after all earlier work.
func (s *Stream) Download(to []byte, from *Buffer, offset int64) {
	for len(to) > 0 && s.Wait() == nil {
		host := s.hostBytes(&s.copying, min(len(to), copySize))
		s.fetch(host, from, offset)
		_ = s.Wait()
		to, offset = to[copy(to, host):], offset+int64(len(host))
	}
}

func (s *Stream) send(to *Buffer, offset int64, host []byte) {
	if s.Err() == nil {
		s.Fail(s.queue().Upload(to.memory, offset, host))
	}
}

func (s *Stream) fetch(host []byte, from *Buffer, offset int64) {
	if s.Err() == nil {
		s.Fail(s.queue().Download(host, from.memory, offset))
	}
}

// hostBytes returns size bytes of the pinned buffer *b, which it grows if need be, or nil
// after a failure. No transfer to or from *b may be pending.
func (s *Stream) hostBytes(b *driver.HostBuffer, size int) []byte {
	if *b == nil || len((*b).Bytes()) < size {
		s.card.release(*b)
		*b = nil
		host, err := s.card.context.AllocHost(roomFor(size))
		if err != nil {
			s.Fail(err)
			return nil
		}
		s.card.own(host)
		*b = host
	}
	return (*b).Bytes()[:size]
}

// grow makes *b hold at least size bytes.
func (s *Stream) grow(b **Buffer, size int) {
	if s.err == nil && (*b == nil || (*b).size < int64(size)) {
		(*b).Free()
		*b, s.err = s.card.alloc(int64(roomFor(size)))
	}
}

// roomFor returns the capacity to allocate for size bytes. The slack lets a batch grow with
// few allocations.
func roomFor(size int) int { return size + size/4 }
