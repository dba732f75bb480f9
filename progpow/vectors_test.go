package progpow

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/hex"
	"encoding/json"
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

// runVectors takes the presets side by side, since each epoch is a serial build
// of seconds. A real dataset is too much for a device that is not a GPU.
func runVectors(t *testing.T, vectors []conformance.Vector) {
	holdFirstEpochs(t)
	t.Parallel()
	only := func(v conformance.Vector, c powhash.Config) bool {
		return c.Backend != "" || c.Device.GPU && conformance.Long() && hasRoom(c.Device, v)
	}
	for _, a := range presets {
		own := slices.DeleteFunc(slices.Clone(vectors), func(v conformance.Vector) bool { return v.Algorithm != a })
		own = affordable(a, own)
		if len(own) > 0 {
			t.Run(a.Name(), func(t *testing.T) {
				t.Parallel()
				conformance.VectorCase{Only: only}.Run(t, own)
			})
		}
	}
}

// hasRoom reports whether a device can hold a vector's dataset, with some to spare.
func hasRoom(d powhash.Device, v conformance.Vector) bool {
	variant := v.Algorithm.(*Algorithm).variant
	number, _, _ := variant.SeedEpoch(v.Height)
	_, entries := variant.dag.Counts(number)
	return int64(entries)*entrySize < d.Memory-d.Memory/16
}

// firstEpochs is how many epochs, from 0, have their vectors checked without POWHASH_LONG.
func firstEpochs() uint64 {
	if testing.Short() {
		return 1
	}
	return 2
}

// holdFirstEpochs has their caches built once: presets share a cache for so long as a Hasher holds it.
func holdFirstEpochs(t *testing.T) {
	last := firstEpochs()*KawPow.Params().EpochLength - 1
	if err := conformance.Open(t, KawPow, powhash.Config{}).Prepare(context.Background(), 0, last); err != nil {
		t.Fatal(err)
	}
}

// affordable returns those of a preset's vectors that this run has time for.
func affordable(a *Algorithm, vectors []conformance.Vector) []conformance.Vector {
	if conformance.Long() {
		return vectors
	}
	early := slices.DeleteFunc(slices.Clone(vectors), func(v conformance.Vector) bool {
		return v.Height >= firstEpochs()*a.Params().EpochLength
	})
	if testing.Short() {
		return early[:min(len(early), 1)]
	}
	if len(early) == 0 {
		// Real blocks are all in late epochs.
		return vectors[:min(len(vectors), 1)]
	}
	return early
}

func TestVectors(t *testing.T) { runVectors(t, conformance.ParseVectors(t, computedVectors)) }

func TestRealBlocks(t *testing.T) { runVectors(t, conformance.ParseVectors(t, blocks)) }

// TestPublicVectors has the whole headers too, so that it builds their epochs once.
func TestPublicVectors(t *testing.T) {
	vectors := conformance.PublicVectors(t, "progpow.jsonl", blocks)
	vectors = append(vectors, publicRelatives(t)...)
	var rows []json.RawMessage
	if err := json.Unmarshal(conformance.PublicFile(t, "progpow-headers.json"), &rows); err != nil {
		t.Fatal(err)
	}
	known := slices.Concat(vectors, conformance.ParseVectors(t, blocks))
	for _, v := range checkHeaders(t, rows) {
		if !slices.ContainsFunc(known, func(k conformance.Vector) bool { return k.Result == v.Result }) {
			vectors = append(vectors, v)
		}
	}
	runVectors(t, vectors)
}

// publicRelatives returns this family's rows of a file that it shares with yespower.
func publicRelatives(t *testing.T) (vectors []conformance.Vector) {
	for _, row := range bytes.Split(conformance.PublicFile(t, "relatives.jsonl"), []byte("\n")) {
		if bytes.Contains(row, []byte(`"mix":`)) {
			vectors = append(vectors, conformance.ParseVector(t, row))
		}
	}
	if len(vectors) == 0 {
		t.Error("relatives.jsonl has no row of ProgPoW")
	}
	return vectors
}

func TestParseRealHeaders(t *testing.T) {
	checkHeaders(t, bytes.Split(bytes.TrimSpace(blocks), []byte("\n")))
}

// checkHeaders checks ParseHeader on the rows that have a whole header, and returns their vectors.
func checkHeaders[Row ~[]byte](t *testing.T, rows []Row) (vectors []conformance.Vector) {
	for _, row := range rows {
		var whole struct{ Raw string }
		if err := json.Unmarshal(row, &whole); err != nil {
			t.Fatal(err)
		}
		if whole.Raw == "" {
			continue
		}
		v := conformance.ParseVector(t, row)
		work, mix, err := ParseHeader(fromHex(t, whole.Raw))
		if err != nil || !bytes.Equal(work.Header, v.Header) || work.Height != v.Height || mix != v.Mix {
			t.Errorf("%s: read as %x at %d with mix %x, %v", v.Note, work.Header, work.Height, mix, err)
		}
		vectors = append(vectors, v)
	}
	if len(vectors) == 0 {
		t.Error("no row has a whole header")
	}
	return vectors
}

func TestVectorsWithFullDataset(t *testing.T) {
	conformance.SkipUnlessLong(t, "it builds a dataset of 1 GiB")
	t.Parallel()
	vectors := slices.DeleteFunc(conformance.ParseVectors(t, computedVectors), func(v conformance.Vector) bool {
		return v.Algorithm != ProgPoW093 || v.Height >= 30000
	})
	conformance.VectorCase{
		Config: powhash.Config{FullDataset: true},
		Only:   func(_ conformance.Vector, c powhash.Config) bool { return c.Backend == ProgPoW093.Backends()[0] },
	}.Run(t, vectors)
}

func fromHex(t *testing.T, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(text)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestScreen(t *testing.T) {
	for _, v := range conformance.ParseVectors(t, slices.Concat(computedVectors, blocks)) {
		share := powhash.Share{Work: v.Work, Mix: v.Mix, Target: v.Digest.BE()}
		if got := v.Algorithm.Screen(share); got != powhash.Unverified {
			t.Errorf("%s at %d: %v with its digest as the target", v.Algorithm.Name(), v.Height, got)
		}
		for i := 31; ; i-- {
			share.Target[i]--
			if share.Target[i] != 0xff {
				break
			}
		}
		if got := v.Algorithm.Screen(share); got != powhash.AboveTarget {
			t.Errorf("%s at %d: %v with a target one below its digest", v.Algorithm.Name(), v.Height, got)
		}
		if n := testing.AllocsPerRun(50, func() { v.Algorithm.Screen(share) }); n > 0 {
			t.Errorf("Screen allocates %v times", n)
		}
	}
}
