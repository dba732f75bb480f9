package yescrypt

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
)

// A stopCounter is a Stop that counts how often it is asked.
type stopCounter int

func (n *stopCounter) Err() error { *n++; return nil }

func TestEveryLoopChecksStop(t *testing.T) {
	const steps = 768 + 2048 + 684 // of the S-boxes' fill, SMix1 and SMix2
	for _, backend := range engine.SpecOf(Yespower).Backends(cpu.Host) {
		var checks stopCounter
		scratch, err := mem.Map(backend.Scratch(1))
		if err != nil {
			t.Fatal(err)
		}
		err = backend.New(1, scratch.Bytes).Hash(&checks, engine.Batch{Work: []powhash.Work{{Header: make([]byte, 80)}}, Out: make([]powhash.Result, 1)})
		scratch.Free()
		if err != nil || checks < steps/32 {
			t.Errorf("%s checked %d times in %d steps: %v", backend.Name, checks, steps, err)
		}
	}
}

func TestWidths(t *testing.T) {
	for _, c := range []struct {
		version      Version
		most, l1, l2 int
		want         []int
	}{
		{Version05, 3, 24 << 10, 128 << 10, []int{3, 2, 1}},
		{Version05, 3, 16 << 10, 128 << 10, []int{2, 1}},
		{Version05, 2, 8 << 10, 1 << 20, []int{1}},
		{Version10, 2, 16 << 10, 256 << 10, []int{2, 1}},
		{Version10, 2, 16 << 10, 128 << 10, []int{1}},
		{Version10, 2, 0, 0, []int{2, 1}},
		{Version10, 1, 0, 0, []int{1}},
	} {
		if diff := cmp.Diff(c.want, c.version.widths(c.most, c.l1, c.l2)); diff != "" {
			t.Errorf("the widths for %+v (-want +got):\n%s", c, diff)
		}
	}
}
