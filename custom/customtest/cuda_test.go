//go:build cuda

package customtest

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/powhash/powhash/custom/internal/toycoin"
	"github.com/powhash/powhash/internal/nvrtc"
	"github.com/powhash/powhash/internal/testing/conformance"
)

func TestCUDAWithoutACard(t *testing.T) {
	if _, err := nvrtc.Find(75, nvrtc.Newest); err != nil {
		conformance.Skip(t, "nvrtc", err)
	}
	p := toycoin.Short.Params()
	right := p.Kernel
	for want, edit := range map[string][2]string{
		"":                        {"", ""},
		"Kernel(11)":              {"// The end.", "digest[0] = rotate(digest[0], 0u);"}, // which only OpenCL has
		"function needs FUNCTION": {"FUNCTION u64 stir", "u64 stir"},
		"only_for_new_cards":      {"// The end.", "\n#if PTX >= 90\nonly_for_new_cards;\n#endif"},
	} {
		p.Kernel = strings.Replace(right, edit[0], edit[1], 1)
		tried, err := Check(context.Background(), p)
		if !slices.Contains(tried, "cuda (compiled)") || (err == nil) != (want == "") || err != nil && !says(err, want) {
			t.Errorf("want %q; got %q: %v", want, tried, err)
		}
	}
}
