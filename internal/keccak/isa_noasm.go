//go:build purego || !amd64

package keccak

func (ISA) permute(s *State) { permuteGeneric(s) }

func (ISA) permuteLanes(s *States, n int) { permuteLanesGeneric(s, n) }

func (ISA) permuteLanes800(s *States800, n int) { permuteLanesGeneric(s, n) }
