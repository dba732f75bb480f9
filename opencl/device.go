package opencl

import (
	"fmt"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
)

type device struct {
	powhash.Device
	handle uintptr
	chip   string // CL_DEVICE_NAME, which on AMD names the chip, such as "gfx1030", and not the card
}

func describe(id string, handle uintptr) device {
	d := device{handle: handle}
	d.chip = d.text(deviceName)
	d.Device = powhash.Device{
		Backend: backend,
		ID:      id,
		Name:    d.chip,
		// An emulator claims every type at once.
		GPU:    value[uint64](cl.DeviceInfo, handle, deviceType)&(deviceTypeGPU|deviceTypeCPU) == deviceTypeGPU,
		Memory: d.bytes(deviceGlobalMemSize),
	}
	extensions := d.text(deviceExtensions)
	if strings.Contains(extensions, "cl_amd_device_attribute_query") {
		d.describeAMD()
	}
	if strings.Contains(extensions, "cl_khr_pci_bus_info") {
		pci := value[[4]uint32](cl.DeviceInfo, handle, devicePCIBusInfoKHR)
		d.PCI = pciAddress(pci[0], pci[1], pci[2], pci[3])
	}
	return d
}

func pciAddress(domain, bus, slot, function uint32) string {
	return fmt.Sprintf("%04x:%02x:%02x.%x", domain, bus, slot, function)
}

// matches also accepts the chip's name, which a stored Device may have in place of the card's.
func (d device) matches(want powhash.Device) bool {
	if want.Name == d.chip {
		want.Name = d.Name
	}
	return driver.Matches(d.Device, want)
}

func (d device) props() driver.Props {
	p := driver.Props{
		Dialect:    driver.OpenCL,
		Identity:   fmt.Sprintf("%s, %s, driver %s", d.chip, d.text(deviceVersion), d.text(driverVersion)),
		GPU:        d.GPU,
		Integrated: d.count(deviceHostUnifiedMemory) != 0,
		Units:      max(d.count(deviceMaxComputeUnits), 1),
		UnitShared: int(d.bytes(deviceLocalMemSize)),
		Warp:       1,
		MaxGroup:   int(value[uintptr](cl.DeviceInfo, d.handle, deviceMaxWorkGroupSize)),
		MaxShared:  int(d.bytes(deviceLocalMemSize)),
		MaxAlloc:   d.bytes(deviceMaxMemAllocSize),
	}
	if d.GPU {
		p.Warp = 32
		d.correct(&p)
	}
	return p
}

func (d device) platform() uintptr        { return value[uintptr](cl.DeviceInfo, d.handle, devicePlatform) }
func (d device) text(which uint32) string { return text(cl.DeviceInfo, d.handle, which) }

// count reads a cl_uint, and bytes a cl_ulong.
func (d device) count(which uint32) int   { return int(value[uint32](cl.DeviceInfo, d.handle, which)) }
func (d device) bytes(which uint32) int64 { return value[int64](cl.DeviceInfo, d.handle, which) }
