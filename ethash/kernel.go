package ethash

import (
	"encoding/binary"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/keccak"
	"github.com/powhash/powhash/internal/mem"
)

// width is how many hashes a kernel keeps in flight. Each is one chain of dependent
// reads, so only working on many at once keeps the memory busy.
const width = dag.MaxItems / pageItems

// chains are the hashes in flight, between their first Keccak and their last.
type chains struct {
	state [width]page
	first [width]uint32 // word 0 of the opening
	next  [width]uint32 // the page of the full dataset that it needs next

	touched uint32 // a sum that keeps the compiler from dropping mixPagesGeneric's early reads
}

// A dataset is the full one, in the form that assembly reads.
type dataset struct {
	pages      []page // the pages that are filled so far
	reciprocal uint64 // this and count are the two fields of a dag.Divisor
	count      uint32
}

// A workspace is a kernel's working memory. It has no pointers, so that Go's allocator
// puts no header before it, and it starts on a cache line.
type workspace struct {
	sponges [width / keccak.Lanes]keccak.States
	opened  [width]opening
	chains  chains
}

// A kernel is a fast backend with its working memory, for use by one goroutine.
type kernel struct {
	*fastBackend
	*workspace
	mixer   *dag.Mixer
	dataset dataset
}

func newKernel(b *fastBackend) *kernel {
	return &kernel{fastBackend: b, workspace: new(workspace), mixer: dag.NewMixer(b.isa)}
}

// Hash implements [engine.Kernel].
func (k *kernel) Hash(stop engine.Stop, b engine.Batch) error {
	e := dag.Of(b.Epoch)
	k.dataset = dataset{mem.View[page](e.Filled()), e.Entries.Reciprocal(), e.Entries.N()}
	mix := k.mixLight
	if uint32(len(k.dataset.pages)) == k.dataset.count {
		mix = k.mixFull
	}
	for from := 0; from < len(b.Work); from += width {
		to := min(from+width, len(b.Work))
		k.open(b.Work[from:to])
		if err := mix(stop, e, to-from); err != nil {
			return err
		}
		k.close(b.Out[from:to])
	}
	return nil
}

func (k *kernel) open(work []powhash.Work) {
	for h := range work {
		s := openingState(work[h].Header)
		k.setSponge(h, &s)
	}
	k.permuteSponges(len(work))
	for h := range work {
		sponge, lane, state := &k.sponges[h/keccak.Lanes], h%keccak.Lanes, &k.chains.state[h]
		for i := range k.opened[h] {
			word := sponge[i][lane]
			k.opened[h][i] = word
			state[2*i], state[2*i+1] = uint32(word), uint32(word>>32)
		}
		copy(state[dag.RowWords:], state[:])
		k.chains.first[h] = state[0]
	}
}

func (k *kernel) close(out []powhash.Result) {
	for h := range out {
		state := &k.chains.state[h]
		for t := 0; t < pageWords; t += 4 {
			word := dag.FNV1(dag.FNV1(dag.FNV1(state[t], state[t+1]), state[t+2]), state[t+3])
			binary.LittleEndian.PutUint32(out[h].Mix[t:], word)
		}
		s := closingState(&k.opened[h], &out[h].Mix)
		k.setSponge(h, &s)
	}
	k.permuteSponges(len(out))
	for h := range out {
		sponge, lane := &k.sponges[h/keccak.Lanes], h%keccak.Lanes
		out[h].Digest = digestOf([4]uint64{sponge[0][lane], sponge[1][lane], sponge[2][lane], sponge[3][lane]})
	}
}

func (k *kernel) setSponge(h int, s *keccak.State) {
	sponge, lane := &k.sponges[h/keccak.Lanes], uint(h)%keccak.Lanes
	for i := range s {
		sponge[i][lane] = s[i]
	}
}

func (k *kernel) permuteSponges(n int) {
	for h := 0; h < n; h += keccak.Lanes {
		k.isa.Keccak.PermuteLanes(&k.sponges[h/keccak.Lanes], min(n-h, keccak.Lanes))
	}
}

// mixFull takes the first n hashes through the rounds, on the full dataset.
func (k *kernel) mixFull(stop engine.Stop, e *dag.Epoch, n int) error {
	c := &k.chains
	for h := range n {
		c.next[h] = e.Entries.Mod(dag.FNV1(c.first[h], c.state[h][0]))
	}
	k.mixPages(c, n, &k.dataset, 0, rounds)
	return stop.Err()
}

// mixLight does the same, and computes from the light cache each page that is not filled.
func (k *kernel) mixLight(stop engine.Stop, e *dag.Epoch, n int) error {
	c, filled := &k.chains, k.dataset.pages
	var choices [width]uint32
	var waiting [width]*page // the state of the hash that made each choice
	for round := range uint32(rounds) {
		missing := 0
		for h := range n {
			choice := dag.FNV1(round^c.first[h], c.state[h][round%pageWords])
			if i := e.Entries.Mod(choice); i < uint32(len(filled)) {
				c.state[h].mix(filled[i].half(0), filled[i].half(1))
			} else {
				choices[missing], waiting[missing] = choice, &c.state[h]
				missing++
			}
		}
		items, err := k.mixer.Entries(stop, e, choices[:missing])
		if err != nil {
			return err
		}
		for i, state := range waiting[:missing] {
			state.mix(&items[pageItems*i], &items[pageItems*i+1])
		}
	}
	return stop.Err()
}

func (p *page) half(i int) *dag.Row { return (*dag.Row)(p[i*dag.RowWords:]) }

func (p *page) mix(first, second *dag.Row) {
	p.half(0).Mix(first)
	p.half(1).Mix(second)
}
