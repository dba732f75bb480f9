package affinity

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func isMainThread() bool { return unix.Gettid() == os.Getpid() }

func pin(cpu int) error {
	// The kernel would let a thread leave the set that taskset gave the process.
	var set unix.CPUSet
	if err := unix.SchedGetaffinity(os.Getpid(), &set); err != nil {
		return err
	}
	if !set.IsSet(cpu) {
		return fmt.Errorf("it is not among the %d that the process may use; taskset can allow more", set.Count())
	}
	set.Zero()
	set.Set(cpu)
	return unix.SchedSetaffinity(0, &set)
}

// unpin gives the thread the process's CPUs again, and reports whether it could. Ending
// the thread instead would crash a program whose purego does not suit its Go.
func unpin() bool {
	var set unix.CPUSet
	return unix.SchedGetaffinity(os.Getpid(), &set) == nil && unix.SchedSetaffinity(0, &set) == nil
}
