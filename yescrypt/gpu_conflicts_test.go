package yescrypt

import (
	"context"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// A turn is one lane's part in one round. Round -1 is the last of the sub-block before.
type turn struct{ round, lane int }

// A conflict is a lookup of an entry that the same sub-block has written, or the round just
// before it. A GPU that runs the lanes side by side must notice those that it gets wrong.
type conflict struct{ reader, writer turn }

// allConflicts lists the kinds that the specification allows.
func allConflicts() (all []conflict) {
	var writers []turn
	for round := range 3 {
		for lane := range 4 {
			reader := turn{round, lane}
			if round == 0 {
				all = append(all, conflict{reader, turn{-1, 0}}) // whose S0 is now S1
			}
			for _, writer := range writers {
				all = append(all, conflict{reader, writer})
			}
			if round == 0 || lane < 2 {
				writers = append(writers, reader)
			}
		}
	}
	return all
}

// A conflictFinder watches the reference's lookups and writes.
type conflictFinder struct {
	writers map[*uint32]turn // of the entries written lately
	found   []conflict       // in this sub-block
	alone   map[conflict]int // how often each kind was the only one in its sub-block

	subBlocks int  // of this hash, so far
	wrapped   bool // a lone conflict was with the last entry of an S-box, when w first went back to 0
}

func (f *conflictFinder) watch(round, lane int, a, b, written []uint32) {
	for _, entry := range []*uint32{&a[0], &b[0]} {
		if writer, ok := f.writers[entry]; ok && (writer.round >= 0 || round == 0) {
			f.found = append(f.found, conflict{turn{round, lane}, writer})
		}
	}
	if written != nil {
		f.writers[&written[0]] = turn{round, lane}
	}
	if round == 2 && lane == 3 {
		f.endSubBlock()
	}
}

func (f *conflictFinder) endSubBlock() {
	if len(f.found) == 1 {
		f.alone[f.found[0]]++
		f.wrapped = f.wrapped || f.found[0].writer.round < 0 && f.subBlocks == sboxLen10
	}
	f.subBlocks++
	f.found = f.found[:0]
	for entry, writer := range f.writers {
		f.writers[entry] = turn{-1, writer.lane}
		if writer.round != 2 {
			delete(f.writers, entry)
		}
	}
}

// The inputs are chosen so that every kind of conflict occurs, many times, as the only conflict in its
// sub-block, since a second conflict could hide a failure to detect the first.
func TestSpeculationIsExact(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles kernels")
	}
	const times = 10
	const firstNonce = 1727                      // found by search, since a conflict as w wraps is rare
	p := Params{Version: Version10, N: 32, R: 9} // w wraps in the middle of a chunk
	finder := &conflictFinder{writers: map[*uint32]turn{}, alone: map[conflict]int{}}
	backend := p.refBackend()
	reference := backend.New(1, make([]byte, backend.Scratch(1))).(*refKernel)
	reference.watch = finder.watch

	var work []powhash.Work
	var want []powhash.Result
	kinds := allConflicts()
	for !finder.wrapped || slices.ContainsFunc(kinds, func(c conflict) bool { return finder.alone[c] < times }) {
		if len(work) == 1000 {
			t.Fatalf("some of the %d kinds do not occur: %v", len(kinds), finder.alone)
		}
		header := binary.LittleEndian.AppendUint32(make([]byte, 76), uint32(firstNonce+len(work)))
		clear(finder.writers)
		finder.subBlocks = 0
		digest, err := reference.sum(context.Background(), header)
		if err != nil {
			t.Fatal(err)
		}
		work, want = append(work, powhash.Work{Header: header}), append(want, powhash.Result{Digest: powhash.DigestFromLE(digest)})
	}
	if len(finder.alone) != len(kinds) {
		t.Fatalf("%d kinds occur, but only %d are listed", len(finder.alone), len(kinds))
	}

	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		got := make([]powhash.Result, len(work))
		h := conformance.Open(t, unchecked(p), powhash.Config{Device: d})
		if err := h.HashBatch(context.Background(), work, got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, conformance.CmpHashes); diff != "" {
			t.Errorf("HashBatch (-want +got), cut if long:\n%.2000s", diff)
		}
	})
}
