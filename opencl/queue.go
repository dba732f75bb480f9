package opencl

import (
	"cmp"
	"time"
	"unsafe"

	"github.com/powhash/powhash/internal/driver"
)

type queue uintptr

func (c *context) NewQueue() (driver.Queue, error) {
	var s status
	handle := cl.CreateQueue(c.handle, c.device.handle, queueProfilingEnable, &s)
	return queue(handle), s.while("creating a queue")
}

func (q queue) Close() error { return cl.ReleaseQueue(uintptr(q)).while("closing a queue") }

func (q queue) Upload(to driver.Buffer, offset int64, from []byte) (driver.Event, error) {
	return q.enqueue("uploading", func(e *uintptr) status {
		return cl.Write(uintptr(q), to.(*buffer).handle, 0, uintptr(offset), uintptr(len(from)), &from[0], 0, 0, e)
	})
}

func (q queue) Download(to []byte, from driver.Buffer, offset int64) (driver.Event, error) {
	return q.enqueue("downloading", func(e *uintptr) status {
		return cl.Read(uintptr(q), from.(*buffer).handle, 0, uintptr(offset), uintptr(len(to)), &to[0], 0, 0, e)
	})
}

func (q queue) Launch(entry driver.Kernel, g driver.Grid, args ...any) (driver.Event, error) {
	k := entry.(*kernel)
	k.Lock()
	defer k.Unlock()
	for i, arg := range args {
		if err := k.setArg(uint32(i), arg); err != nil {
			return nil, err
		}
	}
	// Dynamic shared memory is a last argument that has a size and no value.
	if g.Shared > 0 {
		if s := cl.SetArg(k.handle, uint32(len(args)), uintptr(g.Shared), nil); s != 0 {
			return nil, s.while("reserving local memory")
		}
	}
	global, local := uintptr(g.Groups)*uintptr(g.GroupSize), uintptr(g.GroupSize)
	return q.enqueue("launching", func(e *uintptr) status {
		return cl.Launch(uintptr(q), k.handle, 1, 0, &global, &local, 0, 0, e)
	})
}

func (k *kernel) setArg(index uint32, arg any) error {
	if b, ok := arg.(*buffer); ok {
		return cl.SetArg(k.handle, index, unsafe.Sizeof(b.handle), unsafe.Pointer(&b.handle)).while("passing a buffer")
	}
	value, size, err := driver.Value(arg)
	if err != nil {
		return err
	}
	return cl.SetArg(k.handle, index, size, value).while("passing an argument")
}

type event uintptr

// enqueue flushes, because OpenCL need not start work that nobody blocks on.
func (q queue) enqueue(doing string, work func(event *uintptr) status) (driver.Event, error) {
	var handle uintptr
	if s := work(&handle); s != 0 {
		return nil, s.while(doing)
	}
	if s := cl.Flush(uintptr(q)); s != 0 {
		cl.Finish(uintptr(q)) // the caller has no event to drain the work by
		cl.ReleaseEvent(handle)
		return nil, s.while(doing)
	}
	return event(handle), nil
}

func (e event) Done() (bool, error) {
	// The state counts down to zero for complete, and is negative for a failure.
	state, s := query[status](cl.EventInfo, uintptr(e), eventExecutionStatus)
	if err := cmp.Or(s, min(state, 0)).while("running"); err != nil {
		return false, err
	}
	return state == 0, nil
}

func (e event) Elapsed() (time.Duration, error) {
	start, s1 := query[uint64](cl.ProfilingInfo, uintptr(e), profilingCommandStart)
	end, s2 := query[uint64](cl.ProfilingInfo, uintptr(e), profilingCommandEnd)
	return time.Duration(end - start), cmp.Or(s1, s2).while("timing")
}

func (e event) Close() error { return cl.ReleaseEvent(uintptr(e)).while("releasing an event") }
