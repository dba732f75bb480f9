package main

import (
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/sensor"
)

const (
	// A card may report its mean power over the last second, so it must first work that long.
	settlingTime = time.Second

	sampleEvery = 200 * time.Millisecond
)

// wattsOf returns a function that reads a device's power, or gives NaN.
func wattsOf(d powhash.Device) func() float64 {
	return func() float64 {
		reading, _ := sensor.Read(d) // a rate is worth having without it
		return reading.Watts
	}
}

// measureSearch fills in the rate of a search and, if the device reports it, the mean power meanwhile.
func (r *row) measureSearch(least time.Duration, search func(least time.Duration) (cli.Rate, error), watts func() float64) (err error) {
	if hasSensor := watts() > 0; !hasSensor {
		r.Search, err = search(least)
		return err
	}
	if _, err := search(settlingTime); err != nil {
		return err
	}

	var total, samples float64
	var sampler cli.Group
	ended := make(chan struct{})
	sampler.Go(func() {
		for {
			if w := watts(); w > 0 {
				total, samples = total+w, samples+1
			}
			select {
			case <-ended:
				return
			case <-time.After(sampleEvery):
			}
		}
	})
	r.Search, err = search(least)
	close(ended)
	sampler.Wait()
	if samples > 0 {
		r.Watts = total / samples
		r.HashesPerJoule = float64(r.Search) / r.Watts
	}
	return err
}
