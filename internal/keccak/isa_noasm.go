//go:build purego || !amd64

package keccak

func (ISA) permute(s *State) { permuteGeneric(s) }

func (ISA) permuteLanes(s *States, lane, _ int) { permuteLaneGeneric(s, lane) }
