//go:build cuda

package cuda

import (
	"cmp"
	"time"
	"unsafe"

	"github.com/powhash/powhash/internal/driver"
)

type queue struct {
	context *context
	stream  uintptr
	start   uintptr // the event before the work since the last Flush, or zero if there is no such work
}

func (c *context) NewQueue() (driver.Queue, error) {
	q := &queue{context: c}
	return q, c.do("creating a stream", func() status { return cu.StreamCreate(&q.stream, streamNonBlocking) })
}

func (q *queue) Close() error {
	return q.context.do("closing a stream", func() status { return cu.StreamDestroy(q.stream) })
}

func (q *queue) Upload(to driver.Buffer, offset int64, from []byte) error {
	return q.enqueue("uploading", func() status {
		return cu.Upload(to.(*buffer).address+uint64(offset), &from[0], uintptr(len(from)), q.stream)
	})
}

func (q *queue) Download(to []byte, from driver.Buffer, offset int64) error {
	return q.enqueue("downloading", func() status {
		return cu.Download(&to[0], from.(*buffer).address+uint64(offset), uintptr(len(to)), q.stream)
	})
}

func (q *queue) Launch(k driver.Kernel, g driver.Grid, args ...any) error {
	values := make([]unsafe.Pointer, len(args))
	for i, arg := range args {
		if b, ok := arg.(*buffer); ok {
			arg = b.address
		}
		var err error
		if values[i], _, err = driver.Value(arg); err != nil {
			return err
		}
	}
	function := k.(uintptr)
	return q.enqueue("launching", func() status {
		if g.Shared > 0 {
			if s := cu.FunctionAttr(function, funcMaxDynamicShared, int32(g.Shared)); s != 0 {
				return s
			}
		}
		return cu.Launch(function, uint32(g.Groups), 1, 1, uint32(g.GroupSize), 1, 1, uint32(g.Shared), q.stream, unsafe.SliceData(values), 0)
	})
}

func (q *queue) enqueue(doing string, work func() status) error {
	return q.context.do(doing, func() status {
		if s := q.mark(&q.start); s != 0 {
			return s
		}
		return work()
	})
}

// mark creates and records an event in *e, unless *e already holds one.
func (q *queue) mark(e *uintptr) status {
	if *e != 0 {
		return 0
	}
	if s := cu.EventCreate(e, 0); s != 0 {
		return s
	}
	return cu.EventRecord(*e, q.stream)
}

// An event is a pair of CUDA events, one before the work and one after it.
type event struct {
	context    *context
	start, end uintptr
}

func (q *queue) Flush() (driver.Event, error) {
	e := &event{context: q.context, start: q.start}
	q.start = 0
	return e, q.context.do("starting work", func() status {
		s := cmp.Or(q.mark(&e.start), q.mark(&e.end))
		if s != 0 {
			cu.StreamWait(q.stream)
			e.destroy()
			return s
		}
		// Windows holds launches back until something is queried, and the caller will sleep first.
		cu.EventQuery(e.end)
		return 0
	})
}

func (e *event) Done() (done bool, err error) {
	err = e.context.do("running", func() status {
		s := cu.EventQuery(e.end)
		done = s == 0
		if s == errNotReady {
			return 0
		}
		return s
	})
	return done, err
}

func (e *event) Elapsed() (time.Duration, error) {
	var ms float32
	err := e.context.do("timing", func() status { return cu.EventElapsed(&ms, e.start, e.end) })
	return time.Duration(float64(ms) * float64(time.Millisecond)), err
}

func (e *event) Close() error { return e.context.do("closing an event", e.destroy) }

func (e *event) destroy() (s status) {
	for _, handle := range []uintptr{e.start, e.end} {
		if handle != 0 {
			s = cmp.Or(s, cu.EventDestroy(handle))
		}
	}
	return s
}
