//go:build cuda

package cuda

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/nvrtc"
)

const backend = "cuda"

func init() { driver.Register(backend, open) }

func devices() ([]powhash.Device, error) {
	list, _, err := enumerate()
	return list, err
}

// enumerate skips a card that cannot be queried, so that one broken card does not hide the others.
func enumerate() (list []powhash.Device, handles []int32, err error) {
	if err := load(); err != nil {
		return nil, nil, err
	}
	var count int32
	if err := cu.DeviceCount(&count).while("counting devices"); err != nil {
		return nil, nil, err
	}
	var failure error
	for ordinal := range count {
		d, handle, err := describe(ordinal)
		if err != nil {
			failure = err
			continue
		}
		list, handles = append(list, d), append(handles, handle)
	}
	if len(list) == 0 {
		return nil, nil, cmp.Or(failure, fmt.Errorf("%w: CUDA finds no NVIDIA GPU", powhash.ErrUnavailable))
	}
	return list, handles, nil
}

func describe(ordinal int32) (d powhash.Device, handle int32, err error) {
	var (
		name, pci [256]byte
		memory    uintptr
	)
	if err := cu.DeviceGet(&handle, ordinal).while("finding a device"); err != nil {
		return d, 0, err
	}
	s := cmp.Or(cu.DeviceName(&name[0], int32(len(name)), handle), cu.DeviceMemory(&memory, handle))
	cu.DevicePCI(&pci[0], int32(len(pci)), handle) // a device need not have a PCI address
	return powhash.Device{
		Backend: backend,
		ID:      strconv.Itoa(int(ordinal)),
		Name:    driver.Text(name[:]),
		PCI:     strings.ToLower(driver.Text(pci[:])),
		GPU:     true,
		Memory:  int64(memory),
	}, handle, s.while("describing a device")
}

func open(want powhash.Device) (driver.Context, error) {
	list, handles, err := enumerate()
	if err != nil {
		return nil, err
	}
	for i, d := range list {
		if driver.Matches(d, want) {
			return openHandle(d, handles[i])
		}
	}
	return nil, driver.Missing(want)
}

func openHandle(d powhash.Device, handle int32) (driver.Context, error) {
	var version int32
	failure := cu.DriverVersion(&version)
	attr := func(which int32) int {
		var v int32
		failure = cmp.Or(failure, cu.DeviceAttr(&v, which, handle))
		return int(v)
	}
	props := driver.Props{
		Dialect:    driver.CUDA,
		GPU:        true,
		Integrated: attr(attrIntegrated) != 0,
		PTX:        10*attr(attrCapabilityMajor) + attr(attrCapabilityMinor),
		Units:      attr(attrMultiprocessors),
		UnitShared: attr(attrMultiprocessorShared),
		Warp:       attr(attrWarpSize),
		MaxGroup:   attr(attrMaxThreadsPerBlock),
		MaxShared:  attr(attrMaxSharedOptIn),
		MaxAlloc:   d.Memory,
	}
	if err := failure.while("describing the device"); err != nil {
		return nil, err
	}
	compiler, err := nvrtc.Find(props.PTX, int(version/1000))
	if err != nil {
		return nil, err
	}
	props.Identity = fmt.Sprintf("%s, sm_%d, CUDA %d, %v", d.Name, props.PTX, version, compiler)

	// The driver should sleep rather than spin in its own waits, as when it frees memory. It may
	// refuse if another part of the program set up the context first.
	cu.ContextFlags(handle, scheduleBlockingSync)
	c := &context{device: handle, props: props, compiler: compiler}
	if err := cu.ContextRetain(&c.handle, handle).while("opening the device"); err != nil {
		return nil, err
	}
	return c, nil
}
