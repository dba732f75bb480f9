package mem

import "golang.org/x/sys/unix"

// A kernel without huge pages refuses, and small pages are only slower.
func adviseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
