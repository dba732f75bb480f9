package ethash

import (
	_ "embed"
	"encoding/json"
	"flag"
	"math/big"
	"slices"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
)

var (
	//go:embed testdata/vectors.jsonl
	computedVectors []byte

	//go:embed testdata/blocks.jsonl
	blocks []byte
)

// runVectors takes the presets side by side, since each epoch is a serial build of
// seconds. A real dataset is too much for a device that is not a GPU.
func runVectors(t *testing.T, vectors []conformance.Vector, shortBelow, plainBelow uint64) {
	t.Parallel()
	only := func(_ conformance.Vector, c powhash.Config) bool {
		return c.Backend != "" || c.Device.GPU && conformance.Long()
	}
	for _, a := range presets {
		own := slices.DeleteFunc(slices.Clone(vectors), func(v conformance.Vector) bool {
			return v.Algorithm != a || testing.Short() && v.Height >= shortBelow || !conformance.Long() && v.Height >= plainBelow
		})
		if len(own) > 0 {
			t.Run(a.Name(), func(t *testing.T) {
				t.Parallel()
				conformance.VectorCase{Only: only}.Run(t, own)
			})
		}
	}
}

func TestVectors(t *testing.T) {
	runVectors(t, conformance.ParseVectors(t, computedVectors), 1, 60_000)
}

func TestRealBlocks(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds epochs")
	}
	runVectors(t, conformance.ParseVectors(t, blocks), 0, 11_700_001)
}

func TestPublicVectors(t *testing.T) {
	runVectors(t, conformance.PublicVectors(t, "ethash.jsonl", blocks), 0, 30_000)
}

// The whole headers are those of blocks in ethash.jsonl, so this checks only their targets
// and that their claims meet them.
func TestPublicHeaders(t *testing.T) {
	var rows []json.RawMessage
	if err := json.Unmarshal(conformance.PublicFile(t, "ethash-headers.json"), &rows); err != nil || len(rows) == 0 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for _, row := range rows {
		v := conformance.ParseVector(t, row)
		var header struct{ Difficulty string }
		_ = json.Unmarshal(row, &header) // ParseVector has read it
		difficulty, _ := new(big.Int).SetString(header.Difficulty, 10)
		target, err := TargetFromDifficulty(difficulty)
		verdict := v.Algorithm.Screen(powhash.Share{Work: v.Work, Mix: v.Mix, Target: target})
		if err != nil || target != v.Target || verdict != powhash.Unverified {
			t.Errorf("%s: the target %v, %v, %v", v.Note, target, verdict, err)
		}
	}
}

func TestVectorsWithFullDataset(t *testing.T) {
	conformance.SkipUnlessLong(t, "it builds a dataset of 1 GiB")
	t.Parallel()
	checkFullDataset(t, Ethash, 0, Ethash.Backends()[0])
}

var lateDataset = flag.Bool("late-dataset", false, "run TestVectorsPast4GiB, which takes minutes on two cores")

func TestVectorsPast4GiB(t *testing.T) {
	if !*lateDataset {
		t.Skip("it builds a dataset of 4.4 GiB; give -late-dataset to run it")
	}
	for _, m := range fastBackends {
		if m.available {
			checkFullDataset(t, Etchash, 25_800_000, m.isa.Name)
		}
	}
}

// checkFullDataset runs the vectors of the epoch that starts at a height.
func checkFullDataset(t *testing.T, a *Algorithm, first uint64, backend string) {
	_, _, last := a.variant.SeedEpoch(first)
	vectors := slices.DeleteFunc(conformance.ParseVectors(t, computedVectors), func(v conformance.Vector) bool {
		return v.Algorithm != a || v.Height < first || v.Height > last
	})
	t.Run(backend, func(t *testing.T) {
		conformance.VectorCase{
			Config: powhash.Config{FullDataset: true},
			Only:   func(_ conformance.Vector, c powhash.Config) bool { return c.Backend == backend },
		}.Run(t, vectors)
	})
}

func TestClaimedDigest(t *testing.T) {
	for _, v := range conformance.ParseVectors(t, slices.Concat(computedVectors, blocks)) {
		if got, err := v.Algorithm.(*Algorithm).ClaimedDigest(v.Work, v.Mix); got != v.Digest || err != nil {
			t.Errorf("%s at %d: %v, %v", v.Algorithm.Name(), v.Height, got, err)
		}
		share := powhash.Share{Work: v.Work, Mix: v.Mix, Target: conformance.Hardest}
		if n := testing.AllocsPerRun(50, func() { v.Algorithm.Screen(share) }); n > 0 || v.Algorithm.Screen(share) != powhash.AboveTarget {
			t.Errorf("Screen allocates %v times, or passes a weak share", n)
		}
	}
}
