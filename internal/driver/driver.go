// Package driver is the interface between the GPU code that all families share
// and the packages opencl and cuda, which register here when they are imported.
//
// Every method may be called from any goroutine. Work on a queue is
// asynchronous, so it touches only memory that the driver allocated.
package driver

import (
	"fmt"
	"sync"
	"time"

	"github.com/powhash/powhash"
)

// A Dialect is a kernel language.
type Dialect uint8

// The dialects.
const (
	OpenCL Dialect = iota // OpenCL C 1.2
	CUDA                  // CUDA C++
)

// A Context is an open device. Close it after everything that it made.
type Context interface {
	Props() Props
	FreeMemory() (int64, error)

	// Compile returns an error that holds the compiler's log.
	Compile(source string) (Module, error)

	// Load takes what Module.Binary gave on a device of the same Identity.
	Load(binary []byte) (Module, error)

	Alloc(size int64) (Buffer, error)
	AllocHost(size int) (HostBuffer, error)
	NewQueue() (Queue, error)
	Close() error
}

// A Module is compiled source. Closing it closes its kernels.
type Module interface {
	Kernel(name string) (Kernel, error)
	Binary() ([]byte, error)
	Close() error
}

// A Kernel is an entry point, which is opaque to all but the driver that made it.
type Kernel any

// A Buffer is memory on the device.
type Buffer interface {
	Close() error
}

// A HostBuffer is host memory that a Queue may copy to and from.
type HostBuffer interface {
	Bytes() []byte
	Close() error
}

// A Grid is the threads of a launch.
type Grid struct {
	Groups, GroupSize int
	Shared            int // bytes of dynamic shared memory for each group
}

// A Queue runs work in order. The slices that it copies must lie in a HostBuffer.
// It is used by one goroutine at a time, but its events may be used by another.
type Queue interface {
	Upload(to Buffer, offset int64, from []byte) error
	Download(to []byte, from Buffer, offset int64) error

	// Launch takes arguments that are each a Buffer, a uint32, a uint64, or a
	// []uint32 that the kernel receives as a struct. It copies them.
	Launch(k Kernel, g Grid, args ...any) error

	// Flush starts the work since the last Flush, and returns an event that follows it. If Flush
	// fails, none of that work is still running.
	Flush() (Event, error)

	Close() error
}

// An Event tracks the work of one Flush.
type Event interface {
	// Done never blocks. It returns an error if the work failed.
	Done() (bool, error)

	// Elapsed returns how long finished work took, by the device's clock and
	// without its wait for earlier work.
	Elapsed() (time.Duration, error)

	Close() error
}

var drivers sync.Map

// Register says how to open the devices whose Backend is name.
func Register(name string, open func(powhash.Device) (Context, error)) {
	drivers.Store(name, open)
}

// Open opens a device with its driver.
func Open(d powhash.Device) (Context, error) {
	open, ok := drivers.Load(d.Backend)
	if !ok {
		return nil, fmt.Errorf("%w: no driver named %.40q; import powhash/opencl, or import powhash/cuda and build with -tags cuda",
			powhash.ErrUnavailable, d.Backend)
	}
	return open.(func(powhash.Device) (Context, error))(d)
}

// Missing is the error for a device that its driver does not list, as when a
// stored Device outlives a change of hardware.
func Missing(d powhash.Device) error {
	return fmt.Errorf("%w: %s has no device %.40q named %.80q", powhash.ErrUnavailable, d.Backend, d.ID, d.Name)
}

// Matches reports whether a listed device is the one wanted. A Device that was
// written by hand may leave out the name and the PCI address.
func Matches(listed, want powhash.Device) bool {
	return listed.ID == want.ID && (want.Name == "" || listed.Name == want.Name) && (want.PCI == "" || listed.PCI == want.PCI)
}
