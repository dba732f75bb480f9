// Package opencl runs hashes on any device with an OpenCL 1.2 driver, on Linux,
// Windows and macOS.
//
// Pass one of [Devices] as Config.Device. The package needs no cgo: it loads the
// system's OpenCL library at run time. On Linux, a program that imports it links
// to the C library dynamically. It still starts on a machine with no OpenCL.
//
// Listing devices loads every installed driver into the process. PoCL then takes
// over some signals, such as SIGUSR1.
package opencl

import (
	"fmt"
	"slices"
	"sync"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
)

const backend = "opencl"

func init() { driver.Register(backend, open) }

// Devices lists the devices of every platform, GPUs first. If there are none,
// the error wraps [powhash.ErrUnavailable] and says what to install.
func Devices() ([]powhash.Device, error) {
	found, err := enumerate()
	if err != nil {
		return nil, err
	}
	var gpus, others []powhash.Device
	for _, d := range found {
		if d.GPU {
			gpus = append(gpus, d.Device)
		} else {
			others = append(others, d.Device)
		}
	}
	return slices.Concat(gpus, others), nil
}

// enumerating lets one caller list devices at a time. A runtime finds its devices on the
// first call, and meanwhile PoCL tells other callers that it has none.
var enumerating sync.Mutex

func enumerate() ([]device, error) {
	enumerating.Lock()
	defer enumerating.Unlock()
	if err := load(); err != nil {
		return nil, err
	}
	var found []device
	for i, platform := range handles(cl.Platforms) {
		for j, handle := range handles(func(room uint32, list *uintptr, n *uint32) status {
			return cl.Devices(platform, deviceTypeAll, room, list, n)
		}) {
			found = append(found, describe(fmt.Sprintf("%d.%d", i, j), handle))
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w: OpenCL finds no device; install your GPU's OpenCL driver, or PoCL for a CPU; Mesa's Rusticl needs RUSTICL_ENABLE set to its driver, such as radeonsi", powhash.ErrUnavailable)
	}
	return found, nil
}

// handles lists platforms or devices. OpenCL reports an empty list as an error, and a broken
// platform should not hide the others, so any failure gives an empty list.
func handles(get func(room uint32, list *uintptr, n *uint32) status) []uintptr {
	var n uint32
	if get(0, nil, &n) != 0 || n == 0 {
		return nil
	}
	list := make([]uintptr, n)
	if get(n, &list[0], nil) != 0 {
		return nil
	}
	return list
}

func open(want powhash.Device) (driver.Context, error) {
	found, err := enumerate()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(found, func(d device) bool { return d.matches(want) })
	if i < 0 {
		return nil, driver.Missing(want)
	}
	return retainContext(found[i])
}
