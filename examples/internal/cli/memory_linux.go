package cli

import (
	"fmt"
	"os"
	"strings"
)

// freeMemory returns the bytes that the machine has free, or zero if that is unknown. The
// library itself keeps to the limits of the process and its container.
func freeMemory() int64 {
	meminfo, _ := os.ReadFile("/proc/meminfo")
	_, available, _ := strings.Cut(string(meminfo), "MemAvailable:")
	var kibibytes int64
	_, _ = fmt.Sscan(available, &kibibytes)
	return kibibytes << 10
}
