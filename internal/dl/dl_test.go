package dl

import (
	"strings"
	"testing"
)

func TestTypedPointerResultIsRefused(t *testing.T) {
	var api struct {
		Allocate func(size uintptr) *byte `c:"malloc"`
	}
	if err := (Library{}).Bind(&api); err == nil || !strings.Contains(err.Error(), "typed pointer") {
		t.Errorf("got %v", err)
	}
}
