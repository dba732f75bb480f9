package cli

import (
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/scrypt"
	"github.com/powhash/powhash/yescrypt"
)

func TestAdviceAboutCUDA(t *testing.T) {
	for _, c := range []struct {
		algorithm     powhash.Algorithm
		backend, name string
		times         int
	}{
		{yescrypt.Yespower, "opencl", "NVIDIA H100 80GB HBM3", 1},
		{yescrypt.YescryptR32, "opencl", "Tesla T4", 1},
		{yescrypt.Yespower, "cuda", "NVIDIA H100 80GB HBM3", 0},
		{yescrypt.Yespower, "opencl", "gfx1030", 0},
		{yescrypt.Yespower, "", "", 0},
		{scrypt.Verium, "opencl", "NVIDIA H100 80GB HBM3", 0},
	} {
		var ad adviser
		var said strings.Builder
		for range 2 {
			ad.advise(c.algorithm, powhash.Device{Backend: c.backend, Name: c.name}, func(text string) { said.WriteString(text) })
		}
		if strings.Count(said.String(), "-tags cuda") != c.times {
			t.Errorf("%s on %s %q: it said %q", c.algorithm.Name(), c.backend, c.name, said.String())
		}
	}
}
