package ethash

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// The values are from other implementations, by way of the nodes' rule for sizes.
func TestEpochs(t *testing.T) {
	for _, c := range []struct {
		a                   *Algorithm
		number, first, last uint64
		rows, pages         int64
		seed                string
	}{
		{Ethash, 0, 0, 29_999, 262139, 8388593, "0000000000000000"},
		{Ethash, 1, 30_000, 59_999, 264179, 8454143, "290decd9548b62a8"},
		{EtchashMordor, 42, 2_520_000, 2_579_999, 348149, 11141113, "002440e15267eebd"},
		{Etchash, 389, 11_670_000, 11_699_999, 1058809, 33882103, "82232565de6c6216"},
		{Etchash, 195, 11_700_000, 11_759_999, 661483, 21168113, "e79f0f63030bf691"},
		{Etchash, 430, 25_800_000, 25_859_999, 1142783, 36569083, "364b2e765eed376d"},
		{longFromGenesis(t), 0, 0, 59_999, 262139, 8388593, "0000000000000000"},
		{longFromGenesis(t), 195, 11_700_000, 11_759_999, 661483, 21168113, "e79f0f63030bf691"},
	} {
		want := powhash.Epoch{Number: c.number, First: c.first, Last: c.last, CacheSize: 64 * c.rows, DatasetSize: 128 * c.pages}
		for _, height := range []uint64{c.first, c.last} {
			got, err := c.a.Epoch(height)
			seed, seedErr := c.a.EpochSeed(height)
			first, heightErr := c.a.HeightOfSeed(seed)
			if err := errors.Join(err, seedErr, heightErr); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: Epoch(%d) (-want +got):\n%s", c.a.Name(), height, diff)
			}
			if first != c.first || hex.EncodeToString(seed[:8]) != c.seed {
				t.Errorf("%s at %d: the seed %x of height %d; want %s... of height %d", c.a.Name(), height, seed, first, c.seed, c.first)
			}
		}
	}
	for a, height := range map[*Algorithm]uint64{Ethash: 32641 * 30000, Etchash: math.MaxUint64, {}: 0} {
		if got, err := a.Epoch(height); got != (powhash.Epoch{}) || !errors.Is(err, powhash.ErrHeight) {
			t.Errorf("%q at %d: %+v, %v", a.Name(), height, got, err)
		}
	}
}

func longFromGenesis(t *testing.T) *Algorithm {
	p := Etchash.Params()
	p.DoubleFrom = 1
	a, err := NewAlgorithm(p)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// The mixes are core-geth's, with ecip1099FBlock set to 0.
func TestLongEpochsFromGenesis(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds epochs")
	}
	h := conformance.Open(t, longFromGenesis(t), powhash.Config{})
	for height, want := range map[uint64]string{30_000: "c763d857", 60_000: "2ec44c17"} {
		if got, err := h.Hash(context.Background(), NewWork([32]byte{}, 0, height)); hex.EncodeToString(got.Mix[:4]) != want || err != nil {
			t.Errorf("at %d: %x, %v; want a mix that begins %s", height, got.Mix, err, want)
		}
	}
}

func TestSeedsOfNoEpoch(t *testing.T) {
	secondHalf, _ := Ethash.EpochSeed(11_730_000)
	if height, err := Ethash.HeightOfSeed(secondHalf); height != 11_730_000 || err != nil {
		t.Errorf("as Ethash's: %d, %v", height, err)
	}
	full, _ := NewAlgorithm(Params{EpochLength: 1, DatasetSize: dag.MaxSize})
	for a, seed := range map[*Algorithm][32]byte{Etchash: secondHalf, Ethash: {1}, full: dag.Seed(1), {}: {}} {
		if height, err := a.HeightOfSeed(seed); height != 0 || !errors.Is(err, powhash.ErrHeight) {
			t.Errorf("%q took the seed %x: %d, %v", a.Name(), seed, height, err)
		}
	}
}

