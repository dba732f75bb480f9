// Package cuda runs hashes on NVIDIA GPUs, on Linux and Windows.
//
// Build with -tags cuda, and pass one of [Devices] as Config.Device. The package
// needs no cgo. At run time it loads NVIDIA's driver and NVRTC 12 or 13, which
// it looks for under CUDA_PATH, then on Linux's library path or beside the
// program on Windows, and then in /usr/local/cuda.
//
// On Linux, a program that is built with the tag links to the C library
// dynamically. It still starts on a machine with no GPU.
package cuda

import "github.com/powhash/powhash"

// Devices lists the GPUs in the driver's order. If there are none, or the
// program was built without -tags cuda, the error wraps [powhash.ErrUnavailable]
// and says what is missing.
func Devices() ([]powhash.Device, error) { return devices() }
