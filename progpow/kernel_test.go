package progpow

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
)

//go:embed testdata/program-3000.txt
var program3000 string

func TestProgram3000(t *testing.T) {
	var want []string
	for _, line := range strings.Split(strings.TrimSpace(program3000), "\n") {
		if !strings.HasPrefix(line, "#") {
			want = append(want, strings.Join(strings.Fields(line), " "))
		}
	}
	for a, height := range map[*Algorithm]uint64{ProgPoW093: 30000, ProgPoW094: 30009, KawPow: 9002, EvrProgPow: 9000, FiroPoW: 3000} {
		var p program
		p.generate(a.variant, height)
		var got []string
		for i, s := range p.steps() {
			kind, b, name, rot := "math", fmt.Sprint(s.b), opNames[s.op], fmt.Sprint(s.rot)
			if s.op >= opCache {
				kind, b, name = name, "-", "-"
			}
			if s.merge < mergeRotlXor {
				rot = "-"
			}
			got = append(got, fmt.Sprintf("%d %s %d %s %d %s %s %s", i, kind, s.a, b, s.dst, name, mergeNames[s.merge], rot))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the program of %s at %d (-want +got):\n%s", a.Name(), height, diff)
		}
	}
}

func TestSelfTestHasEveryStep(t *testing.T) {
	var p program
	_, known := selfTest()
	p.generate(selfTestVariant, known.Height)
	seen := map[any]bool{}
	for _, s := range p.steps() {
		seen[s.op], seen[s.merge] = true, true
	}
	if len(seen) != len(opNames)+len(mergeNames) {
		t.Errorf("it has only %v", seen)
	}
}

// edgeWord leans towards values that a hash all but never meets, such as zero.
func edgeWord(random *rand.Rand) uint32 {
	bit := uint32(1) << random.UintN(32)
	return []uint32{0, bit, bit - 1, -bit, ^bit, random.Uint32(), random.Uint32() / bit}[random.IntN(7)]
}

func TestStepsOnEdgeValues(t *testing.T) {
	for _, m := range fastBackends {
		t.Run(m.isa.Name, func(t *testing.T) {
			if !m.available {
				conformance.Skip(t, m.isa.Name, "this machine lacks it")
			}
			random := rand.New(rand.NewPCG(2, 2))
			tab := new(table)
			for i := range tab {
				tab[i] = random.Uint32()
			}
			for i := range len(opNames) * len(mergeNames) * 31 {
				s := newStep(op(i%len(opNames)), uint8(random.IntN(laneWords)), uint8(random.IntN(6)), uint8(random.IntN(6)), merge(i%merges), uint8(1+i%31))
				checkStep(t, m.runOne, 1, s, tab, random)
				if m.runQuad != nil {
					checkStep(t, m.runQuad, quad, s, tab, random)
				}
			}
		})
	}
}

func checkStep(t *testing.T, run func([]registers, []*entry, []step, *table, int), hashes int, s step, tab *table, random *rand.Rand) {
	regs, entries, r := make([]registers, hashes), make([]*entry, hashes), random.IntN(lanes)
	want := make([][lanes][maxRegisters]uint32, hashes)
	for h := range regs {
		var items [entryItems]dag.Row
		for i := range entryItems * dag.RowWords {
			items[i/dag.RowWords][i%dag.RowWords] = random.Uint32()
		}
		entries[h] = new(entry)
		entries[h].set(&items)
		for l := range lanes {
			for i := range 6 {
				regs[h][i][l] = edgeWord(random)
				want[h][l][i] = regs[h][i][l]
			}
			at := laneWords * (l ^ r)
			refRun([]step{s}, &want[h][l], tab, items[at/dag.RowWords][at%dag.RowWords:])
		}
	}
	run(regs, entries, []step{s}, tab, r)
	for h := range regs {
		for i := range 6 * lanes {
			if reg, l := i/lanes, i%lanes; regs[h][reg][l] != want[h][l][reg] {
				t.Fatalf("%+v on %d hashes: register %d of lane %d is %#x, want %#x", s, hashes, reg, l, regs[h][reg][l], want[h][l][reg])
			}
		}
	}
}

