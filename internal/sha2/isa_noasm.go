//go:build purego || !(amd64 || arm64)

package sha2

func (ISA) blocks(s *State, p []byte) { blocksGeneric(s, p) }

func (ISA) compress(s *States, b *Block, lane int) { compressGeneric(s, b, lane) }
