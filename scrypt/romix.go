package scrypt

import "github.com/powhash/powhash/internal/engine"

// ROMix (RFC 7914, section 5) is two loops of N steps, over a scratchpad V:
//
//	fill:     V[i] = X;                      X = BlockMix(X)
//	look up:  X ^= V[Integerify(X) mod N];   X = BlockMix(X)

const (
	entryWords = 32
	entrySize  = 4 * entryWords

	// maxWidth is the most hashes that a thread has in flight.
	maxWidth = 32

	// A pass should last about 100 microseconds, since assembly cannot be preempted. That
	// is passSteps steps for up to passLanes hashes, which take little longer than one,
	// and fewer steps in proportion for more hashes.
	passSteps, passLanes = 1024, 6
)

// An entry is X or one V[i]: two blocks of 16 words, since r is 1.
type entry = [entryWords]uint32

// states holds X for maxWidth hashes. The extra half is a dummy group, which the
// kernels that overlap two groups work on while their pipeline fills and drains.
type states = [maxWidth * 3 / 2 * entryWords]uint32

// A pass is the arguments of one kernel call, which runs some steps of either loop.
//
// Each hash is a lane. The lanes' scratchpads are interleaved: row i has V[i] of every
// lane, so the fill writes sequentially. If the last group is not full, its unused
// lanes compute garbage and write it past the end of the row. That is harmless,
// because those later rows are filled afterwards.
type pass struct {
	states        *states // X of every lane, as the romixImpl interleaves them
	scratchpad    []entry // for a fill, from the next row on; for lookups, all of it
	lanes, groups int     // the hashes, and the groups that they make
	steps         int     // at least one
	mask          uint32  // N-1 for lookups, or zero for a fill
}

// A romixImpl is an n-way ROMix: its kernels for Salsa and ChaCha, and how they
// interleave their hashes in vectors.
//
// A kernel mixes one group of n hashes at a time, and prefetches that group's next
// entries while it mixes the other groups. The 1-way kernels, and the widest on amd64,
// take only one group.
type romixImpl struct {
	salsa, chacha func(*pass)
	ways          int // n, the hashes in a group
	perVector     int // hashes in a vector
	words         int // adjacent words of each hash: 4 for a row of ChaCha or a diagonal of Salsa

	// needsCache marks kernels that ask for more entries at once than main memory can deliver, so
	// that narrower kernels are faster on large scratchpads.
	needsCache bool
}

// A mixer runs ROMix on several hashes at once.
type mixer struct {
	Params
	impls      []romixImpl // widest first, ending with a 1-way impl
	scratchpad []entry     // N entries for each hash in flight
	pass       pass
}

func newMixer(p Params, impls []romixImpl, scratchpad []entry) mixer {
	// An allocation of this size starts on a cache line.
	return mixer{p, impls, scratchpad, pass{states: new(states)}}
}

// implFor returns the narrowest impl that holds n hashes in one group, or else the widest. It
// skips any impl whose unused lanes would write past the scratchpads.
func (m *mixer) implFor(n int) (impl *romixImpl, groups int) {
	for i := range m.impls {
		impl = &m.impls[i]
		groups = (n + impl.ways - 1) / impl.ways
		narrowerHolds := i+1 < len(m.impls) && n <= m.impls[i+1].ways
		if !narrowerHolds && groups*impl.ways <= len(m.scratchpad)/int(m.N) {
			break
		}
	}
	return impl, groups
}

// roMix replaces each entry with its ROMix.
func (m *mixer) roMix(stop engine.Stop, x []entry) error {
	impl, groups := m.implFor(len(x))
	kernel := impl.salsa
	if m.Jane {
		kernel = impl.chacha
	}
	p, n := &m.pass, int(m.N)
	offsets := impl.wordOffsets(m.Jane)
	p.lanes, p.groups = len(x), groups

	for lane := range x {
		for word, offset := range &offsets {
			p.states[impl.laneOffset(lane)+offset] = x[lane][word]
		}
	}
	steps := passSteps / ((len(x) + passLanes - 1) / passLanes)
	for _, mask := range [...]uint32{0, uint32(n - 1)} { // fill, then look up
		for done := 0; done < n; done += steps {
			if err := stop.Err(); err != nil {
				return err
			}
			p.scratchpad, p.steps, p.mask = m.scratchpad, min(steps, n-done), mask
			if mask == 0 {
				p.scratchpad = m.scratchpad[done*len(x):]
			}
			run(kernel, p)
		}
	}
	for lane := range x {
		for word, offset := range &offsets {
			x[lane][word] = p.states[impl.laneOffset(lane)+offset]
		}
	}
	return nil
}

// run is not inlined, so that its stack check lets the goroutine yield between passes.
//
//go:noinline
func run(kernel func(*pass), p *pass) { kernel(p) }

// laneOffset returns the index in states of a lane's first word.
func (impl *romixImpl) laneOffset(lane int) int {
	return lane/impl.perVector*impl.perVector*entryWords + lane%impl.perVector*impl.words
}

// wordOffsets returns the index in states of each word of X, from its lane's offset.
func (impl *romixImpl) wordOffsets(jane bool) (offsets [entryWords]int) {
	for i := range offsets {
		word := i
		if impl.words == 4 && !jane {
			word = i&16 + 5*i%16 // Salsa's diagonal order
		}
		offsets[word] = i&-impl.words*impl.perVector + i&(impl.words-1)
	}
	return offsets
}
