//go:build unix

package mem

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapRegion(size int) (Region, error) {
	page := os.Getpagesize()
	align := page
	if size >= HugePage {
		align = HugePage
	}
	pages := (size + page - 1) &^ (page - 1)
	mapping, err := unix.Mmap(-1, 0, page+align+pages, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return Region{}, err
	}
	usable := aligned(mapping[page:], align)[:pages]
	if err := unix.Mprotect(usable, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		unmap(mapping)
		return Region{}, err
	}
	adviseHugePages(usable)
	return Region{usable[:size:size], mapping}, nil
}

// Unmapping a whole mapping cannot fail.
func unmap(mapping []byte) { _ = unix.Munmap(mapping) }
