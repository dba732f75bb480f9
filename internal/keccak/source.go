package keccak

import _ "embed"

// Source is Keccak-f[1600] for GPU kernels, to go between the prelude and a
// family's own.
//
//go:embed keccak.cl
var Source string
