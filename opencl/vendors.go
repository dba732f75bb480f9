package opencl

import (
	"cmp"
	"math"
	"strings"

	"github.com/powhash/powhash/internal/driver"
)

// correct converts what a GPU's driver reports into the terms of Props. It chooses by the
// platform's name and not by the card's, since another driver for the same card, such as
// Mesa's, has other quirks and another compiler.
func (d device) correct(p *driver.Props) {
	switch platform := text(cl.PlatformInfo, d.platform(), platformName); {
	case platform == "NVIDIA CUDA":
		d.correctNVIDIA(p)
	case platform == "AMD Accelerated Parallel Processing":
		d.correctAMD(p)
	case strings.HasPrefix(platform, "Intel(R) OpenCL"):
		d.correctIntel(p)
	case platform == "Apple":
		d.correctApple(p)
	}
}

// nvidiaUnitShared is the KiB of shared memory in a multiprocessor, which OpenCL does not
// tell, by compute capability. It is from the CUDA C++ Programming Guide.
var nvidiaUnitShared = map[int]int{
	50: 64, 52: 96, 60: 64, 61: 96, 70: 96, 75: 64, 80: 164, 86: 100, 89: 100, 90: 228, 100: 228, 103: 228, 120: 100,
}

func (d device) correctNVIDIA(p *driver.Props) {
	p.PTX = 10*d.count(deviceCapabilityMajorNV) + d.count(deviceCapabilityMinorNV)
	p.UnitShared = cmp.Or(nvidiaUnitShared[p.PTX], 100) << 10
}

func (d device) correctAMD(p *driver.Props) {
	const rdna = 10
	p.Warp = cmp.Or(d.count(deviceWavefrontWidthAMD), 64)
	p.UnitShared = max(d.count(deviceUnitLocalMemAMD), p.MaxShared)
	if d.count(deviceGfxIPMajorAMD) >= rdna {
		p.Units *= 2 // the driver counts pairs of compute units
	}
}

func (d *device) describeAMD() {
	d.Name = cmp.Or(d.text(deviceBoardNameAMD), d.chip)

	const onPCIe = 1
	topology := value[struct {
		kind                uint32
		_                   [17]byte
		bus, slot, function byte
	}](cl.DeviceInfo, d.handle, deviceTopologyAMD)
	if topology.kind == onPCIe {
		d.PCI = pciAddress(0, uint32(topology.bus), uint32(topology.slot), uint32(topology.function))
	}
}

// Intel reports vector engines as compute units, and each is as wide as the narrowest
// sub-group. An Xe core has 128 lanes of vector engines, and 128 KiB of shared memory.
func (d device) correctIntel(p *driver.Props) {
	const coreLanes = 128
	sizes := value[[8]uintptr](cl.DeviceInfo, d.handle, deviceSubGroupSizesIntel) // in ascending order
	p.Warp = cmp.Or(int(sizes[0]), 8)
	p.Units = (p.Units*p.Warp + coreLanes - 1) / coreLanes
	p.UnitShared = max(p.MaxShared, 128<<10)
}

// Whatever macOS reports, a buffer of 2 GiB or more traps, and a kernel with over 32 KiB of
// shared memory fails to compile for its AMD cards.
func (d device) correctApple(p *driver.Props) {
	p.MaxAlloc = min(p.MaxAlloc, math.MaxInt32)
	p.MaxShared = min(p.MaxShared, 32<<10)
	p.UnitShared = max(p.UnitShared, 60<<10) // as measured on Apple's own GPUs
}
