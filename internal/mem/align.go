//go:build !windows

package mem

import "unsafe"

// aligned returns b from its first address that is a multiple of align.
func aligned(b []byte, align int) []byte {
	return b[-uintptr(unsafe.Pointer(unsafe.SliceData(b)))&uintptr(align-1):]
}
