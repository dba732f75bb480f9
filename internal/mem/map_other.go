//go:build !unix && !windows

package mem

import "os"

func mapRegion(size int) (Region, error) {
	page := os.Getpagesize()
	mapping := make([]byte, size+page)
	return Region{aligned(mapping, page)[:size:size], mapping}, nil
}

func unmap([]byte) {}
