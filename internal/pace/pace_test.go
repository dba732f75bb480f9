package pace

import (
	"testing"
	"time"
)

func TestPace(t *testing.T) {
	p := New(time.Second, 10, 5000)
	for i, step := range []struct {
		n    uint64
		took time.Duration
		want uint64
	}{
		{10, 0, 40},                       // growth is bounded
		{40, 300 * time.Millisecond, 130}, // a multiple of the grain
		{3, time.Microsecond, 130},        // a short, quick piece is ignored
		{100, 2 * time.Second, 50},        // a short, slow one is not
		{50, time.Hour, 10},               // never below the grain
		{10, time.Millisecond, 40},        // and up again
		{40_000, time.Nanosecond, 160},    // from the size, not from n
		{160, time.Millisecond, 640},
		{640, time.Millisecond, 2560},
		{2560, 100 * time.Millisecond, 5000}, // never above most
	} {
		if p.Observe(step.n, step.took); p.Size() != step.want {
			t.Fatalf("step %d: size %d, want %d", i, p.Size(), step.want)
		}
	}
	if size := New(time.Second, 100, 7).Size(); size != 7 {
		t.Errorf("with most below the grain, the size is %d", size)
	}
}
