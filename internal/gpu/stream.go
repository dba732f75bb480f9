package gpu

import (
	"context"
	"time"

	"github.com/powhash/powhash/internal/driver"
)

const (
	firstPoll = 50 * time.Microsecond

	// copySize is the host memory through which Upload and Download pass.
	copySize = 4 << 20
)

// A Grid is the threads of a launch.
type Grid = driver.Grid

// A Stream is work on its way to the device, in order. After an error or a
// cancellation it ignores further work, so a Program need not check each step.
type Stream struct {
	device *Device
	queue  driver.Queue

	ctx     context.Context
	err     error
	pending []pending

	// Grown on demand.
	host             driver.HostBuffer
	headers, results *Buffer
	hits             *Buffer
}

type pending struct {
	event driver.Event
	slice *slice // of a Loop, or nil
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

func (s *Stream) track(e driver.Event, err error) {
	if s.Fail(err); err == nil {
		s.pending = append(s.pending, pending{event: e})
	}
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
	s.track(s.queue.Launch(k, g, values...))
}

// Upload copies to the device, and waits for that and all earlier work.
func (s *Stream) Upload(to *Buffer, offset int64, from []byte) {
	for len(from) > 0 && s.Wait() == nil {
		host := s.hostBytes(min(len(from), copySize))
		s.send(to, offset, host[:copy(host, from)])
		from, offset = from[len(host):], offset+int64(len(host))
	}
	s.drain()
}

// Download copies from the device, after all earlier work.
func (s *Stream) Download(to []byte, from *Buffer, offset int64) {
	for len(to) > 0 && s.Wait() == nil {
		host := s.hostBytes(min(len(to), copySize))
		s.fetch(host, from, offset)
		s.drain()
		to, offset = to[copy(to, host):], offset+int64(len(host))
	}
}

func (s *Stream) send(to *Buffer, offset int64, host []byte) {
	if s.Err() == nil {
		s.track(s.queue.Upload(to.memory, offset, host))
	}
}

func (s *Stream) fetch(host []byte, from *Buffer, offset int64) {
	if s.Err() == nil {
		s.track(s.queue.Download(host, from.memory, offset))
	}
}

// hostBytes returns memory that the queue can copy, or nil after a failure.
// No copy may be pending.
func (s *Stream) hostBytes(size int) []byte {
	if s.host == nil || len(s.host.Bytes()) < size {
		if s.host != nil {
			s.device.release(s.host)
			s.host = nil
		}
		host, err := s.device.context.AllocHost(roomFor(size))
		if err != nil {
			s.Fail(err)
			return nil
		}
		s.device.own(host)
		s.host = host
	}
	return s.host.Bytes()[:size]
}

// grow makes *b hold at least size bytes.
func (s *Stream) grow(b **Buffer, size int) {
	if s.err == nil && (*b == nil || (*b).size < int64(size)) {
		(*b).Free()
		*b, s.err = s.device.alloc(int64(roomFor(size)))
	}
}

// roomFor leaves some slack, so that a growing batch seldom allocates.
func roomFor(size int) int { return size + size/4 }

// Wait waits for all work so far, even after a cancellation, and returns Err.
func (s *Stream) Wait() error {
	s.drain()
	return s.Err()
}

func (s *Stream) drain() {
	if n := len(s.pending); n > 0 {
		s.await(s.pending[n-1].event)
	}
	for len(s.pending) > 0 {
		s.retire()
	}
}

// retire waits for the oldest work.
func (s *Stream) retire() {
	p := s.pending[0]
	s.pending = append(s.pending[:0], s.pending[1:]...)
	if s.await(p.event) && p.slice != nil {
		took, err := p.event.Elapsed()
		s.Fail(err)
		p.slice.ran(took)
	}
	s.Fail(p.event.Close())
}

// await polls, because some drivers spin in their blocking calls.
func (s *Stream) await(e driver.Event) (succeeded bool) {
	for nap := firstPoll; ; nap = max(min(4*nap, s.longestNap(e)), firstPoll) {
		done, err := e.Done()
		if done || err != nil {
			s.Fail(err)
			return err == nil
		}
		time.Sleep(nap)
	}
}

// longestNap is short only when the device will go idle after e. Otherwise being
// a little late costs nothing.
func (s *Stream) longestNap(e driver.Event) time.Duration {
	queuedBehind := len(s.pending) > 0 && s.pending[len(s.pending)-1].event != e
	if queuedBehind || s.device.calls.Load() > 1 {
		return s.device.Setup.LaunchTime / 2
	}
	return s.device.Setup.LaunchTime / 20
}
