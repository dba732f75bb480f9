package cpu

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/cpuid/v2"
)

func TestCoreOf(t *testing.T) {
	for _, c := range []struct {
		vendor cpuid.Vendor
		family int // as /proc/cpuinfo has it
		want   string
	}{{cpuid.AMD, 23, ""}, {cpuid.AMD, 25, "zen4"}, {cpuid.AMD, 26, "zen5"}, {cpuid.Intel, 26, ""}} {
		if got := coreOf(c.vendor, c.family); got != c.want {
			t.Errorf("%v family %d is %q, want %q", c.vendor, c.family, got, c.want)
		}
	}
}

// The linker ignores a -X that names nothing, so a run for another core says which it meant.
func TestRequiredCore(t *testing.T) {
	required := strings.Split(os.Getenv("POWHASH_REQUIRE"), ",")
	if !slices.Contains(required, "zen4") && !slices.Contains(required, "zen5") {
		t.Skip("no core is required")
	}
	if !slices.Contains(required, pretend) || SlowVectors != (amd64 && pretend == "zen5") {
		t.Errorf("%v is required, but the linker set %q, and SlowVectors is %v", required, pretend, SlowVectors)
	}
}
