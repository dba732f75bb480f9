package opencl

import (
	"cmp"
	"fmt"
	"sync"
	"unsafe"

	"github.com/powhash/powhash/internal/driver"
)

// Some compilers print their warnings, and the library must not.
const buildOptions = "-cl-std=CL1.2 -w"

type program struct {
	handle uintptr

	mu      sync.Mutex
	kernels []uintptr
}

// A kernel holds its arguments between calls, so a launch locks it.
type kernel struct {
	sync.Mutex
	handle  uintptr
	buffers map[uint32]*buffer // the buffer arguments that are set, by index
}

func (c *context) Compile(source string) (driver.Module, error) {
	var s status
	first, length := unsafe.StringData(source), uintptr(len(source))
	handle := cl.FromSource(c.handle, 1, &first, &length, &s)
	return c.build(handle, s)
}

func (c *context) Load(binary []byte) (driver.Module, error) {
	var s status
	first, length := unsafe.SliceData(binary), uintptr(len(binary))
	handle := cl.FromBinary(c.handle, 1, &c.device.handle, &length, &first, nil, &s)
	return c.build(handle, s)
}

func (c *context) build(handle uintptr, created status) (driver.Module, error) {
	if err := created.while("reading kernels"); err != nil {
		return nil, err
	}
	if err := cl.Build(handle, 1, &c.device.handle, buildOptions, 0, 0).while("compiling"); err != nil {
		defer cl.ReleaseProgram(handle)
		buildInfo := func(program uintptr, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) status {
			return cl.BuildInfo(program, c.device.handle, which, room, value, size)
		}
		return nil, fmt.Errorf("%w:\n%s", err, text(buildInfo, handle, programBuildLog))
	}
	return &program{handle: handle}, nil
}

func (p *program) Kernel(name string) (driver.Kernel, error) {
	var s status
	handle := cl.CreateKernel(p.handle, name, &s)
	if s != 0 {
		return nil, s.while("finding the kernel " + name)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels = append(p.kernels, handle)
	return &kernel{handle: handle, buffers: map[uint32]*buffer{}}, nil
}

func (p *program) Binary() ([]byte, error) {
	size, s := query[uintptr](cl.ProgramInfo, p.handle, programBinarySizes)
	if s != 0 {
		return nil, s.while("saving kernels")
	}
	binary := make([]byte, size)
	first := unsafe.SliceData(binary)
	return binary, cl.ProgramInfo(p.handle, programBinaries, unsafe.Sizeof(first), unsafe.Pointer(&first), nil).while("saving kernels")
}

func (p *program) Close() error {
	var s status
	for _, k := range p.kernels {
		s = cmp.Or(s, cl.ReleaseKernel(k))
	}
	return cmp.Or(s, cl.ReleaseProgram(p.handle)).while("releasing kernels")
}
