package conformance

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// A Vector is a hash that an outside implementation or a real chain vouches for.
type Vector struct {
	Algorithm powhash.Algorithm
	powhash.Work
	powhash.Result
	Target powhash.Target // zero unless it is a real block whose target is known
	Note   string
}

// ParseVectors reads rows of JSON, one a line.
func ParseVectors(t testing.TB, rows []byte) (vectors []Vector) {
	t.Helper()
	for _, line := range bytes.Split(bytes.TrimSpace(rows), []byte("\n")) {
		vectors = append(vectors, ParseVector(t, line))
	}
	return vectors
}

// ParseVector reads one row.
func ParseVector(t testing.TB, row []byte) Vector {
	t.Helper()
	v, err := parseVector(row)
	if err != nil {
		t.Fatalf("%v, in the vector %s", err, row)
	}
	return v
}

func parseVector(line []byte) (v Vector, err error) {
	var row struct {
		Algorithm, Header, Nonce, Note string
		Height                         uint64
		Digest, Mix                    powhash.Digest
		Target                         powhash.Target
	}
	if err := json.Unmarshal(line, &row); err != nil {
		return v, err
	}
	v = Vector{Result: powhash.Result{Digest: row.Digest, Mix: row.Mix.BE()}, Target: row.Target, Note: row.Note}
	v.Height = row.Height
	if v.Header, err = hex.DecodeString(row.Header); err != nil {
		return v, err
	}
	if row.Nonce != "" {
		nonce, err := strconv.ParseUint(row.Nonce, 16, 64)
		if err != nil {
			return v, err
		}
		v.Header = binary.LittleEndian.AppendUint64(v.Header, nonce)
	}
	v.Algorithm, err = powhash.Lookup(row.Algorithm)
	return v, err
}

// Blocks reads the real blocks of the family whose package is in the folder.
func Blocks(t testing.TB, folder string) []Vector {
	t.Helper()
	rows, err := os.ReadFile(filepath.Join(folder, "testdata", "blocks.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return ParseVectors(t, rows)
}

// PublicVectors returns the rows of a [PublicFile], less those among the family's
// own blocks. It skips under -short, where the family's own rows are enough.
func PublicVectors(t testing.TB, name string, blocks []byte) []Vector {
	t.Helper()
	if testing.Short() {
		t.Skip("not under -short")
	}
	own := ParseVectors(t, blocks)
	return slices.DeleteFunc(ParseVectors(t, PublicFile(t, name)), func(v Vector) bool {
		return slices.ContainsFunc(own, func(block Vector) bool {
			return block.Algorithm.Name() == v.Algorithm.Name() && block.Result == v.Result
		})
	})
}

// PublicFile returns a file of other projects' vectors, which are not part of
// this module. They are in the folder that POWHASH_VECTORS names.
func PublicFile(t testing.TB, name string) []byte {
	t.Helper()
	folder := os.Getenv("POWHASH_VECTORS")
	if folder == "" {
		Skip(t, "public-vectors", "POWHASH_VECTORS is not set")
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// A VectorCase says where to run vectors.
type VectorCase struct {
	// Config is the base of each subject's.
	Config powhash.Config

	// Only, if not nil, picks the vectors for a subject, whose Config has a
	// Backend or a Device. Use it for rows that take too long there.
	Only func(Vector, powhash.Config) bool

	// Slow, if not nil, marks vectors to leave out under -short. They go
	// through Search and HashBatch, but not also through Hash.
	Slow func(Vector) bool
}

// Run checks Hash, HashBatch and Search against the vectors, on every backend
// and on a device of each driver.
func (c VectorCase) Run(t *testing.T, vectors []Vector) {
	if c.Slow == nil {
		c.Slow = func(Vector) bool { return false }
	}
	if testing.Short() {
		vectors = slices.DeleteFunc(slices.Clone(vectors), c.Slow)
	}
	byName := groupBy(vectors, func(v Vector) string { return v.Algorithm.Name() })
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		t.Run(name, func(t *testing.T) { c.runAlgorithm(t, byName[name]) })
	}
}

func groupBy[K comparable](vectors []Vector, key func(Vector) K) map[K][]Vector {
	groups := map[K][]Vector{}
	for _, v := range vectors {
		groups[key(v)] = append(groups[key(v)], v)
	}
	return groups
}

// runAlgorithm visits every subject at one height before the next, with their
// Hashers kept open, so that they share each epoch's build.
func (c VectorCase) runAlgorithm(t *testing.T, vectors []Vector) {
	a := vectors[0].Algorithm
	subjects := slices.Concat(cpuSubjects(a, c.Config), deviceSubjects(a, c.Config))
	hashers := make([]powhash.Hasher, len(subjects))
	byHeight := groupBy(vectors, func(v Vector) uint64 { return v.Height })
	for _, height := range slices.Sorted(maps.Keys(byHeight)) {
		for i, s := range subjects {
			rows := slices.DeleteFunc(slices.Clone(byHeight[height]), func(v Vector) bool {
				return s.missing == nil && c.Only != nil && !c.Only(v, s.config)
			})
			if len(rows) == 0 {
				continue
			}
			name, keeper := s.name, t
			if a.UsesHeight() {
				name = fmt.Sprintf("%s/%d", name, height)
			}
			t.Run(name, func(t *testing.T) {
				s.skipIfMissing(t)
				if hashers[i] == nil {
					h, err := a.New(context.Background(), s.config)
					if err != nil {
						t.Fatal(err)
					}
					if !a.UsesHeight() {
						keeper = t
					}
					keeper.Cleanup(func() { closeSound(keeper, h) })
					hashers[i] = h
				}
				fillDatasets(t, hashers[i], s.config, height)
				c.check(t, hashers[i], rows)
			})
		}
	}
}

func (c VectorCase) check(t *testing.T, h powhash.Hasher, vectors []Vector) {
	var work []powhash.Work
	var want []powhash.Result
	for _, v := range vectors {
		work, want = append(work, v.Work), append(want, v.Result)
	}
	checkBatch(t, h, work, want)

	for _, v := range vectors {
		if !c.Slow(v) {
			checkHash(t, h, v.Work, v.Result)
		}
		spec := engine.SpecOf(v.Algorithm)
		nonce := spec.Nonce(v.Header)
		target := cmp.Or(v.Target, v.Digest.BE())
		got := Solve(t, h, powhash.Job{Work: spec.WithNonce(v.Work, nonce^1), Target: target, Start: nonce, Count: 1})
		sameSolutions(t, v.Note, got, []powhash.Solution{{Nonce: nonce, Work: v.Work, Result: v.Result}})
	}
}
