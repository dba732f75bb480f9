package main

import (
	"context"
	"errors"
	"log"
	"math"
	"sync"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/sensor"
)

// readingsInAPause is the shortest pause. A die cools below the limit within a second,
// so a pause of one reading would fill the log.
const readingsInAPause = 5

// heatOptions say how cards are watched.
type heatOptions struct {
	maxCelsius float64 // zero is no limit
	every      time.Duration
	read       func(powhash.Device) (sensor.Reading, error)
}

var errNoTemperature = errors.New("its sensor reports no temperature")

// A monitor reads one device's sensors, and pauses its worker while it is too hot.
type monitor struct {
	heatOptions
	device    powhash.Device
	log       *log.Logger
	hasSensor bool
	blind     bool // the log has said that there is no temperature
	pausedFor int  // readings since the pause began

	mu        sync.Mutex
	state     cardState
	cooled    chan struct{}      // closed at the end of a pause
	interrupt context.CancelFunc // ends the worker's search
}

// A cardState is what a monitor knows at one time.
type cardState struct {
	sensor.Reading
	paused bool

	// The sum and the number of all readings of power give the mean over any period.
	wattsSum, wattsCount float64
}

// newMonitor takes a first reading, so that a card that is too hot does not start.
func newMonitor(device powhash.Device, o heatOptions, logger *log.Logger) *monitor {
	m := &monitor{heatOptions: o, device: device, log: logger, interrupt: func() {}}
	m.state.Reading = sensor.Reading{Celsius: math.NaN(), Watts: math.NaN()}
	err := errors.New("only cards are read")
	if device != (powhash.Device{}) {
		var reading sensor.Reading
		reading, err = m.read(device)
		if m.hasSensor = !errors.Is(err, powhash.ErrUnavailable); m.hasSensor {
			m.take(reading, err)
		}
	}
	if !m.hasSensor && m.maxCelsius > 0 {
		m.log.Printf("%s has no sensor, so -max-temp will not pause it: %v", deviceName(device), err)
	}
	return m
}

func (m *monitor) watch(ctx context.Context) {
	for m.hasSensor {
		select {
		case <-time.After(m.every):
			m.take(m.read(m.device))
		case <-ctx.Done():
			return
		}
	}
}

func (m *monitor) take(r sensor.Reading, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.Reading = r
	if !math.IsNaN(r.Watts) {
		m.state.wattsSum += r.Watts
		m.state.wattsCount++
	}
	if err == nil && math.IsNaN(r.Celsius) {
		err = errNoTemperature
	}
	if m.maxCelsius > 0 {
		m.applyLimit(r.Celsius, err)
	}
}

// applyLimit leaves a card as it is, mining or paused, while its temperature is unknown. The lock is held.
func (m *monitor) applyLimit(celsius float64, err error) {
	name := deviceName(m.device)
	m.pausedFor++
	switch {
	case err != nil && !m.blind:
		m.log.Printf("%s gives no temperature, so -max-temp can neither pause it nor let it go on: %v", name, err)
	case err != nil:
	case celsius > m.maxCelsius && !m.state.paused:
		m.state.paused, m.pausedFor, m.cooled = true, 0, make(chan struct{})
		m.interrupt()
		m.log.Printf("%s pauses at %.4g C, which is over -max-temp %g", name, celsius, m.maxCelsius)
	case celsius <= m.maxCelsius && m.state.paused && m.pausedFor >= readingsInAPause:
		m.state.paused = false
		close(m.cooled)
		m.log.Printf("%s goes on at %.4g C", name, celsius)
	}
	m.blind = err != nil
}

// whileCool waits for the end of any pause, or of the job. It returns a context that ends
// with the job or at the next pause.
func (m *monitor) whileCool(job context.Context) (context.Context, context.CancelFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for m.state.paused && job.Err() == nil {
		cooled := m.cooled
		m.mu.Unlock()
		select {
		case <-cooled:
		case <-job.Done():
		}
		m.mu.Lock()
	}
	ctx, cancel := context.WithCancel(job)
	m.interrupt = cancel
	return ctx, cancel
}

func (m *monitor) snapshot() cardState {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state
}
