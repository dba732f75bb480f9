//go:build !cuda

package cuda

import (
	"errors"
	"strings"
	"testing"

	"github.com/powhash/powhash"
)

func TestErrorNamesTheTag(t *testing.T) {
	if _, err := Devices(); !errors.Is(err, powhash.ErrUnavailable) || !strings.Contains(err.Error(), "-tags cuda") {
		t.Errorf("got %v", err)
	}
}
