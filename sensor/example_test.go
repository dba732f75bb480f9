package sensor_test

import (
	"fmt"
	"log"

	"github.com/powhash/powhash/opencl"
	"github.com/powhash/powhash/sensor"
)

func ExampleRead() {
	devices, err := opencl.Devices()
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range devices {
		reading, err := sensor.Read(d)
		if err != nil {
			fmt.Println(err)
			continue
		}
		// A comparison with NaN is false, so a card with no thermometer is never too hot.
		fmt.Printf("%s: %.0f W, too hot: %v\n", d.Name, reading.Watts, reading.Celsius > 85)
	}
}
