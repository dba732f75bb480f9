package cli

import (
	"fmt"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/cuda"
	"github.com/powhash/powhash/opencl"
)

// A Driver is a way to reach GPUs.
type Driver struct {
	Name    string
	Devices func() ([]powhash.Device, error)
}

// Drivers lists the drivers, with the one to prefer first.
var Drivers = []Driver{{"cuda", cuda.Devices}, {"opencl", opencl.Devices}}

// DeviceName returns the name that FindDevice takes, such as "cuda:0".
func DeviceName(d powhash.Device) string { return d.Backend + ":" + d.ID }

// FindDevice returns the named device. A driver's name alone means its first.
func FindDevice(name string) (powhash.Device, error) {
	driverName, id, _ := strings.Cut(strings.ToLower(strings.TrimSpace(name)), ":")
	for _, driver := range Drivers {
		if driver.Name != driverName {
			continue
		}
		devices, err := driver.Devices()
		if err != nil {
			return powhash.Device{}, err
		}
		for _, d := range devices {
			if id == "" || id == d.ID {
				return d, nil
			}
		}
	}
	return powhash.Device{}, fmt.Errorf("no device %q: give cuda, opencl, or a name that examples/devices lists", name)
}

// GPUs returns every GPU once, even if both drivers list it.
func GPUs() (gpus []powhash.Device) {
	seen := map[string]bool{}
	for _, driver := range Drivers {
		devices, _ := driver.Devices() // most machines lack one of the drivers
		for _, d := range devices {
			if d.GPU && (d.PCI == "" || !seen[d.PCI]) {
				gpus, seen[d.PCI] = append(gpus, d), true
			}
		}
	}
	return gpus
}

// Describe says where a Hasher runs.
func Describe(info powhash.Info) string {
	switch {
	case info.Device != powhash.Device{}:
		return fmt.Sprintf("%s, %s", DeviceName(info.Device), info.Device.Name)
	case info.Threads == 1:
		return info.Backend + ", 1 thread"
	}
	return fmt.Sprintf("%s, %d threads", info.Backend, info.Threads)
}
