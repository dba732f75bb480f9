package mem

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

// headroom returns about how many bytes the process may map before it meets a limit of
// its job object, which is how Windows limits a container. The job's other processes are not
// counted. With no limit, the result is more than any machine has.
func headroom() int64 {
	var job windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// It fails for a process that is in no job, and leaves no flag set.
	_ = windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&job)), uint32(unsafe.Sizeof(job)), nil)
	least, flags := uint64(math.MaxInt64), job.BasicLimitInformation.LimitFlags
	if flags&windows.JOB_OBJECT_LIMIT_PROCESS_MEMORY != 0 {
		least = min(least, uint64(job.ProcessMemoryLimit))
	}
	if flags&windows.JOB_OBJECT_LIMIT_JOB_MEMORY != 0 {
		least = min(least, uint64(job.JobMemoryLimit))
	}
	return int64(least) - committed()
}

var getProcessMemoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

// committed returns the process's bytes that count towards a job's limits.
func committed() int64 {
	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, pageFaults uint32
		_                [6]uintptr
		pagefileUsage, _ uintptr
	}
	counters.size = uint32(unsafe.Sizeof(counters))
	_, _, _ = getProcessMemoryInfo.Call(uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), uintptr(counters.size))
	return int64(counters.pagefileUsage)
}
