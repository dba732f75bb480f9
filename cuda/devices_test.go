//go:build cuda

package cuda

import (
	"errors"
	"strings"
	"testing"

	"github.com/powhash/powhash"
)

func TestDevicesOrWhatToInstall(t *testing.T) {
	list, err := Devices()
	if err != nil && (!errors.Is(err, powhash.ErrUnavailable) || !strings.Contains(err.Error(), "NVIDIA")) {
		t.Errorf("got %v", err)
	}
	if err == nil && (len(list) == 0 || list[0].Name == "" || list[0].Memory <= 0) {
		t.Errorf("got %+v", list)
	}
}
