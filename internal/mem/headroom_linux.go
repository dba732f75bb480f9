package mem

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// headroom returns how many more bytes the process may map and touch before it meets a limit
// of its own or of its container. The ledger is locked.
func headroom() int64 {
	root := os.DirFS("/")
	status, _ := fs.ReadFile(root, "proc/self/status")
	least := min(
		rlimit(unix.RLIMIT_DATA)-field(status, "VmData:")<<10,
		rlimit(unix.RLIMIT_AS)-field(status, "VmSize:")<<10,
	)
	if left := cgroupHeadroom(root, field(status, "RssAnon:")<<10); left < noLimit {
		least = min(least, left-untouched())
	}
	return least
}

// noLimit is above any real limit, and below the huge number that cgroup v1 shows for no limit.
const noLimit = 1 << 60

func rlimit(resource int) int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return math.MaxInt64
	}
	return int64(min(limit.Cur, math.MaxInt64))
}

// field returns the number after a name that begins a line, or zero.
func field(text []byte, name string) (number int64) {
	_, rest, _ := strings.Cut("\n"+string(text), "\n"+name)
	_, _ = fmt.Sscan(rest, &number)
	return number
}

// untouched returns the bytes of the process's Regions that a cgroup has not been charged for.
func untouched() (total int64) {
	page := os.Getpagesize()
	for _, region := range ledger.regions {
		resident := make([]byte, (len(region)+page-1)/page)
		_, _, _ = unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&region[0])), uintptr(len(region)), uintptr(unsafe.Pointer(&resident[0])))
		total += int64(bytes.Count(resident, []byte{0})) * int64(page)
	}
	return total
}

// A hierarchy names the files of the memory controller in one version of cgroups.
type hierarchy struct {
	mount  string
	limits []string // files; past memory.high the kernel throttles the process hard
	used   []string // fields of memory.stat; the page cache is left out, since the kernel reclaims it
}

var (
	version1 = hierarchy{"sys/fs/cgroup/memory", []string{"memory.limit_in_bytes"}, []string{"total_rss ", "total_shmem "}}
	version2 = hierarchy{"sys/fs/cgroup", []string{"memory.max", "memory.high"}, []string{"anon ", "shmem "}}
)

// cgroupHeadroom returns the least headroom of the process's cgroup and its ancestors. The walk
// includes the root, where a container may have its own cgroup mounted although
// /proc/self/cgroup gives the host's path.
func cgroupHeadroom(root fs.FS, ownBytes int64) int64 {
	least := int64(math.MaxInt64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for _, line := range strings.Split(string(groups), "\n") {
		fields := strings.SplitN(line, ":", 3) // the hierarchy, its controllers, and the path
		var h hierarchy
		switch {
		case len(fields) < 3:
			continue
		case fields[1] == "":
			h = version2
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			h = version1
		default:
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			least = min(least, h.headroom(root, group, ownBytes))
			if group == "/" {
				break
			}
		}
	}
	return least
}

// headroom returns a group's limit less the memory of all its processes. That memory is taken
// to be at least ownBytes, this process's, in case memory.stat cannot be read.
func (h hierarchy) headroom(root fs.FS, group string, ownBytes int64) int64 {
	least := int64(math.MaxInt64)
	for _, file := range h.limits {
		text, _ := fs.ReadFile(root, path.Join(h.mount, group, file))
		if limit, err := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64); err == nil { // it may say "max"
			least = min(least, limit)
		}
	}
	if least >= noLimit {
		return math.MaxInt64
	}
	stat, _ := fs.ReadFile(root, path.Join(h.mount, group, "memory.stat"))
	var used int64
	for _, name := range h.used {
		used += field(stat, name)
	}
	return least - max(used, ownBytes)
}
