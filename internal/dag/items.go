package dag

import (
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/keccak"
)

const (
	// MaxItems is how many items a [Mixer] computes at once.
	MaxItems = 64

	// parentRun bounds the rows that one call of assembly reads.
	parentRun = 16 << 10
)

// chains are the items being computed. An item is a chain of reads from the light
// cache, in which each address depends on the last read. So only working on many
// items at once keeps the memory busy.
//
// Tried, no faster: 32 or 128 chains; and for a single hash, other prefetch hints, or keeping
// part of the light cache in the CPU's cache.
type chains struct {
	mix    [MaxItems]Row
	item   [MaxItems]uint32 // its number in the dataset
	parent [MaxItems]uint32 // the row of the cache that it needs next
}

// A Mixer computes items from a light cache, on one goroutine at a time.
type Mixer struct {
	isa *ISA
	*workspace
}

// A workspace is a Mixer's working memory. It has no pointers, so that Go's allocator
// puts no header before it, and it starts on a cache line.
type workspace struct {
	chains  chains
	sponges keccak.States
}

// NewMixer returns a Mixer that uses an instruction set.
func NewMixer(isa *ISA) *Mixer { return &Mixer{isa, new(workspace)} }

// Entries computes the entry that each word chooses, and returns their items end to
// end. There may be up to MaxItems, which are valid until the Mixer's next call.
func (m *Mixer) Entries(stop engine.Stop, e *Epoch, words []uint32) ([]Row, error) {
	n, entryItems := 0, uint32(e.spec.EntryItems)
	for _, word := range words {
		first := entryItems * e.Entries.Mod(word)
		for i := range entryItems {
			m.chains.item[n] = first + i
			n++
		}
	}
	return m.chains.mix[:n], m.runChains(stop, e, n)
}

// Items computes the items from the number first on.
func (m *Mixer) Items(stop engine.Stop, e *Epoch, first uint32, out []Row) error {
	for len(out) > 0 {
		n := min(len(out), MaxItems)
		for c := range n {
			m.chains.item[c] = first + uint32(c)
		}
		if err := m.runChains(stop, e, n); err != nil {
			return err
		}
		copy(out, m.chains.mix[:n])
		first, out = first+uint32(n), out[n:]
	}
	return nil
}

// runChains computes the items whose numbers are in chains.item[:n], into chains.mix.
func (m *Mixer) runChains(stop engine.Stop, e *Epoch, n int) error {
	if n == 0 {
		return nil
	}
	c, cache, parents := &m.chains, e.cache, e.spec.Parents
	for i, item := range c.item[:n] {
		c.mix[i] = cache.rows[cache.count.Mod(item)]
		c.mix[i][0] ^= item
	}
	m.hashRows(c.mix[:n])
	for i, item := range c.item[:n] {
		c.parent[i] = cache.count.Mod(FNV1(item, c.mix[i][0]))
	}
	for from, run := 0, parentRun/n; from < parents; from += run {
		if err := stop.Err(); err != nil {
			return err
		}
		m.isa.mixParents(c, n, cache, from, min(from+run, parents))
	}
	m.hashRows(c.mix[:n])
	return nil
}

// hashRows replaces each row with its Keccak-512.
func (m *Mixer) hashRows(rows []Row) {
	s := &m.sponges
	for ; len(rows) > 0; rows = rows[min(len(rows), keccak.Lanes):] {
		group := rows[:min(len(rows), keccak.Lanes)]
		clear(s[9:])
		for lane := range group {
			for t := range RowWords / 2 {
				s[t][lane] = group[lane].pair(t)
			}
			s[8][lane] = rowPadding
		}
		m.isa.Keccak.PermuteLanes(s, len(group))
		for lane := range group {
			for t := range RowWords / 2 {
				group[lane].setPair(t, s[t][lane])
			}
		}
	}
}
