package opencl

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dl"
	"github.com/powhash/powhash/internal/driver"
)

// status is a cl_int that holds an error code.
type status int32

// From cl.h and cl_ext.h.
const (
	errAllocationFailure status = -4
	errOutOfResources    status = -5
	errOutOfHostMemory   status = -6

	deviceTypeCPU = 1 << 1
	deviceTypeGPU = 1 << 2
	deviceTypeAll = 0xffffffff

	platformName             = 0x0902
	deviceType               = 0x1000
	deviceMaxComputeUnits    = 0x1002
	deviceMaxWorkGroupSize   = 0x1004
	deviceMaxMemAllocSize    = 0x1010
	deviceGlobalMemSize      = 0x101f
	deviceLocalMemSize       = 0x1023
	deviceName               = 0x102b
	driverVersion            = 0x102d
	deviceVersion            = 0x102f
	deviceExtensions         = 0x1030
	devicePlatform           = 0x1031
	deviceHostUnifiedMemory  = 0x1035
	contextPlatform          = 0x1084
	programBinarySizes       = 0x1165
	programBinaries          = 0x1166
	programBuildLog          = 0x1183
	eventExecutionStatus     = 0x11d3
	profilingCommandStart    = 0x1282
	profilingCommandEnd      = 0x1283
	deviceCapabilityMajorNV  = 0x4000
	deviceCapabilityMinorNV  = 0x4001
	deviceTopologyAMD        = 0x4037
	deviceBoardNameAMD       = 0x4038
	deviceWavefrontWidthAMD  = 0x4043
	deviceUnitLocalMemAMD    = 0x4047
	deviceGfxIPMajorAMD      = 0x404a
	deviceSubGroupSizesIntel = 0x4108
	devicePCIBusInfoKHR      = 0x410f

	queueProfilingEnable = 1 << 1
	memReadWrite         = 1 << 0
	memAllocHostPtr      = 1 << 4
	mapReadWrite         = 1<<0 | 1<<1
)

// An infoFunc is one of the clGet*Info functions.
type infoFunc = func(object uintptr, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) status

// A copyFunc is clEnqueueReadBuffer or clEnqueueWriteBuffer.
type copyFunc = func(queue, buffer uintptr, blocking uint32, offset, size uintptr, host *byte, waits uint32, waitList uintptr, event *uintptr) status

// cl is the part of OpenCL 1.2 that the driver uses.
var cl struct {
	Platforms func(room uint32, list *uintptr, n *uint32) status                                 `c:"clGetPlatformIDs"`
	Devices   func(platform uintptr, types uint64, room uint32, list *uintptr, n *uint32) status `c:"clGetDeviceIDs"`

	PlatformInfo  infoFunc `c:"clGetPlatformInfo"`
	DeviceInfo    infoFunc `c:"clGetDeviceInfo"`
	ProgramInfo   infoFunc `c:"clGetProgramInfo"`
	EventInfo     infoFunc `c:"clGetEventInfo"`
	ProfilingInfo infoFunc `c:"clGetEventProfilingInfo"`

	CreateContext func(properties *uintptr, n uint32, devices *uintptr, notify, data uintptr, s *status) uintptr `c:"clCreateContext"`
	CreateQueue   func(context, device uintptr, properties uint64, s *status) uintptr                            `c:"clCreateCommandQueue"`
	CreateBuffer  func(context uintptr, flags uint64, size, host uintptr, s *status) uintptr                     `c:"clCreateBuffer"`
	CreateKernel  func(program uintptr, name string, s *status) uintptr                                          `c:"clCreateKernel"`

	FromSource func(context uintptr, n uint32, texts **byte, lengths *uintptr, s *status) uintptr                    `c:"clCreateProgramWithSource"`
	FromBinary func(context uintptr, n uint32, devices, lengths *uintptr, binaries **byte, each, s *status) uintptr  `c:"clCreateProgramWithBinary"`
	Build      func(program uintptr, n uint32, devices *uintptr, options string, notify, data uintptr) status        `c:"clBuildProgram"`
	BuildInfo  func(program, device uintptr, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) status `c:"clGetProgramBuildInfo"`

	Map    func(queue, buffer uintptr, blocking uint32, flags uint64, offset, size uintptr, waits uint32, waitList, event uintptr, s *status) unsafe.Pointer `c:"clEnqueueMapBuffer"`
	Unmap  func(queue, buffer uintptr, host *byte, waits uint32, waitList, event uintptr) status                                                             `c:"clEnqueueUnmapMemObject"`
	Launch func(queue, kernel uintptr, dimensions uint32, offset uintptr, global, local *uintptr, waits uint32, waitList uintptr, event *uintptr) status     `c:"clEnqueueNDRangeKernel"`

	Write  copyFunc                                                                      `c:"clEnqueueWriteBuffer"`
	Read   copyFunc                                                                      `c:"clEnqueueReadBuffer"`
	SetArg func(kernel uintptr, index uint32, size uintptr, value unsafe.Pointer) status `c:"clSetKernelArg"`

	Flush          func(uintptr) status `c:"clFlush"`
	Finish         func(uintptr) status `c:"clFinish"`
	ReleaseContext func(uintptr) status `c:"clReleaseContext"`
	ReleaseQueue   func(uintptr) status `c:"clReleaseCommandQueue"`
	ReleaseBuffer  func(uintptr) status `c:"clReleaseMemObject"`
	ReleaseProgram func(uintptr) status `c:"clReleaseProgram"`
	ReleaseKernel  func(uintptr) status `c:"clReleaseKernel"`
	ReleaseEvent   func(uintptr) status `c:"clReleaseEvent"`
}

