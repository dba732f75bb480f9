package progpow

import (
	"slices"
	"unsafe"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/keccak"
)

const (
	// width is how many hashes a kernel keeps in flight.
	width = 16

	// team is how many of them share the decoding of a step. Their registers
	// and the table fit in a 32 KiB cache.
	team = 4
)

// registers are those of one hash. The spare one keeps neighbouring hashes'
// registers out of each other's cache sets.
type registers [maxRegisters + 1]vector

const registersSize = unsafe.Sizeof(registers{}) //nolint:unused // assembly reads it

// A workspace has no pointers, so that the allocator aligns it.
type workspace struct {
	regs     [width]registers
	computed [width]entry
	chains   chains
	sponges  keccak.States
	seals    [width / keccak.Lanes]keccak.States800
	opened   [width]words
	mixes    [width]words
	routines [width]routine

	// straddling is the end of one round and the start of the next.
	straddling [longestRoutine]step
}

// A kernel is a fast backend at work on one goroutine.
type kernel struct {
	*variant
	*method
	*workspace
	entries [width]*entry // that each hash reads in this round
}

func newKernel(v *variant, m *method) *kernel {
	return &kernel{variant: v, method: m, workspace: new(workspace)}
}

// Hash implements [engine.Kernel].
func (k *kernel) Hash(stop engine.Stop, b engine.Batch) error {
	data := dataOf(b.Epoch)
	for from := 0; from < len(b.Work); from += width {
		work := b.Work[from:min(from+width, len(b.Work))]
		k.open(work)
		together := len(work)
		if data.dataset != nil {
			together = team
		}
		for lo := 0; lo < len(work); lo += together {
			if err := k.mix(stop, data, lo, min(lo+together, len(work))); err != nil {
				return err
			}
		}
		k.close(work, b.Out[from:])
	}
	return nil
}

func (k *kernel) open(work []powhash.Work) {
	for h, w := range work {
		k.routines[h].generate(k.variant, w.Height)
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
		k.keccak.PermuteLanes800(&k.seals[h/keccak.Lanes], min(n-h, keccak.Lanes))
	}
}

func (k *kernel) sealed(h int) (w words) {
	for i := range w {
		w[i] = k.seals[h/keccak.Lanes][i][h%keccak.Lanes]
	}
	return w
}

// mix takes the hashes from lo up to hi from their openings to their mixes.
func (k *kernel) mix(stop engine.Stop, data *epochData, lo, hi int) error {
	if err := stop.Err(); err != nil {
		return err
	}
	for h := lo; h < hi; h++ {
		s0, s1 := k.seed(k.opened[h])
		z := fnv1a(fnvBasis, s0)
		k.fill(&k.regs[h], k.Registers, z, fnv1a(z, s1))
	}
	if hi-lo == 1 && data.dataset != nil {
		k.runAlone(data, lo)
	} else if err := k.runTogether(stop, data, lo, hi); err != nil {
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

// runAlone takes one hash through the rounds on the full dataset. Nothing but its
// own steps can hide the wait for an entry, so it asks for the next as soon as the
// words that choose it have come, before this one is merged.
func (k *kernel) runAlone(data *epochData, h int) {
	own, merging := k.routines[h].split()
	straddling := append(append(k.straddling[:0], merging...), own...)
	choosing := slices.DeleteFunc(append(make([]step, 0, laneWords), merging...), func(s step) bool { return s.dst != 0 })
	regs, entries := k.regs[h:h+1], k.entries[h:h+1]

	entries[0] = data.fetch(regs[0][0][0])
	if len(own) > 0 {
		k.runOne(regs, entries, own, data.table, 0)
	}
	for r := range uint(rounds - 1) {
		lane := (r + 1) % lanes
		word := regs[0][0][lane]
		for _, s := range choosing {
			word = refMerge(s, word, entries[0][s.a][lane^r%lanes])
		}
		next := data.fetch(word)
		k.runOne(regs, entries, straddling, data.table, int(r%lanes))
		entries[0] = next
	}
	k.runOne(regs, entries, merging, data.table, (rounds-1)%lanes)
}

// runTogether takes the hashes from lo up to hi through the rounds, side by side.
func (k *kernel) runTogether(stop engine.Stop, data *epochData, lo, hi int) error {
	teams := k.teams(lo, hi)
	for r := range rounds {
		if err := k.fetch(stop, data, lo, hi, r%lanes); err != nil {
			return err
		}
		for h := lo; h < hi; {
			run, n := k.runOne, 1
			if teams>>h&1 != 0 {
				run, n = k.runTeam, team
			}
			run(k.regs[h:h+n], k.entries[h:h+n], k.routines[h].steps(), data.table, r%lanes)
			h += n
		}
	}
	return nil
}

// teams has a bit for each hash that starts a team with one program.
func (k *kernel) teams(lo, hi int) (starts uint32) {
	alike := 0
	for h := hi - 1; h >= lo; h-- {
		if alike++; h+1 < hi && k.routines[h].number != k.routines[h+1].number {
			alike = 1
		}
		if alike >= team && k.runTeam != nil {
			starts |= 1 << h
		}
	}
	return starts
}

// fetch finds or computes the entry that one lane of each hash chooses.
func (k *kernel) fetch(stop engine.Stop, data *epochData, lo, hi, lane int) error {
	if data.dataset != nil {
		for h := lo; h < hi; h++ {
			k.entries[h] = data.fetch(k.regs[h][0][lane])
		}
		return nil
	}
	for h := lo; h < hi; h++ {
		first := entryItems * data.entries.mod(k.regs[h][0][lane])
		for i := range entryItems {
			k.chains.item[entryItems*(h-lo)+i] = first + uint32(i)
		}
	}
	if err := k.runChains(stop, data.cache, entryItems*(hi-lo)); err != nil {
		return err
	}
	for h := lo; h < hi; h++ {
		k.entries[h] = &k.computed[h]
		k.entries[h].set((*[entryItems]row)(k.chains.mix[entryItems*(h-lo):]))
	}
	return nil
}
