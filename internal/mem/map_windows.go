package mem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapRegion(size int) (Region, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return Region{}, err
	}
	b := unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
	return Region{b, b}, nil
}

// Releasing a whole allocation cannot fail.
func unmap(mapping []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&mapping[0])), 0, windows.MEM_RELEASE)
}
