package progpow

import (
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/keccak"
)

const (
	maxChains = entryItems * width

	// parentRun bounds the rows that one call of assembly reads.
	parentRun = 16 << 10
)

// chains are dataset items in the making. Each is a chain of reads from the
// light cache, of which each depends on the last, so only working on many at
// once keeps the memory busy.
type chains struct {
	mix    [maxChains]row
	item   [maxChains]uint32 // its number in the dataset
	parent [maxChains]uint32 // the row that it takes in next
}

func (k *kernel) items(stop engine.Stop, cache *lightCache, first uint32, out []row) error {
	for len(out) > 0 {
		n := min(len(out), maxChains)
		for c := range n {
			k.chains.item[c] = first + uint32(c)
		}
		if err := k.runChains(stop, cache, n); err != nil {
			return err
		}
		copy(out, k.chains.mix[:n])
		first, out = first+uint32(n), out[n:]
	}
	return nil
}

// runChains leaves in the first n chains the items whose numbers they hold.
func (k *kernel) runChains(stop engine.Stop, cache *lightCache, n int) error {
	c := &k.chains
	for i, item := range c.item[:n] {
		c.mix[i] = cache.rows[cache.count.mod(item)]
		c.mix[i][0] ^= item
	}
	k.hashRows(c.mix[:n])
	for i, item := range c.item[:n] {
		c.parent[i] = cache.count.mod(fnv1(item, c.mix[i][0]))
	}
	for from, run := 0, parentRun/n; from < k.Parents; from += run {
		if err := stop.Err(); err != nil {
			return err
		}
		k.mixParents(c, n, cache, from, min(from+run, k.Parents))
	}
	k.hashRows(c.mix[:n])
	return nil
}

// hashRows replaces each row with its Keccak-512.
func (k *kernel) hashRows(rows []row) {
	s := &k.sponges
	for ; len(rows) > 0; rows = rows[min(len(rows), keccak.Lanes):] {
		group := rows[:min(len(rows), keccak.Lanes)]
		clear(s[9:])
		for lane := range group {
			for t := range rowWords / 2 {
				s[t][lane] = group[lane].pair(t)
			}
			s[8][lane] = rowPadding
		}
		k.keccak.PermuteLanes(s, len(group))
		for lane := range group {
			for t := range rowWords / 2 {
				group[lane].setPair(t, s[t][lane])
			}
		}
	}
}
