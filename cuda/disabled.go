//go:build !cuda

package cuda

import (
	"fmt"

	"github.com/powhash/powhash"
)

func devices() ([]powhash.Device, error) {
	return nil, fmt.Errorf("%w: this program was built without CUDA; build it with -tags cuda", powhash.ErrUnavailable)
}
