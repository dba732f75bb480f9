package sensor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
	"time"
)

// The files' names and units are from Linux's Documentation: hwmon/sysfs-interface.rst,
// gpu/amdgpu/thermal.rst, and ABI/testing/sysfs-driver-intel-*-hwmon.

const (
	fullPWM = 255

	// energyInterval is the time between two readings of an energy counter.
	energyInterval = 100 * time.Millisecond
)

// readHwmon reads the first of a card's hwmon folders that has a sensor. With
// an error, there are sensors but none gave a value, as when amdgpu has suspended an idle card.
func readHwmon(pciDevices fs.FS, address string) (_ Reading, failure error) {
	folders, _ := fs.Glob(pciDevices, address+"/hwmon/hwmon*") // an address makes no bad pattern
	for _, folder := range folders {
		h := &hwmon{files: pciDevices, folder: folder}
		if strings.HasPrefix(h.text("name"), "i915_gt") {
			continue // this folder covers one tile, and another covers the whole card
		}
		if reading := (Reading{h.celsius(), h.watts(), h.fanPercent()}); !reading.isUnknown() {
			return reading, nil
		}
		failure = cmp.Or(failure, h.failure)
	}
	return unknown(), failure
}

// An hwmon is a folder with one value in each file.
type hwmon struct {
	files   fs.FS
	folder  string
	failure error // why the first sensor that exists gave no value
}

// text is empty if the file is absent, or if its driver has no value now.
func (h *hwmon) text(name string) string {
	text, err := fs.ReadFile(h.files, path.Join(h.folder, name))
	if !errors.Is(err, fs.ErrNotExist) {
		h.failure = cmp.Or(h.failure, err)
	}
	return strings.TrimSpace(string(text))
}

// number returns the value of the first of the files that has one, or else NaN.
func (h *hwmon) number(names ...string) float64 {
	for _, name := range names {
		if n, err := strconv.ParseInt(h.text(name), 10, 64); err == nil {
			return float64(n)
		}
	}
	return math.NaN()
}

// Intel's xe driver has no first channel, and gives the package the second.
func (h *hwmon) celsius() float64 { return h.number("temp1_input", "temp2_input") / 1e3 }

func (h *hwmon) watts() float64 {
	if microwatts := h.number("power1_average", "power1_input"); !math.IsNaN(microwatts) {
		return microwatts / 1e6
	}
	// The first counter is the card's, and the second the package's.
	for _, counter := range []string{"energy1_input", "energy2_input"} {
		start := time.Now()
		before := h.number(counter)
		if math.IsNaN(before) {
			continue
		}
		time.Sleep(energyInterval)
		if microjoules := h.number(counter) - before; microjoules >= 0 {
			return microjoules / 1e6 / time.Since(start).Seconds()
		}
		h.failure = cmp.Or(h.failure, fmt.Errorf("%s runs backwards", counter))
	}
	return math.NaN()
}

func (h *hwmon) fanPercent() float64 {
	if duty := h.number("pwm1"); !math.IsNaN(duty) {
		if h.text("name") == "nouveau" {
			return duty // this driver counts in percent, and not from 0 to 255
		}
		return 100 * duty / fullPWM
	}
	if fastest := h.number("fan1_max"); fastest > 0 {
		return 100 * h.number("fan1_input") / fastest
	}
	return math.NaN()
}
