//go:build cuda

package customtest

import (
	"context"

	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/nvrtc"
)

// compileForCUDA compiles the Kernel for an old and a new compute capability, since it may
// choose its code by PTX. Of each list it takes the first that this machine's NVRTC knows.
func compileForCUDA(ctx context.Context, code *usercode.Code) (compiled bool, err error) {
	for _, capabilities := range [][]int{{61, 75}, {120, 90}} {
		for _, capability := range capabilities {
			compiler, err := nvrtc.Find(capability, nvrtc.Newest)
			if err != nil {
				continue
			}
			if err := ctx.Err(); err != nil {
				return compiled, err
			}
			source, err := code.Source(driver.Props{Dialect: driver.CUDA, GPU: true, PTX: capability, Warp: 32, MaxGroup: 1024})
			if err != nil {
				return compiled, err
			}
			compiled = true
			if _, err := compiler.Build(source.Text); err != nil {
				return true, source.CompileError(err)
			}
			break
		}
	}
	return compiled, nil
}
