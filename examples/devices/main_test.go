package main

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/sensor"
)

func TestEveryFamilyAndDriverIsAccountedFor(t *testing.T) {
	var out strings.Builder
	if err := run(nil, &out); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"sha256d .* reference", "scrypt .* reference", "yespower .* reference", "kawpow .* reference", "(no )?cuda:.+", "(no )?opencl:.+"} {
		if !regexp.MustCompile("(?m)^" + line + "$").MatchString(out.String()) {
			t.Errorf("no line %q in:\n%s", line, &out)
		}
	}
}

func TestCells(t *testing.T) {
	if got := cells(sensor.Reading{Celsius: 61.4, Watts: math.NaN(), FanPercent: 0}); got != "61 C\t-\t0%" {
		t.Errorf("got %q", got)
	}
}

func TestStateSaysWhatIsMissing(t *testing.T) {
	card := drivertest.CardNamed("gtx1070").Compiler(func(string) error { return errors.New("install a compiler") })
	card.PCI = "0000:01:00.0"
	got := state(card, []powhash.Device{{Backend: "cuda", ID: "3", PCI: card.PCI}})
	if !strings.HasSuffix(got, "the same card as cuda:3, cannot hash: install a compiler") {
		t.Error(got)
	}
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		conformance.SkipUnlessLong(t, "it compiles a kernel")
		if got := state(d, nil); got != cli.DeviceName(d)+" is ready" {
			t.Error(got)
		}
	})
}
