package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/powhash/powhash"
)

func TestLines(t *testing.T) {
	limit := strings.Repeat("x", 20)
	text := "a\r\n\n" + limit + "\r\n" + limit + "y\n" + strings.Repeat(limit, 9) + "\nb\n" + limit + limit
	for ending, r := range map[string]io.Reader{
		"":        strings.NewReader(text),
		"timeout": io.MultiReader(iotest.OneByteReader(strings.NewReader(text)), iotest.ErrReader(iotest.ErrTimeout)),
	} {
		want := []string{"a\r\n", "\n", limit + "\r\n", "long", "long", "b\n", "long"}
		if ending != "" {
			want = append(want, ending)
		}
		var got []string
		for line, err := range Lines(r, len(limit)) {
			if errors.Is(err, ErrLongLine) {
				line = []byte("long")
			} else if err != nil {
				line = []byte(err.Error())
			}
			got = append(got, string(line))
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("lines (-want +got):\n%s", diff)
		}
	}
}

func TestRate(t *testing.T) {
	for rate, want := range map[Rate]string{0: "0.000 H/s", 5.7: "5.700 H/s", 999.97: "1.000 kH/s", 123456: "123.5 kH/s", 8.8e9: "8.800 GH/s"} {
		if rate.String() != want {
			t.Errorf("%g prints as %v, want %s", float64(rate), rate, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for text, want := range map[string]string{
		"010": "10", "0X1f": "31", "9223372036854775807": "9223372036854775807",
		"9223372036854775808": "too large", "18446744073709551616": "too large",
		"-1": "only digits", "1G": "only digits", "1,000": "only digits", "": "only digits",
	} {
		var n int64
		if err := Number(&n)(text); err == nil && fmt.Sprint(n) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %d, %v; want %s", text, n, err, want)
		}
	}
}

func TestSize(t *testing.T) {
	for text, want := range map[string]string{
		"4G": "4294967296", "4 gib": "4294967296", "4GB": "4294967296", "1.5k": "1536", "512Mi": "536870912", "1T": "1099511627776",
		"100": "100", "100B": "100", "0x1b": "27", "0.0001k": "1", "9223372036854775807": "9223372036854775807",
		"8388608T": "too large", "-1G": "want bytes", "4X": "want bytes", "1,5G": "want bytes", "G": "want bytes", "": "want bytes",
	} {
		var n int64
		if err := Size(&n)(text); err == nil && fmt.Sprint(n) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %d, %v; want %s", text, n, err, want)
		}
	}
}

func TestDistinct(t *testing.T) {
	card, again := powhash.Device{Backend: "cuda", PCI: "1"}, powhash.Device{Backend: "opencl", PCI: "1"}
	a, b := powhash.Device{Backend: "opencl", ID: "a"}, powhash.Device{Backend: "opencl", ID: "b"}
	got := Distinct([]powhash.Device{{}, card, a, again, b, a, {}})
	if diff := cmp.Diff([]powhash.Device{{}, card, a, b}, got); diff != "" {
		t.Errorf("Distinct (-want +got):\n%s", diff)
	}
}

func TestBrokenDriverGivesWayToItsTwin(t *testing.T) {
	broken, sound := powhash.Device{Backend: "cuda", PCI: "1"}, powhash.Device{Backend: "cuda", PCI: "2"}
	alone := powhash.Device{Backend: "cuda", PCI: "3"} // kept, so that opening it says what is wrong
	twin1, twin2 := powhash.Device{Backend: "opencl", PCI: "1"}, powhash.Device{Backend: "opencl", PCI: "2"}
	check := func(d powhash.Device) error {
		if d == broken || d == alone {
			return powhash.ErrUnavailable
		}
		return nil
	}
	got := Distinct(withoutBrokenTwins([]powhash.Device{broken, sound, alone, twin1, twin2}, check))
	if diff := cmp.Diff([]powhash.Device{sound, alone, twin1}, got); diff != "" {
		t.Errorf("devices (-want +got):\n%s", diff)
	}
}
