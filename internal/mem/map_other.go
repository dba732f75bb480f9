//go:build !unix && !windows

package mem

import "os"

func mapRegion(size int) (Region, error) {
	page := os.Getpagesize()
	return Region{Bytes: aligned(make([]byte, size+page), page)[:size:size]}, nil
}

func unmap([]byte) {}
