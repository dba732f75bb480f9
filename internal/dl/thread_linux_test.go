package dl

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Without cgo, purego starts every thread of a program that imports it. With its
// v0.10 on arm64, the end of one crashes the program.
func TestProgramOutlivesAThread(t *testing.T) {
	thread := os.Getpid()
	for thread == os.Getpid() { // the main thread never ends
		started := make(chan int)
		go func() {
			runtime.LockOSThread()
			started <- unix.Gettid()
		}()
		thread = <-started
	}
	for range 1000 {
		if _, err := os.Stat("/proc/self/task/" + strconv.Itoa(thread)); err != nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the thread did not end")
}

// A daemon that drops its privileges calls this, which must reach every thread.
func TestProgramMayCallSetuid(t *testing.T) {
	if err := syscall.Setuid(os.Getuid()); err != nil {
		t.Error(err)
	}
}
