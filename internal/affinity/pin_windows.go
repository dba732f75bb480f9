package affinity

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32               = windows.NewLazySystemDLL("kernel32.dll")
	groupCount             = kernel32.NewProc("GetActiveProcessorGroupCount")
	setThreadAffinityMask  = kernel32.NewProc("SetThreadAffinityMask")
	setThreadGroupAffinity = kernel32.NewProc("SetThreadGroupAffinity")
)

// groupAffinity is GROUP_AFFINITY.
type groupAffinity struct {
	mask  uintptr
	group uint16
	_     [3]uint16
}

// On Windows the process's affinity is separate from its first thread's, so any thread may be pinned.
func isMainThread() bool { return false }

// pin numbers CPUs through Windows' groups, of up to 64 each, one after another.
func pin(cpu int) error {
	thread := uintptr(windows.CurrentThread())
	groups, _, _ := groupCount.Call()
	for group := range uint16(groups) {
		if size := int(windows.GetActiveProcessorCount(group)); cpu >= size {
			cpu -= size
			continue
		}
		if uint16(groups) == 1 { // this call refuses a CPU outside the process's mask
			return failure(setThreadAffinityMask.Call(thread, 1<<cpu))
		}
		return failure(setThreadGroupAffinity.Call(thread, uintptr(unsafe.Pointer(&groupAffinity{mask: 1 << cpu, group: group})), 0))
	}
	return errors.New("the machine has no such CPU")
}

// unpin fails, since a thread that has been given one group cannot span them all again.
func unpin() bool { return false }

func failure(result, _ uintptr, err error) error {
	if result == 0 {
		return err
	}
	return nil
}
