package opencl

import (
	"cmp"
	"errors"
	"slices"
	"time"
	"unsafe"

	"github.com/powhash/powhash/internal/driver"
)

type queue struct {
	handle   uintptr
	tick     float64
	commands []uintptr // the events of the commands since the last Flush
}

func (c *context) NewQueue() (driver.Queue, error) {
	var s status
	handle := cl.CreateQueue(c.handle, c.device.handle, queueProfilingEnable, &s)
	return &queue{handle: handle, tick: c.tick}, s.while("creating a queue")
}

func (q *queue) Close() error { return cl.ReleaseQueue(q.handle).while("closing a queue") }

func (q *queue) Upload(to driver.Buffer, offset int64, from []byte) error {
	return q.enqueue("uploading", func(e *uintptr) status {
		return cl.Write(q.handle, to.(*buffer).handle, 0, uintptr(offset), uintptr(len(from)), &from[0], 0, 0, e)
	})
}

func (q *queue) Download(to []byte, from driver.Buffer, offset int64) error {
	return q.enqueue("downloading", func(e *uintptr) status {
		return cl.Read(q.handle, from.(*buffer).handle, 0, uintptr(offset), uintptr(len(to)), &to[0], 0, 0, e)
	})
}

func (q *queue) Launch(entry driver.Kernel, g driver.Grid, args ...any) error {
	k := entry.(*kernel)
	k.Lock()
	defer k.Unlock()
	for i, arg := range args {
		if err := k.setArg(uint32(i), arg); err != nil {
			return err
		}
	}
	// Dynamic shared memory is a last argument that has a size and no value.
	if g.Shared > 0 {
		if s := cl.SetArg(k.handle, uint32(len(args)), uintptr(g.Shared), nil); s != 0 {
			return s.while("reserving local memory")
		}
	}
	global, local := uintptr(g.Groups)*uintptr(g.GroupSize), uintptr(g.GroupSize)
	return q.enqueue("launching", func(e *uintptr) status {
		return cl.Launch(q.handle, k.handle, 1, 0, &global, &local, 0, 0, e)
	})
}

func (k *kernel) setArg(index uint32, arg any) error {
	if b, ok := arg.(*buffer); ok {
		return k.setBuffer(index, b)
	}
	value, size, err := driver.Value(arg)
	if err != nil {
		return err
	}
	return cl.SetArg(k.handle, index, size, value).while("passing an argument")
}

// setBuffer skips an argument that is already set. Buffers seldom change, so that saves most
// of a launch's driver calls.
func (k *kernel) setBuffer(index uint32, b *buffer) error {
	if k.buffers[index] == b {
		return nil
	}
	delete(k.buffers, index)
	s := cl.SetArg(k.handle, index, unsafe.Sizeof(b.handle), unsafe.Pointer(&b.handle))
	if s == 0 {
		k.buffers[index] = b
	}
	return s.while("passing a buffer")
}

func (q *queue) enqueue(doing string, command func(event *uintptr) status) error {
	var handle uintptr
	s := command(&handle)
	if s == 0 {
		q.commands = append(q.commands, handle)
	}
	return s.while(doing)
}

// An event holds an OpenCL event for every command, since a command can fail while later ones succeed.
type event struct {
	commands []uintptr
	tick     float64
}

func (q *queue) Flush() (driver.Event, error) {
	e := event{q.commands, q.tick}
	q.commands = nil
	if s := cl.Flush(q.handle); s != 0 {
		cl.Finish(q.handle)
		return nil, errors.Join(s.while("starting work"), e.Close())
	}
	return e, nil
}

func (e event) Done() (bool, error) {
	for _, command := range slices.Backward(e.commands) {
		// The state counts down to zero for complete, and is negative for a failure.
		state, s := query[status](cl.EventInfo, command, eventExecutionStatus)
		if s != 0 || state != 0 {
			return false, cmp.Or(s, min(state, 0)).while("running")
		}
	}
	return true, nil
}

func (e event) Elapsed() (time.Duration, error) {
	if len(e.commands) == 0 {
		return 0, nil
	}
	start, s1 := query[uint64](cl.ProfilingInfo, e.commands[0], profilingCommandStart)
	end, s2 := query[uint64](cl.ProfilingInfo, e.commands[len(e.commands)-1], profilingCommandEnd)
	return time.Duration(float64(int64(end-start)) * e.tick), cmp.Or(s1, s2).while("timing")
}

func (e event) Close() error {
	var s status
	for _, command := range e.commands {
		s = cmp.Or(s, cl.ReleaseEvent(command))
	}
	return s.while("releasing an event")
}
