// Package customtest tests the Scan and the Kernel of a [custom.Params], as testing/fstest
// tests an fs.FS. It imports both drivers, which package custom does not.
package customtest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/cuda"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/opencl"
)

// Check compares Scan, and Kernel on every device of this machine, with Sum, at more length
// than New does: on some 65,000 inputs, or as many as Sum can hash in two seconds. With the
// cuda tag and NVRTC it also compiles Kernel for CUDA, which needs no card.
//
// It returns what it could try, such as "scan", "opencl (NVIDIA H100)" or "cuda (compiled)",
// whether that passed or not. What the machine lacks is no error, so look at tried if your
// test must not pass without a device.
func Check(ctx context.Context, p custom.Params) (tried []string, err error) {
	algorithm, err := custom.NewAlgorithm(p)
	if err != nil {
		return nil, err
	}
	c := checker{algorithm: algorithm, code: usercode.Of(algorithm)}
	if err := c.code.CheckSum(); err != nil || p.Scan == nil && p.Kernel == "" {
		return nil, err
	}
	if c.runs, err = longRuns(ctx, c.code); err != nil {
		return nil, err
	}
	if p.Scan != nil {
		tried = append(tried, "scan")
		// No device would open with a wrong Scan.
		if err := c.checkScan(ctx); err != nil {
			return tried, err
		}
	}
	if p.Kernel == "" {
		return tried, nil
	}

	// Each compiler has its own complaints, so one's failure does not hide the others'.
	var failures []error
	for _, d := range devices() {
		if !opens(d) {
			continue
		}
		tried = append(tried, fmt.Sprintf("%s (%s)", d.Backend, d.Name))
		failures = append(failures, c.checkDevice(ctx, d))
		if ctx.Err() != nil {
			return tried, ctx.Err()
		}
	}
	compiled, err := compileForCUDA(ctx, c.code)
	if compiled {
		tried = append(tried, "cuda (compiled)")
	}
	return tried, errors.Join(append(failures, err)...)
}

func devices() []powhash.Device {
	// Most machines lack a driver or both.
	byOpenCL, _ := opencl.Devices()
	byCUDA, _ := cuda.Devices()
	return slices.Concat(byOpenCL, byCUDA)
}

// opens is false for a card that its driver lists but cannot use, as CUDA cannot without NVRTC.
func opens(d powhash.Device) bool {
	opened, err := driver.Open(d)
	if err == nil {
		_ = opened.Close() // if that fails, so will the check
	}
	return !errors.Is(err, powhash.ErrUnavailable)
}
