package progpow

import (
	"slices"
	"unsafe"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/keccak"
	"github.com/powhash/powhash/internal/mem"
)

const (
	// width is how many hashes a kernel keeps in flight.
	width = dag.MaxItems / entryItems

	// A quad is four hashes that share the decoding of each step. Their registers
	// and the table fit in a 32 KiB cache.
	quad = 4
)

// registers are those of one hash: the specification's mix[lane][register], transposed. The
// spare register keeps neighbouring hashes' registers out of each other's cache sets.
type registers [maxRegisters + 1]vector

const registersSize = unsafe.Sizeof(registers{}) //nolint:unused // assembly reads it

// A workspace is a kernel's working memory. It has no pointers, so that Go's allocator
// puts no header before it, and it starts on a cache line.
type workspace struct {
	regs     [width]registers
	computed [width]entry // from the light cache
	seals    [width / keccak.Lanes]keccak.States800
	opened   [width]words // the start of each opening Keccak's output
	mixes    [width]words
	programs [width]program

	// rotated is a program with its dataset steps first, so that it runs from the
	// middle of one round to the middle of the next.
	rotated [longestProgram]step
}

// A kernel is a fast backend with its working memory, for use by one goroutine.
type kernel struct {
	*variant
	*fastBackend
	*workspace
	mixer   *dag.Mixer
	entries [width]*entry // the entry that each hash reads in this round

	// These belong to the batch being hashed.
	epoch   *dag.Epoch
	table   *table
	dataset []entry // the entries that are filled so far; none in light mode
}

func newKernel(v *variant, b *fastBackend) *kernel {
	return &kernel{variant: v, fastBackend: b, workspace: new(workspace), mixer: dag.NewMixer(b.isa)}
}

// Hash implements [engine.Kernel].
func (k *kernel) Hash(stop engine.Stop, b engine.Batch) error {
	k.epoch = dag.Of(b.Epoch)
	k.table, k.dataset = (*table)(k.epoch.Head), mem.View[entry](k.epoch.Filled())
	for from := 0; from < len(b.Work); from += width {
		work := b.Work[from:min(from+width, len(b.Work))]
		k.open(work)
		together := len(work)
		if k.isFull() {
			together = quad
		}
		for lo := 0; lo < len(work); lo += together {
			if err := k.mix(stop, lo, min(lo+together, len(work))); err != nil {
				return err
			}
		}
		k.close(work, b.Out[from:])
	}
	return nil
}

func (k *kernel) isFull() bool { return uint32(len(k.dataset)) == k.epoch.Entries.N() }

func (k *kernel) open(work []powhash.Work) {
	for h, w := range work {
		k.programs[h].generate(k.variant, w.Height)
		k.setSeal(h, k.opening(w.Header))
	}
	k.permuteSeals(len(work))
	for h := range work {
		k.opened[h] = k.sealed(h)
	}
}

func (k *kernel) close(work []powhash.Work, out []powhash.Result) {
	for h, w := range work {
		k.setSeal(h, k.closing(w.Header, k.opened[h], k.mixes[h]))
	}
	k.permuteSeals(len(work))
	for h := range work {
		out[h] = result(k.sealed(h), k.mixes[h])
	}
}

func (k *kernel) setSeal(h int, s state) {
	seals := &k.seals[h/keccak.Lanes]
	for i, word := range s {
		seals[i][h%keccak.Lanes] = word
	}
}

func (k *kernel) permuteSeals(n int) {
	for h := 0; h < n; h += keccak.Lanes {
		k.isa.Keccak.PermuteLanes800(&k.seals[h/keccak.Lanes], min(n-h, keccak.Lanes))
	}
}

func (k *kernel) sealed(h int) (w words) {
	for i := range w {
		w[i] = k.seals[h/keccak.Lanes][i][h%keccak.Lanes]
	}
	return w
}

