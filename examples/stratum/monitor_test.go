package main

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/sensor"
)

// mineWithSensor mines on card 0, whose temperature the test sets, and on the other devices,
// which have no sensor. Below zero, the sensor fails.
func mineWithSensor(t *testing.T, celsius *atomic.Int64, others []powhash.Device, args ...string) *scriptedPool {
	return rig{adjust: func(o *options) {
		fake(o, nil, append(others, card(0))...)
		o.heat.every = time.Millisecond
		o.heat.read = func(d powhash.Device) (sensor.Reading, error) {
			unknown := sensor.Reading{Celsius: math.NaN(), Watts: math.NaN()}
			if d != card(0) {
				return unknown, powhash.ErrUnavailable
			}
			if c := celsius.Load(); c >= 0 {
				return sensor.Reading{Celsius: float64(c), Watts: 200}, nil
			}
			return unknown, errors.New("the card is lost")
		}
	}}.mineOn(t, listen(t), args...)
}

func TestMaxTempPausesACard(t *testing.T) {
	var celsius atomic.Int64
	celsius.Store(81)
	p := mineWithSensor(t, &celsius, nil, "--max-temp=80")
	p.start("01", oneZero)
	p.awaitLog("fake:0 pauses at 81 C")
	p.awaitLog("mining for")
	p.log.clear()
	p.awaitLog("fake:0 0.000 H/s, 81 C, 200 W, 0.000 H/J, paused")
	if shares := p.sync(); len(shares) > 0 {
		t.Fatal("a card that was hot from the start has mined")
	}

	celsius.Store(80)
	p.awaitLog("fake:0 goes on at 80 C")
	p.share("j")

	// The pause stops a running search, and outlasts a sensor's failure and a new job.
	celsius.Store(95)
	p.awaitLog("fake:0 pauses at 95 C")
	p.acceptAll(p.sync())
	p.awaitHeldShare()
	p.acceptAll(p.sync())
	celsius.Store(-1)
	p.awaitLog("fake:0 gives no temperature")
	p.notify("next", true)
	p.awaitHeldShare()
	if shares := p.sync(); len(shares) > 0 {
		t.Fatalf("a paused card sent %d shares", len(shares))
	}
	celsius.Store(60)
	p.share("next")
}

func TestMaxTempLeavesOtherDevicesMining(t *testing.T) {
	var celsius atomic.Int64
	celsius.Store(90)
	p := mineWithSensor(t, &celsius, []powhash.Device{{}, card(1)}, "-max-temp", "80")
	p.awaitLog("cpu has no sensor, so -max-temp will not pause it")
	p.awaitLog("fake:1 has no sensor, so -max-temp will not pause it")
	p.start("01", oneZero)
	p.share("j")
}

func TestStatusShowsSensorsWithoutALimit(t *testing.T) {
	var celsius atomic.Int64
	celsius.Store(99)
	p := mineWithSensor(t, &celsius, []powhash.Device{card(1)})
	p.start("01", oneZero)
	p.share("j")
	p.awaitLog("H/J")
	line := regexp.MustCompile(`; fake:1 [\d.]+ k?H/s; fake:0 [\d.]+ k?H/s, 99 C, 200 W, [\d.]+ H/J\n`)
	if log := p.log.String(); !line.MatchString(log) || strings.Contains(log, "-max-temp") {
		t.Error("the log is wrong")
	}
}

func TestHashesAJouleUseThePeriodsMeanPower(t *testing.T) {
	nan := math.NaN()
	then := cardState{wattsSum: 1000, wattsCount: 10}
	for want, now := range map[string]cardState{
		", 64 C, 250 W, 120.0 kH/J": {Reading: sensor.Reading{Celsius: 64, Watts: 50}, wattsSum: 2000, wattsCount: 14},
		", 300 W, 100.0 kH/J":       {Reading: sensor.Reading{Celsius: nan, Watts: 300}, wattsSum: 1000, wattsCount: 10},
		", 64 C":                    {Reading: sensor.Reading{Celsius: 64, Watts: nan}, wattsSum: 1000, wattsCount: 10},
	} {
		if got := describeCard(then, now, 30e6); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
