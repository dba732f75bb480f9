package yescrypt

// Unchecked admits tables too short for NewAlgorithm, which make quick tests.
func Unchecked(p Params) *Algorithm { return newAlgorithm(p.describe(), p) }
