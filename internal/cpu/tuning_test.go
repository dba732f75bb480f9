package cpu

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// The linker ignores a -X that names nothing, so a run for another core says which it meant.
func TestRequiredCore(t *testing.T) {
	required := strings.Split(os.Getenv("POWHASH_REQUIRE"), ",")
	if !slices.Contains(required, "zen4") && !slices.Contains(required, "zen5") {
		t.Skip("no core is required")
	}
	if !slices.Contains(required, pretend) || SlowVectors != slices.Contains(required, "zen5") {
		t.Errorf("%v is required, but kernels are chosen for %q", required, core)
	}
}