var load = sync.OnceValue(func() error {
	names := []string{"libOpenCL.so.1", "libOpenCL.so"}
	switch runtime.GOOS {
	case "windows":
		names = []string{"OpenCL.dll"}
	case "darwin":
		names = []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	}
	library, err := dl.Open(names...)
	if err == nil {
		err = library.Bind(&cl)
	}
	if err != nil {
		return fmt.Errorf("%w: OpenCL: %w; install your GPU's OpenCL driver and, on Linux, an ICD loader such as ocl-icd-libopencl1",
			powhash.ErrUnavailable, err)
	}
	return nil
})

// statusNames names the errors that a user can meet. Any other would be a bug in this package.
var statusNames = map[status]string{
	-2:                   "CL_DEVICE_NOT_AVAILABLE",
	-3:                   "CL_COMPILER_NOT_AVAILABLE",
	errAllocationFailure: "CL_MEM_OBJECT_ALLOCATION_FAILURE",
	errOutOfResources:    "CL_OUT_OF_RESOURCES",
	errOutOfHostMemory:   "CL_OUT_OF_HOST_MEMORY",
	-11:                  "CL_BUILD_PROGRAM_FAILURE",
	-42:                  "CL_INVALID_BINARY",
	-54:                  "CL_INVALID_WORK_GROUP_SIZE",
	-61:                  "CL_INVALID_BUFFER_SIZE",
}

func (s status) String() string {
	if name, ok := statusNames[s]; ok {
		return name
	}
	return fmt.Sprintf("error %d", int32(s))
}

// while returns nil for success, and otherwise an error that names the operation.
func (s status) while(doing string) error {
	switch s {
	case 0:
		return nil
	case errAllocationFailure, errOutOfHostMemory:
		return fmt.Errorf("%w: OpenCL: %s: %v", powhash.ErrMemory, doing, s)
	}
	return fmt.Errorf("powhash: OpenCL: %s: %v", doing, s)
}

// query reads a property of fixed size.
func query[T any](info infoFunc, object uintptr, which uint32) (v T, s status) {
	s = info(object, which, unsafe.Sizeof(v), unsafe.Pointer(&v), nil)
	return v, s
}

// value is query for a property that is zero if the object lacks it.
func value[T any](info infoFunc, object uintptr, which uint32) T {
	v, _ := query[T](info, object, which)
	return v
}

// text reads a property that is a string, or empty if the object lacks it.
func text(info infoFunc, object uintptr, which uint32) string {
	var size uintptr
	if info(object, which, 0, nil, &size) != 0 {
		return ""
	}
	b := make([]byte, size+1)
	info(object, which, size, unsafe.Pointer(&b[0]), nil)
	return driver.Text(b)
}