// mix takes the hashes from lo up to hi from their openings to their mixes.
func (k *kernel) mix(stop engine.Stop, lo, hi int) error {
	if err := stop.Err(); err != nil {
		return err
	}
	for h := lo; h < hi; h++ {
		s0, s1 := k.seed(k.opened[h])
		z := fnv1a(fnvBasis, s0)
		k.fill(&k.regs[h], k.Registers, z, fnv1a(z, s1))
	}
	if hi-lo == 1 && k.isFull() {
		k.runAlone(lo)
	} else if err := k.runTogether(stop, lo, hi); err != nil {
		return err
	}
	for h := lo; h < hi; h++ {
		k.fold(&k.regs[h], k.Registers)
		folded := &k.regs[h][0]
		for i := range k.mixes[h] {
			k.mixes[h][i] = fnv1a(fnv1a(fnvBasis, folded[i]), folded[i+8])
		}
	}
	return nil
}

// runAlone takes one hash through the rounds on the full dataset. No other hash can hide the
// latency of memory, so it prefetches: it merges the one word that chooses the next entry
// ahead of the other words.
func (k *kernel) runAlone(h int) {
	computing, merging := k.programs[h].split()
	rotated := append(append(k.rotated[:0], merging...), computing...)
	choosing := slices.DeleteFunc(append(make([]step, 0, laneWords), merging...), func(s step) bool { return s.dst != 0 })
	regs, entries := k.regs[h:h+1], k.entries[h:h+1]

	entries[0] = k.prefetch(regs[0][0][0])
	if len(computing) > 0 {
		k.runOne(regs, entries, computing, k.table, 0)
	}
	last := uint(k.rounds() - 1)
	for r := range last {
		lane := (r + 1) % lanes
		word := regs[0][0][lane]
		for _, s := range choosing {
			word = refMerge(s, word, entries[0][s.a][lane^r%lanes])
		}
		next := k.prefetch(word)
		k.runOne(regs, entries, rotated, k.table, int(r%lanes))
		entries[0] = next
	}
	k.runOne(regs, entries, merging, k.table, int(last%lanes))
}

// runTogether takes the hashes from lo up to hi through the rounds, side by side.
func (k *kernel) runTogether(stop engine.Stop, lo, hi int) error {
	quads := k.quads(lo, hi)
	for r := range k.rounds() {
		if err := k.fetch(stop, lo, hi, r%lanes); err != nil {
			return err
		}
		for h := lo; h < hi; {
			run, n := k.runOne, 1
			if quads>>h&1 != 0 {
				run, n = k.runQuad, quad
			}
			run(k.regs[h:h+n], k.entries[h:h+n], k.programs[h].steps(), k.table, r%lanes)
			h += n
		}
	}
	return nil
}

// quads returns a mask with a bit set for each hash that has the same program as the next three.
func (k *kernel) quads(lo, hi int) (starts uint32) {
	alike := 0
	for h := hi - 1; h >= lo; h-- {
		alike++
		if h+1 < hi && k.programs[h].number != k.programs[h+1].number {
			alike = 1
		}
		if alike >= quad && k.runQuad != nil {
			starts |= 1 << h
		}
	}
	return starts
}

// prefetch returns the entry of the full dataset that a word chooses, and starts reading it.
func (k *kernel) prefetch(word uint32) *entry {
	e := &k.dataset[k.epoch.Entries.Mod(word)]
	prefetchEntry(e)
	return e
}

// fetch finds or computes the entry that one lane of each hash chooses.
func (k *kernel) fetch(stop engine.Stop, lo, hi, lane int) error {
	if k.isFull() {
		for h := lo; h < hi; h++ {
			k.entries[h] = k.prefetch(k.regs[h][0][lane])
		}
		return nil
	}
	var choices [width]uint32
	missing := 0
	for h := lo; h < hi; h++ {
		choice := k.regs[h][0][lane]
		if k.epoch.Entries.Mod(choice) < uint32(len(k.dataset)) {
			k.entries[h] = k.prefetch(choice)
		} else {
			choices[missing], k.entries[h] = choice, &k.computed[missing]
			missing++
		}
	}
	items, err := k.mixer.Entries(stop, k.epoch, choices[:missing])
	if err != nil {
		return err
	}
	for i := range missing {
		k.computed[i].set((*[entryItems]dag.Row)(items[entryItems*i:]))
	}
	return nil
}