// agree fails unless h hashes a few inputs at each height as the reference does.
func agree(t *testing.T, h powhash.Hasher, count int, heights ...uint64) {
	t.Helper()
	var work []powhash.Work
	for _, height := range heights {
		for nonce := range uint64(count) {
			work = append(work, NewWork([32]byte{1, 31: 2}, nonce<<40|height, height))
		}
	}
	got, want := make([]powhash.Result, len(work)), make([]powhash.Result, len(work))
	reference := conformance.Open(t, h.Info().Algorithm, powhash.Config{Backend: engine.Reference})
	defer reference.Close()
	if err := reference.HashBatch(context.Background(), work, want); err != nil {
		t.Fatal(err)
	}
	if err := h.HashBatch(context.Background(), work, got); err != nil {
		t.Fatalf("%s at %v: %v", h.Info().Backend, heights, err)
	}
	if diff := cmp.Diff(want, got, conformance.CmpHashes); diff != "" {
		t.Fatalf("%s at %v (-want +got):\n%s", h.Info().Backend, heights, diff)
	}
}

// extremes returns variants at both ends of what NewAlgorithm takes.
func extremes() (least, most *Algorithm) {
	least, most = tiny(ProgPoW092), tiny(FiroPoW)
	least.variant.Registers, least.variant.CacheLoads, least.variant.MathSteps = 2, 0, 0
	most.variant.Registers, most.variant.CacheLoads, most.variant.MathSteps, most.variant.dag.Parents = 31, maxSteps, maxSteps, 272
	return least, most
}

// With 9 to 15 light hashes in flight, a kernel resumes at a parent that is no multiple of 16.
func TestKernelsResumeAnywhere(t *testing.T) {
	a := tiny(KawPow)
	a.variant.dag.Parents = 512
	for _, backend := range slices.DeleteFunc(a.Backends(), func(name string) bool { return name == engine.Reference }) {
		agree(t, conformance.Open(t, a, powhash.Config{Backend: backend, Threads: 1}), 9, 0)
	}
}

// The kernel for a single hash computes register 0 early, and some programs merge into that register twice.
func TestLoneHashInManyPeriods(t *testing.T) {
	for _, a := range []*Algorithm{tiny(KawPow), tiny(MeowPow)} {
		h := conformance.OpenReady(t, a, powhash.Config{FullDataset: true, Threads: 1}, 0)
		var p program
		for height, words := uint64(0), 0; words != 1<<laneWords-1; height += a.variant.Period {
			p.generate(a.variant, height)
			_, merging := p.split()
			for _, s := range merging {
				if s.dst == 0 && words>>s.a&1 == 0 {
					words |= 1 << s.a
					agree(t, h, 1, height)
				}
			}
		}
	}
}

// The kernel for a single hash has special cases for the first and last rounds, and the lane that picks the DAG entry wraps at round 16.
func TestOtherRounds(t *testing.T) {
	counts := []int{1, 2, 17}
	if conformance.Long() {
		counts = append(counts, maxRounds)
	}
	for _, rounds := range counts {
		a := withRounds(rounds)
		for _, backend := range slices.DeleteFunc(a.Backends(), func(name string) bool { return name == engine.Reference }) {
			for _, full := range []bool{false, true} {
				h := conformance.OpenReady(t, a, powhash.Config{Backend: backend, Threads: 1, FullDataset: full}, 0)
				agree(t, h, 1, 0)
				agree(t, h, quad, 0)
			}
		}
	}
}

func TestSelfTestCoversTheFullDataset(t *testing.T) {
	// Only the full dataset is written through Arrange.
	broken := newVariant(selfTestVariant.Params, selfTestVariant.dag.Sizes)
	broken.dag.Arrange = func([]byte, []dag.Row) {}
	spec := *engine.SpecOf(KawPow)
	spec.SelfTest = func() (engine.Spec, engine.Answer) {
		_, known := selfTest()
		return broken.spec("broken", spec.Diff1), known
	}
	a := engine.NewAlgorithm(KawPow, spec)
	conformance.Open(t, &a, powhash.Config{Backend: "generic"})
	_, err := a.New(context.Background(), powhash.Config{Backend: "generic", FullDataset: true})
	if err == nil || !strings.Contains(err.Error(), "self-test") {
		t.Errorf("got %v", err)
	}
}

func TestExtremeParams(t *testing.T) {
	least, most := extremes()
	for _, backend := range KawPow.Backends() {
		c := powhash.Config{Backend: backend, Threads: 1}
		agree(t, conformance.Open(t, least, c), quad+1, 0, 50)
		if backend != engine.Reference && !testing.Short() {
			agree(t, conformance.Open(t, most, c), width/2, 1<<63, 1<<64-1)
			c.FullDataset = true
			agree(t, conformance.OpenReady(t, least, c, 0), quad+1, 0)
		}
	}
}
