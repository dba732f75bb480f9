package mem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapRegion(size int) (Region, error) {
	const usual = windows.MEM_RESERVE | windows.MEM_COMMIT
	var address uintptr
	var err error
	if page := largePage(); page > 0 && uintptr(size) >= page {
		// It fails when physical memory is fragmented, and small pages are only slower.
		address, _ = windows.VirtualAlloc(0, (uintptr(size)+page-1)&^(page-1), usual|windows.MEM_LARGE_PAGES, windows.PAGE_READWRITE)
	}
	if address == 0 {
		address, err = windows.VirtualAlloc(0, uintptr(size), usual, windows.PAGE_READWRITE)
	}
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
