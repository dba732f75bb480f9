package opencl

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/powhash/powhash/internal/driver"
)

// A context is shared by every Hasher on its device, so that their launches
// overlap and their memory is counted together.
type context struct {
	handle    uintptr
	device    device
	props     driver.Props
	blocking  uintptr // a queue of its own for commands that block
	tick      float64 // nanoseconds in a unit of the device's clock
	allocated atomic.Int64
	users     int // guarded by contexts
}

var contexts = struct {
	sync.Mutex
	byDevice map[uintptr]*context
}{byDevice: map[uintptr]*context{}}

func retainContext(d device) (_ driver.Context, err error) {
	contexts.Lock()
	defer contexts.Unlock()
	c := contexts.byDevice[d.handle]
	if c == nil {
		if c, err = newContext(d); err != nil {
			return nil, err
		}
		contexts.byDevice[d.handle] = c
	}
	c.users++
	return c, nil
}

func newContext(d device) (*context, error) {
	c := &context{device: d, props: d.props()}
	properties := [...]uintptr{contextPlatform, d.platform(), 0}
	var s status
	c.handle = cl.CreateContext(&properties[0], 1, &d.handle, 0, 0, &s)
	if s != 0 {
		return nil, s.while("opening the device")
	}
	c.blocking = cl.CreateQueue(c.handle, d.handle, queueProfilingEnable, &s)
	if s != 0 {
		cl.ReleaseContext(c.handle)
		return nil, s.while("creating a queue")
	}
	c.tick = c.measureTick()
	return c, nil
}

func (c *context) Props() driver.Props { return c.props }

// FreeMemory is an estimate: OpenCL does not tell what other programs hold.
// It leaves a sixteenth for them and for the driver.
func (c *context) FreeMemory() (int64, error) {
	return c.device.Memory - c.device.Memory/16 - c.allocated.Load(), nil
}

func (c *context) Close() error {
	contexts.Lock()
	defer contexts.Unlock()
	c.users--
	if c.users > 0 {
		return nil
	}
	delete(contexts.byDevice, c.device.handle)
	return cmp.Or(cl.ReleaseQueue(c.blocking), cl.ReleaseContext(c.handle)).while("closing the device")
}

type buffer struct {
	context *context
	handle  uintptr
	size    int64
}

func (c *context) Alloc(size int64) (driver.Buffer, error) {
	var s status
	handle := cl.CreateBuffer(c.handle, memReadWrite, uintptr(size), 0, &s)
	if s != 0 {
		return nil, s.while("allocating")
	}
	c.allocated.Add(size)
	b := &buffer{c, handle, size}
	if s = b.touch(nil); s == errOutOfResources {
		s = errAllocationFailure
	}
	if s != 0 {
		return nil, errors.Join(s.while("allocating"), b.Close())
	}
	return b, nil
}

// touch writes the buffer's last byte. Drivers allocate lazily, so only a buffer's first use
// shows whether there is memory for it.
func (b *buffer) touch(event *uintptr) status {
	queue := b.context.blocking
	// Even a blocking write may return before it is done, and could then overwrite later data.
	return cmp.Or(cl.Write(queue, b.handle, 1, uintptr(b.size-1), 1, new(byte), 0, 0, event), cl.Finish(queue))
}

func (b *buffer) Close() error {
	b.context.allocated.Add(-b.size)
	return cl.ReleaseBuffer(b.handle).while("freeing memory")
}

// A hostBuffer stays mapped for life. It is OpenCL's way to ask for pinned memory.
type hostBuffer struct {
	context *context
	handle  uintptr
	bytes   []byte
}

func (c *context) AllocHost(size int) (driver.HostBuffer, error) {
	var s status
	handle := cl.CreateBuffer(c.handle, memReadWrite|memAllocHostPtr, uintptr(size), 0, &s)
	if s != 0 {
		return nil, s.while("allocating host memory")
	}
	first := cl.Map(c.blocking, handle, 1, mapReadWrite, 0, uintptr(size), 0, 0, 0, &s)
	if s != 0 {
		cl.ReleaseBuffer(handle)
		return nil, s.while("mapping host memory")
	}
	return &hostBuffer{c, handle, unsafe.Slice((*byte)(first), size)}, nil
}

func (b *hostBuffer) Bytes() []byte { return b.bytes }

func (b *hostBuffer) Close() error {
	queue := b.context.blocking
	return cmp.Or(cl.Unmap(queue, b.handle, &b.bytes[0], 0, 0, 0), cl.Finish(queue), cl.ReleaseBuffer(b.handle)).while("freeing host memory")
}