func TestRefusedHeights(t *testing.T) {
	for _, c := range []struct {
		a      *Algorithm
		height uint64
		err    error
	}{
		{Ethash, math.MaxUint64, powhash.ErrHeight},
		{Etchash, math.MaxUint64, powhash.ErrHeight},
		{Ethash, 32641 * 30000, powhash.ErrHeight},
		{Etchash, 32641 * 30000, powhash.ErrMemory}, // its epochs are twice as long, so this height is still valid
		{Etchash, 32641 * 60000, powhash.ErrHeight},
	} {
		h := conformance.Open(t, c.a, powhash.Config{})
		if _, err := h.Hash(context.Background(), NewWork([32]byte{}, 0, c.height)); !errors.Is(err, c.err) {
			t.Errorf("%s at %d: %v, want %v", c.a.Name(), c.height, err, c.err)
		}
	}
}

// A buildLog records the caches that Hashers have built.
type buildLog struct {
	mu     sync.Mutex
	epochs []uint64
}

func (l *buildLog) note(p powhash.Progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.Done == p.Total {
		l.epochs = append(l.epochs, p.Epoch)
	}
}

func (l *buildLog) built() []uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.epochs)
}

func TestCachesAreSharedOnlyWhenTheSame(t *testing.T) {
	visits := []struct {
		params Params
		height uint64
		builds bool
	}{
		{shortEthash, 20, true},   // seed 2, size 2
		{shortEtchash, 20, false}, // the same
		{shortEtchash, 40, true},  // seed 4, size 2
		{shortEtchash, 51, false}, // the same
		{shortEthash, 40, true},   // seed 4, size 4
		{shortEtchash, 80, true},  // seed 8, size 4
	}
	hash := func(p Params, c powhash.Config, height uint64) (powhash.Hasher, powhash.Result) {
		h := conformance.Open(t, tiny(p), c)
		result, err := h.Hash(context.Background(), NewWork([32]byte{}, 0, height))
		if err != nil {
			t.Fatal(err)
		}
		return h, result
	}
	var alone []powhash.Result
	for _, v := range visits {
		h, result := hash(v.params, powhash.Config{}, v.height)
		alone = append(alone, result)
		h.Close()
	}
	// With a folder, each Hasher is closed first, so that only its file is left.
	for _, dir := range []string{t.TempDir(), ""} {
		for i, v := range visits {
			var log buildLog
			h, result := hash(v.params, powhash.Config{CacheDir: dir, Progress: log.note}, v.height)
			if dir != "" {
				h.Close()
			}
			if diff := cmp.Diff(alone[i], result, conformance.CmpHashes); diff != "" {
				t.Errorf("%+v in the folder %q: result (-want +got):\n%s", v, dir, diff)
			}
			if len(log.built()) > 0 != v.builds {
				t.Errorf("%+v in the folder %q: it built %v", v, dir, log.built())
			}
		}
	}
}

// When ECIP-1099 doubles the epoch length, epoch 3 is followed by epoch 2.
func TestFollowAcrossTheChange(t *testing.T) {
	var log buildLog
	before := dag.CacheCount()
	v := powhash.NewVerifier(conformance.Open(t, tiny(shortEtchash), powhash.Config{Progress: log.note}))
	for _, step := range []struct {
		height uint64
		built  []uint64
	}{{39, []uint64{3, 2}}, {40, []uint64{3, 2, 3}}, {59, []uint64{3, 2, 3}}, {60, []uint64{3, 2, 3, 4}}} {
		err := v.Follow(step.height, step.height)
		got, verifyErr := v.Verify(context.Background(), powhash.Share{Work: NewWork([32]byte{}, 0, step.height), Target: conformance.Easiest, NoMix: true})
		if err != nil || verifyErr != nil || got.Verdict != powhash.Accepted {
			t.Fatalf("at height %d: %v, %v, %v", step.height, got.Verdict, err, verifyErr)
		}
		conformance.Eventually(t, fmt.Sprint("it has built and kept ", step.built), func() bool {
			return slices.Equal(log.built(), step.built) && dag.CacheCount() == before+len(step.built)
		})
	}
}
