// Package sensor reads a card's temperature, power and fan.
//
// An NVIDIA card is read through NVML, which comes with its driver, on Linux and
// Windows. Other cards are read through Linux's hwmon files. The package needs no cgo:
// it loads NVML at run time. On Linux, a program that imports it links to the C
// library dynamically. It still starts on a machine with no GPU.
package sensor

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"regexp"
	"strings"

	"github.com/powhash/powhash"
)

// A Reading is a card's state. A value that the card does not report is NaN, which
// encoding/json refuses.
//
// Celsius is of the GPU's die. Watts is what the driver counts: the whole board for
// NVIDIA, whose recent cards average it over a second, and the chip for AMD. FanPercent
// is mostly the speed that the fan is set to, which does not show a blocked fan. NVIDIA's
// may pass 100.
type Reading struct{ Celsius, Watts, FanPercent float64 }

// Read finds the card by its PCI address: through NVML, or Linux's hwmon. It changes
// nothing on the card, and is safe for concurrent use. A device with no sensor is
// [powhash.ErrUnavailable]. Any other error may pass, as when an idle card is asleep, so
// read again later. With an error, every value is NaN.
//
// Intel's cards count energy and not power, so reading one takes a tenth of a second.
func Read(d powhash.Device) (Reading, error) {
	return machine{loadNVML, os.DirFS("/sys/bus/pci/devices")}.read(d)
}

// A machine is the places where a card's sensors may be found.
type machine struct {
	nvml       func() (*nvml, error)
	pciDevices fs.FS
}

func (m machine) read(d powhash.Device) (Reading, error) {
	address, ok := pciAddress(d.PCI)
	if !ok {
		return unknown(), fmt.Errorf("%w: a sensor is found by a PCI address, such as 0000:65:00.0, but %.80q has %.40q",
			powhash.ErrUnavailable, d.Name, d.PCI)
	}
	library, absence := m.nvml()
	if absence == nil {
		reading, err := library.read(address)
		switch {
		case err == nil:
			return reading, nil
		case !errors.Is(err, errNoSensor):
			return unknown(), fmt.Errorf("sensor: %.80q at %s: NVML: %w", d.Name, address, err)
		}
		absence = err
	}
	switch reading, err := readHwmon(m.pciDevices, address); {
	case err != nil:
		return unknown(), fmt.Errorf("sensor: %.80q at %s gives no reading now, and may be asleep: hwmon: %w", d.Name, address, err)
	case !reading.isUnknown():
		return reading, nil
	}
	return unknown(), fmt.Errorf("%w: %.80q at %s has no sensor in Linux's hwmon, nor through NVML: %w",
		powhash.ErrUnavailable, d.Name, address, absence)
}

// A domain has four digits or more in Linux, and eight in nvidia-smi.
var pciPattern = regexp.MustCompile(`^0{0,4}([0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])$`)

// pciAddress returns an address as Linux writes it.
func pciAddress(text string) (address string, ok bool) {
	match := pciPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return "", false
	}
	return match[1], true
}

func unknown() Reading { return Reading{math.NaN(), math.NaN(), math.NaN()} }

func (r Reading) isUnknown() bool {
	return math.IsNaN(r.Celsius) && math.IsNaN(r.Watts) && math.IsNaN(r.FanPercent)
}
