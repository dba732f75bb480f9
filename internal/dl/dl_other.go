//go:build !((linux || darwin || windows) && (amd64 || arm64))

package dl

import "errors"

var errPlatform = errors.New("GPUs need Linux, Windows or macOS, on amd64 or arm64")

func open(string) (uintptr, error) { return 0, errPlatform }

func lookup(uintptr, string) (uintptr, error) { return 0, errPlatform }

func register(any, uintptr) {}
