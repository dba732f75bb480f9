package engine_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/internal/mem"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/scrypt"
)

// leaveAvailable makes it seem that other Hashers have been promised all but so many bytes.
func leaveAvailable(t *testing.T, bytes int64) {
	limitMemory(t, uint64(bytes)+500<<20)
	var others mem.Promise
	t.Cleanup(others.Cancel)
	for mem.Available() > bytes {
		others.Make(1 << 20)
	}
}

// veriumLanes opens a Hasher that has 128 MiB in each lane, and returns the lanes of all its threads.
func veriumLanes(t *testing.T, c powhash.Config) int {
	t.Helper()
	info := conformance.Open(t, scrypt.Verium, c).Info()
	return info.Threads * info.Lanes
}

func TestLaterHashersOpenWithFewerLanes(t *testing.T) {
	for name, maxMemory := range map[string]int64{"default": 0, "past the limit": 1 << 40} {
		t.Run(name, func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
			leaveAvailable(t, 1120<<20)
			c := powhash.Config{MaxMemory: maxMemory}
			if first, second, third := veriumLanes(t, c), veriumLanes(t, c), veriumLanes(t, c); first != 5 || second != 2 || third != 1 {
				t.Errorf("they have %d, %d and %d lanes, want 5, 2 and 1", first, second, third)
			}
		})
	}
}

func TestLimitGrantsWhatIsAskedForAndFits(t *testing.T) {
	for name, c := range map[string]powhash.Config{"MaxMemory": {MaxMemory: 1 << 30}, "Threads": {Threads: 8}} {
		t.Run(name, func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
			leaveAvailable(t, 1400<<20)
			if lanes := veriumLanes(t, c); lanes != 8 {
				t.Errorf("it has %d lanes, want 8", lanes)
			}
		})
	}
}

func TestFailedNewKeepsNoMemory(t *testing.T) {
	leaveAvailable(t, 1000<<20)
	for name, c := range map[string]powhash.Config{
		"device": {Threads: 4, Device: powhash.Device{Backend: "none"}},
		"CPU":    {CPUs: []int{1 << 20, 1 << 20, 1 << 20, 1 << 20}},
	} {
		_, err := scrypt.Verium.New(context.Background(), c)
		if left := mem.Available(); !errors.Is(err, powhash.ErrUnavailable) || left < 750<<20 {
			t.Errorf("with no such %s: %v, and %v is available", name, err, mem.Size(left))
		}
	}
}

func TestRefusedCPUSuggestsTaskset(t *testing.T) {
	_, err := scrypt.Litecoin.New(context.Background(), powhash.Config{CPUs: []int{1 << 20}})
	if err == nil || !strings.Contains(err.Error(), "taskset") {
		t.Errorf("got %v", err)
	}
}

func openEthash(t *testing.T) powhash.Hasher {
	return conformance.Open(t, ethash.Ethash, powhash.Config{})
}

func hashInEpoch(h powhash.Hasher, epoch uint64) error {
	_, err := h.Hash(context.Background(), ethash.NewWork([32]byte{}, 0, epoch*30_000))
	return err
}

// The second Hasher plans to evict its cache, but the first keeps that in memory.
func TestBuildTakesNoMemoryThatOthersHave(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds epochs")
	}
	first, second := openEthash(t), openEthash(t)
	if err := errors.Join(hashInEpoch(first, 1), hashInEpoch(second, 1)); err != nil {
		t.Fatal(err)
	}
	leaveAvailable(t, 4<<20)
	blamesTheProcessLimit(t, hashInEpoch(second, 0))
}

func TestSharedCacheCountsOnceAgainstTheLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds epochs")
	}
	first, second, third := openEthash(t), openEthash(t), openEthash(t)
	if err := hashInEpoch(first, 0); err != nil {
		t.Fatal(err)
	}
	leaveAvailable(t, 4<<20)
	if err := errors.Join(hashInEpoch(second, 0), third.Prepare(context.Background(), 0, 0)); err != nil {
		t.Error(err)
	}
}

func TestInfoHasTheMaxMemoryThatWasGranted(t *testing.T) {
	leaveAvailable(t, 900<<20)
	for asked, want := range map[int64][2]int64{0: {400 << 20, 600 << 20}, 300 << 20: {300 << 20, 300 << 20}} {
		h := conformance.Open(t, scrypt.Verium, powhash.Config{MaxMemory: asked})
		if got := h.Info().MaxMemory; got < want[0] || got > want[1] {
			t.Errorf("asked for %d, it has %d, want from %d to %d", asked, got, want[0], want[1])
		}
		h.Close()
	}
	if got := openEthash(t).Info().MaxMemory; got != 0 {
		t.Errorf("with epochs it has %d", got)
	}
}
