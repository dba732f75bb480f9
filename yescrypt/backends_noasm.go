//go:build purego || !(amd64 || arm64)

package yescrypt

func methods() []method { return []method{generic} }
