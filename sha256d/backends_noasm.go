//go:build purego || !(amd64 || arm64)

package sha256d

func methods() []method { return []method{generic} }
