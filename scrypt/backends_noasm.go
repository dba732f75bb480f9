//go:build purego || !(amd64 || arm64)

package scrypt

func methods() []method { return []method{generic} }
