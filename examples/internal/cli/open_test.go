package cli

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/scrypt"
)

func TestCPUs(t *testing.T) {
	for text, want := range map[string][]int{
		"0x55": {0, 2, 4, 6}, " 0X3 ": {0, 1}, "5": {0, 2}, "0x10000000000000001": {0, 64},
		"5,": {5}, "0, 2,4-6": {0, 2, 4, 5, 6}, "1,1": {1, 1}, "3-3": {3},
		"0": nil, "": nil, ",": nil, "ff": nil, "-1": nil, "3-1": nil, "0-4096": nil, "1-2-3": nil,
	} {
		var got []int
		if err := CPUs(&got)(text); (err == nil) != (want != nil) {
			t.Errorf("%q: the error is %v; want the CPUs %v", text, err, want)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("CPUs of %q (-want +got):\n%s", text, diff)
		}
	}
}

// Opening a Hasher maps none of the memory that it may use.
func TestOpenTakesWhatIsWanted(t *testing.T) {
	const threads, gibibyte = 20, 1 << 30 // at 128 MiB for each lane
	for _, c := range []struct {
		maxMemory, spare int64
		fails            bool
	}{
		{0, 1000 * gibibyte, false},
		{0, gibibyte, true},
		{gibibyte, 1000 * gibibyte, true},
	} {
		warned := false
		config := powhash.Config{Threads: threads, MaxMemory: c.maxMemory}
		h, err := open(context.Background(), scrypt.Verium, config, c.spare, func(string) { warned = true })
		if errors.Is(err, powhash.ErrMemory) != c.fails || warned {
			t.Errorf("%+v: %v, and warned is %v", c, err, warned)
		}
		if err == nil {
			h.Close()
		}
	}
}

func TestOpenSaysWhenItHasTooLittle(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(32))
	var warning string
	h, err := open(context.Background(), scrypt.Verium, powhash.Config{Backend: "reference"}, 3<<30, func(text string) { warning = text })
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	if h.Info().Threads != 24 || !strings.Contains(warning, "wants 4096 MiB for its full rate, and has at most 3072") {
		t.Errorf("%d threads, and the warning %q", h.Info().Threads, warning)
	}
}
