package sensor

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/powhash/powhash/internal/dl"
)

// status is an nvmlReturn_t.
type status int32

// From nvml.h.
const (
	errInvalidArgument status = 2
	errNotSupported    status = 3
	errNoPermission    status = 4
	errNotFound        status = 6
	errGPUIsLost       status = 15
	errResetRequired   status = 16

	temperatureOfDie = 0
)

// nvml is from nvml.h, which says that its functions are safe for concurrent use. CUDA 13
// deprecates nvmlDeviceGetTemperature, but older drivers lack its successor.
type nvml struct {
	Init        func() status                                       `c:"nvmlInit_v2"`
	ErrorString func(s status) string                               `c:"nvmlErrorString"`
	ByAddress   func(address string, card *uintptr) status          `c:"nvmlDeviceGetHandleByPciBusId_v2"`
	Celsius     func(card uintptr, sensor int32, to *uint32) status `c:"nvmlDeviceGetTemperature"`
	Milliwatts  func(card uintptr, to *uint32) status               `c:"nvmlDeviceGetPowerUsage"`
	FanPercent  func(card uintptr, to *uint32) status               `c:"nvmlDeviceGetFanSpeed"`
}

// loadNVML never shuts NVML down, since starting it takes far longer than a reading.
var loadNVML = sync.OnceValues(func() (*nvml, error) {
	library, err := dl.Open(nvmlNames()...)
	if err != nil {
		return nil, err
	}
	n := new(nvml)
	if err := library.Bind(n); err != nil {
		return nil, err
	}
	if s := n.Init(); s != 0 {
		return nil, n.failure(s)
	}
	return n, nil
})

func nvmlNames() []string {
	if runtime.GOOS != "windows" {
		return []string{"libnvidia-ml.so.1"}
	}
	// Today's drivers put it in System32, and older ones in a folder of their own.
	names := []string{"nvml.dll"}
	if programs := os.Getenv("ProgramW6432"); filepath.IsAbs(programs) {
		names = append(names, filepath.Join(programs, "NVIDIA Corporation", "NVSMI", "nvml.dll"))
	}
	return names
}

// errNoSensor means that NVML has nothing for a card, as opposed to a card that has failed.
var errNoSensor = errors.New("it has no readings for that card")

func (n *nvml) read(address string) (Reading, error) {
	var card uintptr
	switch s := n.ByAddress(address, &card); s {
	case 0:
	case errNotFound, errInvalidArgument, errNotSupported, errNoPermission:
		return Reading{}, fmt.Errorf("%w: %w", errNoSensor, n.failure(s))
	default:
		return Reading{}, n.failure(s)
	}

	var celsius, milliwatts, fanPercent uint32
	var lost, failed status
	// One sensor that fails does not hide the others.
	value := func(s status, read *uint32) float64 {
		switch s {
		case 0:
			return float64(*read)
		case errNotSupported, errNoPermission:
		case errGPUIsLost, errResetRequired:
			lost = cmp.Or(lost, s)
		default:
			failed = cmp.Or(failed, s)
		}
		return math.NaN()
	}
	reading := Reading{
		Celsius:    value(n.Celsius(card, temperatureOfDie, &celsius), &celsius),
		Watts:      value(n.Milliwatts(card, &milliwatts), &milliwatts) / 1000,
		FanPercent: value(n.FanPercent(card, &fanPercent), &fanPercent),
	}
	switch {
	case lost != 0:
		return Reading{}, n.failure(lost)
	case reading.isUnknown() && failed != 0:
		return Reading{}, n.failure(failed)
	case reading.isUnknown():
		return Reading{}, errNoSensor
	}
	return reading, nil
}

func (n *nvml) failure(s status) error { return fmt.Errorf("%s (error %d)", n.ErrorString(s), s) }
