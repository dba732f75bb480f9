//go:build cuda

package cuda

import (
	"runtime"
	"unsafe"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/nvrtc"
)

// A context is a reference to a device's primary context, which every Hasher on
// that device shares, so that their launches overlap.
type context struct {
	handle   uintptr
	device   int32
	props    driver.Props
	compiler *nvrtc.Compiler
}

// do calls the driver with this context current. CUDA's current context belongs to an OS thread, so do
// locks the goroutine to its thread, and restores the thread's context afterwards.
func (c *context) do(doing string, calls func() status) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if s := cu.ContextPush(c.handle); s != 0 {
		return s.while(doing)
	}
	defer cu.ContextPop(new(uintptr))
	return calls().while(doing)
}

func (c *context) Props() driver.Props { return c.props }

func (c *context) FreeMemory() (int64, error) {
	var free, total uintptr
	err := c.do("measuring free memory", func() status { return cu.MemInfo(&free, &total) })
	return int64(free), err
}

func (c *context) Close() error { return cu.ContextRelease(c.device).while("closing the device") }

type buffer struct {
	context *context
	address uint64
}

func (c *context) Alloc(size int64) (driver.Buffer, error) {
	b := &buffer{context: c}
	return b, c.do("allocating", func() status { return cu.Alloc(&b.address, uintptr(size)) })
}

func (b *buffer) Close() error {
	return b.context.do("freeing memory", func() status { return cu.Free(b.address) })
}

type hostBuffer struct {
	context *context
	first   *byte
	size    int
}

func (c *context) AllocHost(size int) (driver.HostBuffer, error) {
	b := &hostBuffer{context: c, size: size}
	return b, c.do("allocating host memory", func() status { return cu.AllocHost(&b.first, uintptr(size)) })
}

func (b *hostBuffer) Bytes() []byte { return unsafe.Slice(b.first, b.size) }

func (b *hostBuffer) Close() error {
	return b.context.do("freeing host memory", func() status { return cu.FreeHost(b.first) })
}

type module struct {
	context *context
	handle  uintptr
	cubin   []byte
}

func (c *context) Compile(source string) (driver.Module, error) {
	cubin, err := c.compiler.Build(source)
	if err != nil {
		return nil, err
	}
	return c.Load(cubin)
}

func (c *context) Load(cubin []byte) (driver.Module, error) {
	m := &module{context: c, cubin: cubin}
	return m, c.do("loading kernels", func() status { return cu.ModuleLoad(&m.handle, unsafe.SliceData(cubin)) })
}

func (m *module) Kernel(name string) (driver.Kernel, error) {
	var function uintptr
	err := m.context.do("finding the kernel "+name, func() status { return cu.Function(&function, m.handle, name) })
	return function, err
}

func (m *module) Binary() ([]byte, error) { return m.cubin, nil }

func (m *module) Close() error {
	return m.context.do("unloading kernels", func() status { return cu.ModuleUnload(m.handle) })
}
