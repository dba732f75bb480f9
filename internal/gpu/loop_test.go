package gpu

import (
	"testing"
	"time"
)

func TestLoopSlices(t *testing.T) {
	const aim = 10 * time.Millisecond
	var l Loop
	// Each step takes 10 µs for up to 100 threads, and longer in proportion for more.
	run := func(threads int) (steps uint64, took time.Duration) {
		s := l.next(threads, 1_000_000, aim)
		took, s.launches = time.Duration(s.steps)*100*time.Nanosecond*time.Duration(max(threads, 100)), 1
		s.ran(took)
		return s.steps, took
	}
	for i, want := range []uint64{1, 8, 64, 512, 1000, 1000} {
		if steps, _ := run(10); steps != want {
			t.Errorf("slice %d has %d steps, want %d", i, steps, want)
		}
	}
	for _, threads := range []int{10_000, 10_000, 1, 1, 1, 5000} {
		if _, took := run(threads); took > aim {
			t.Errorf("a slice for %d threads took %v", threads, took)
		}
	}
}
