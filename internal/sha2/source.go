package sha2

import _ "embed"

// Source is SHA-256 for GPU kernels, to go between the prelude and a family's own.
//
//go:embed sha2.cl
var Source string
