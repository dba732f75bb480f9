//go:build !linux && !windows

package mem

import "math"

// headroom knows of no limit on this system, and returns more than any machine has.
func headroom() int64 { return math.MaxInt64 }
