package opencl

import (
	"encoding/binary"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/drivertest"
)

// answers is what a driver says of a device and its platform.
type answers map[uint32]any

func (a answers) info(_ uintptr, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) status {
	const invalidValue = -30
	var bytes []byte
	switch v := a[which].(type) {
	case nil:
		return invalidValue
	case string:
		bytes = append([]byte(v), 0)
	case []uintptr:
		bytes = unsafe.Slice((*byte)(unsafe.Pointer(&v[0])), len(v)*int(unsafe.Sizeof(v[0])))
	default:
		bytes, _ = binary.Append(nil, binary.NativeEndian, v)
	}
	if size != nil {
		*size = uintptr(len(bytes))
	}
	if value != nil && copy(unsafe.Slice((*byte)(value), room), bytes) < len(bytes) {
		return invalidValue
	}
	return 0
}

// gpu returns a device whose driver gives these answers, until the test ends.
func (a answers) gpu(t *testing.T) device {
	before := cl
	t.Cleanup(func() { cl = before })
	cl.DeviceInfo, cl.PlatformInfo = a.info, a.info
	a[deviceType] = uint64(deviceTypeGPU)
	return describe("0.0", 0)
}

func reported(platform string, units uint32, group uintptr, sharedKiB, maxAlloc int64, more answers) answers {
	more[platformName], more[deviceMaxComputeUnits], more[deviceMaxWorkGroupSize] = platform, units, []uintptr{group}
	more[deviceLocalMemSize], more[deviceMaxMemAllocSize] = sharedKiB<<10, maxAlloc
	return more
}

func TestVendorsAreDescribedAlike(t *testing.T) {
	const amd, intel = "AMD Accelerated Parallel Processing", "Intel(R) OpenCL Graphics"
	radeon := func(generation, wavefront uint32) answers {
		return answers{deviceGfxIPMajorAMD: generation, deviceWavefrontWidthAMD: wavefront, deviceUnitLocalMemAMD: uint32(65536)}
	}
	for name, a := range map[string]answers{
		"titanxp":  reported("NVIDIA CUDA", 30, 1024, 48, 3045<<20, answers{deviceCapabilityMajorNV: uint32(6), deviceCapabilityMinorNV: uint32(1)}),
		"vega56":   reported(amd, 56, 256, 64, 7287183768, radeon(9, 64)),
		"rx6900xt": reported(amd, 40, 256, 64, 13912<<20, radeon(10, 32)),
		"a770":     reported(intel, 512, 1024, 64, 4294959104, answers{deviceSubGroupSizesIntel: []uintptr{8, 16, 32}}),
		"b580":     reported(intel, 160, 1024, 128, 11605<<20, answers{deviceSubGroupSizesIntel: []uintptr{16, 32}}),
		"uhd770":   reported(intel, 32, 512, 64, 4294959104, answers{deviceSubGroupSizesIntel: []uintptr{8, 16, 32}, deviceHostUnifiedMemory: uint32(1)}),
		"m1":       reported("Apple", 8, 256, 32, 1<<30, answers{deviceHostUnifiedMemory: uint32(1)}),
	} {
		t.Run(name, func(t *testing.T) {
			got := a.gpu(t).props()
			got.Identity = ""
			if diff := cmp.Diff(drivertest.CardNamed(name).Props, got); diff != "" {
				t.Errorf("props (-want +got):\n%s", diff)
			}
		})
	}
}

func TestMacOSIsNotBelieved(t *testing.T) {
	p := reported("Apple", 36, 256, 64, 3584<<20, answers{}).gpu(t).props()
	if p.MaxAlloc >= 1<<31 || p.MaxShared != 32<<10 {
		t.Errorf("%+v", p)
	}
}

func TestRadeonHasItsNameAndAddress(t *testing.T) {
	topology := [24]byte{21: 0x83, 22: 0, 23: 1}
	binary.NativeEndian.PutUint32(topology[:], 1)
	d := answers{
		deviceName: "gfx1030", deviceBoardNameAMD: "AMD Radeon RX 6900 XT", deviceTopologyAMD: topology,
		deviceExtensions: "cl_khr_fp64 cl_amd_device_attribute_query",
	}.gpu(t)
	if d.Name != "AMD Radeon RX 6900 XT" || d.PCI != "0000:83:00.1" {
		t.Errorf("%+v", d.Device)
	}

	// The first release listed this card by its chip's name, and with no PCI address.
	stored := powhash.Device{Backend: "opencl", ID: "0.0", Name: "gfx1030", GPU: true}
	other := powhash.Device{Backend: "opencl", ID: "0.0", Name: "gfx1100", GPU: true}
	if !d.matches(d.Device) || !d.matches(stored) || d.matches(other) {
		t.Errorf("it matches itself %v, its chip %v and another %v", d.matches(d.Device), d.matches(stored), d.matches(other))
	}
}
