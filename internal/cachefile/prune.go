package cachefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	sizeLimit = 2 << 30

	// FiroPoW compiles a kernel for every block. Those files must not evict a light
	// cache, so only small files are limited in number.
	countLimit = 256
	small      = 8 << 20

	// A file that is being written has this ending. After a while its writer
	// is taken to have died.
	partial   = ".partial"
	abandoned = time.Hour
)

// ours matches only what this package writes, since the folder may hold more.
var ours = regexp.MustCompile(`^powhash-[0-9a-f]{32}\.cache(\.\d+\.partial)?$`)

// prune removes the least recently used files, until the rest fit in limit bytes
// and countLimit allows one more file.
func (d Dir) prune(limit int64) {
	entries, _ := os.ReadDir(string(d))
	var files []fs.FileInfo
	for _, entry := range entries {
		if !ours.MatchString(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		switch {
		case err != nil:
		case !strings.HasSuffix(info.Name(), partial):
			files = append(files, info)
		case time.Since(info.ModTime()) > abandoned:
			d.remove(info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		limit -= file.Size()
		if limit < 0 || i+1 >= countLimit && file.Size() < small {
			d.remove(file)
		}
	}
}

// Another process may have removed the file first.
func (d Dir) remove(file fs.FileInfo) { _ = os.Remove(filepath.Join(string(d), file.Name())) }
