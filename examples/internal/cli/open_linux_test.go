package cli

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/scrypt"
)

func TestOpenSaysWhenTheProcessLimitLeavesTooLittle(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(32))
	status, _ := os.ReadFile("/proc/self/status")
	_, used, _ := strings.Cut(string(status), "VmData:")
	var kibibytes uint64
	_, _ = fmt.Sscan(used, &kibibytes)

	var before, now syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &before); err != nil {
		t.Fatal(err)
	}
	lowered := syscall.Rlimit{Cur: kibibytes<<10 + 2<<30, Max: before.Max}
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &lowered)
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_DATA, &before) }()
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &now); err != nil || now != lowered {
		t.Skip("the limit cannot be set, as under an emulator")
	}

	var warning string
	h, err := open(context.Background(), scrypt.Verium, powhash.Config{Backend: "reference"}, 100<<30, func(text string) { warning = text })
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	if !strings.Contains(warning, "wants 4096 MiB") || !strings.Contains(warning, "container's memory limit") {
		t.Errorf("%d threads, and the warning %q", h.Info().Threads, warning)
	}
}
