//go:build cuda

package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dl"
)

// status is a CUresult.
type status int32

// From cuda.h.
const (
	errOutOfMemory status = 2
	errNotReady    status = 600

	attrMaxThreadsPerBlock   = 1
	attrWarpSize             = 10
	attrMultiprocessors      = 16
	attrIntegrated           = 18
	attrCapabilityMajor      = 75
	attrCapabilityMinor      = 76
	attrMultiprocessorShared = 81
	attrMaxSharedOptIn       = 97

	funcMaxDynamicShared = 8
	scheduleBlockingSync = 4
	streamNonBlocking    = 1
)

// cu is the driver API. The symbols are those that cuda.h 12 maps the names to.
var cu struct {
	Init          func(flags uint32) status            `c:"cuInit"`
	DriverVersion func(version *int32) status          `c:"cuDriverGetVersion"`
	ErrorString   func(s status, text **byte) status   `c:"cuGetErrorString"`
	DeviceCount   func(n *int32) status                `c:"cuDeviceGetCount"`
	DeviceGet     func(d *int32, ordinal int32) status `c:"cuDeviceGet"`
	DeviceName    func(b *byte, n, d int32) status     `c:"cuDeviceGetName"`
	DevicePCI     func(b *byte, n, d int32) status     `c:"cuDeviceGetPCIBusId"`
	DeviceMemory  func(size *uintptr, d int32) status  `c:"cuDeviceTotalMem_v2"`
	DeviceAttr    func(v *int32, attr, d int32) status `c:"cuDeviceGetAttribute"`

	ContextFlags   func(d int32, flags uint32) status `c:"cuDevicePrimaryCtxSetFlags_v2"`
	ContextRetain  func(c *uintptr, d int32) status   `c:"cuDevicePrimaryCtxRetain"`
	ContextRelease func(d int32) status               `c:"cuDevicePrimaryCtxRelease_v2"`
	ContextPush    func(c uintptr) status             `c:"cuCtxPushCurrent_v2"`
	ContextPop     func(c *uintptr) status            `c:"cuCtxPopCurrent_v2"`

	MemInfo   func(free, total *uintptr) status                        `c:"cuMemGetInfo_v2"`
	Alloc     func(p *uint64, size uintptr) status                     `c:"cuMemAlloc_v2"`
	Free      func(p uint64) status                                    `c:"cuMemFree_v2"`
	AllocHost func(p **byte, size uintptr) status                      `c:"cuMemAllocHost_v2"`
	FreeHost  func(p *byte) status                                     `c:"cuMemFreeHost"`
	Upload    func(to uint64, from *byte, size, stream uintptr) status `c:"cuMemcpyHtoDAsync_v2"`
	Download  func(to *byte, from uint64, size, stream uintptr) status `c:"cuMemcpyDtoHAsync_v2"`

	ModuleLoad   func(m *uintptr, image *byte) status                                                                                                    `c:"cuModuleLoadData"`
	ModuleUnload func(m uintptr) status                                                                                                                  `c:"cuModuleUnload"`
	Function     func(f *uintptr, m uintptr, name string) status                                                                                         `c:"cuModuleGetFunction"`
	FunctionAttr func(f uintptr, attr, value int32) status                                                                                               `c:"cuFuncSetAttribute"`
	Launch       func(f uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, shared uint32, stream uintptr, args *unsafe.Pointer, extra uintptr) status `c:"cuLaunchKernel"`

	StreamCreate  func(s *uintptr, flags uint32) status        `c:"cuStreamCreate"`
	StreamWait    func(s uintptr) status                       `c:"cuStreamSynchronize"`
	StreamDestroy func(s uintptr) status                       `c:"cuStreamDestroy_v2"`
	EventCreate   func(e *uintptr, flags uint32) status        `c:"cuEventCreate"`
	EventRecord   func(e, stream uintptr) status               `c:"cuEventRecord"`
	EventQuery    func(e uintptr) status                       `c:"cuEventQuery"`
	EventElapsed  func(ms *float32, start, end uintptr) status `c:"cuEventElapsedTime"`
	EventDestroy  func(e uintptr) status                       `c:"cuEventDestroy_v2"`
}

var load = sync.OnceValue(func() error {
	name := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		name = "nvcuda.dll"
	}
	library, err := dl.Open(name)
	if err == nil {
		err = library.Bind(&cu)
	}
	if err == nil {
		if s := cu.Init(0); s != 0 {
			err = errors.New(s.String())
		}
	}
	if err != nil {
		return fmt.Errorf("%w: CUDA: %w; it needs an NVIDIA GPU and NVIDIA's driver, version 525 or later", powhash.ErrUnavailable, err)
	}
	return nil
})

func (s status) String() string {
	var text *byte
	if cu.ErrorString(s, &text) != 0 {
		return fmt.Sprintf("error %d", int32(s))
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return fmt.Sprintf("%s (error %d)", unsafe.Slice(text, n), int32(s))
}

// while returns nil for success, and otherwise an error that names the operation.
func (s status) while(doing string) error {
	switch s {
	case 0:
		return nil
	case errOutOfMemory:
		return fmt.Errorf("%w: CUDA: %s: %v", powhash.ErrMemory, doing, s)
	}
	return fmt.Errorf("powhash: CUDA: %s: %v", doing, s)
}
