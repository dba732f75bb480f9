package scrypt

import "github.com/powhash/powhash/internal/engine"

const (
	entryWords = 32
	entrySize  = 4 * entryWords

	// maxWidth is the most hashes that a thread has in flight.
	maxWidth = 32

	// passSteps is about 100 microseconds of a kernel that has up to
	// passLanes hashes, which cost little more than one.
	passSteps, passLanes = 1024, 6
)

// An entry is the state of one hash: two blocks of 16 words.
type entry = [entryWords]uint32

// states has room for the widest kernel's hashes, and for it to work on half as
// many again when it has nothing better to do.
type states = [maxWidth * 3 / 2 * entryWords]uint32

// A pass is some steps of ROMix, as a kernel takes them.
//
// Row i of the table has entry i of every hash, so a fill writes it from end to
// end. If the last group is not full, its idle lanes run on garbage, and spill
// into the rows that follow before those are filled.
type pass struct {
	states        *states // as the shape lays them out
	table         []entry // from the next row to fill, or all of it
	lanes, groups int
	steps         int    // at least one
	mask          uint32 // N-1 to look up, or zero to fill
}

// A shape is a pair of kernels, and how they hold their hashes.
//
// They advance one group of hashes at a time, and fetch that group's next entries
// while they mix the others. A vector has the same few words of several hashes,
// side by side. The kernels for one hash, and the widest on amd64, take only one
// group.
type shape struct {
	salsa, chacha func(*pass)
	group         int // hashes in a group
	perVector     int // hashes in a vector
	words         int // words of each: 4 if it holds a row of ChaCha or a diagonal of Salsa

	// needsCache marks kernels that ask for more entries at once than main memory
	// can deliver, so that narrower ones are faster on large tables.
	needsCache bool
}

// A mixer runs ROMix on several hashes at once.
type mixer struct {
	Params
	shapes []shape // widest first, down to one for a single hash
	table  []entry // N entries for each hash that it has room for
	pass   pass
}

func newMixer(p Params, shapes []shape, table []entry) mixer {
	// An allocation of this size starts on a cache line.
	return mixer{p, shapes, table, pass{states: new(states)}}
}

// shapeFor returns the widest shape that n hashes more than half fill, and whose
// idle lanes stay inside the table.
func (m *mixer) shapeFor(n int) (s *shape, groups int) {
	for i := range m.shapes {
		s = &m.shapes[i]
		groups = (n + s.group - 1) / s.group
		if 2*n > s.group && groups*s.group <= len(m.table)/int(m.N) {
			break
		}
	}
	return s, groups
}

// roMix replaces each entry with its ROMix.
func (m *mixer) roMix(stop engine.Stop, x []entry) error {
	s, groups := m.shapeFor(len(x))
	kernel := s.salsa
	if m.Jane {
		kernel = s.chacha
	}
	p, n, places := &m.pass, int(m.N), s.places(m.Jane)
	p.lanes, p.groups = len(x), groups

	for lane := range x {
		for word, place := range &places {
			p.states[s.start(lane)+place] = x[lane][word]
		}
	}
	steps := passSteps / ((len(x) + passLanes - 1) / passLanes)
	for _, p.mask = range [...]uint32{0, uint32(n - 1)} {
		for done := 0; done < n; done += steps {
			if err := stop.Err(); err != nil {
				return err
			}
			if p.table, p.steps = m.table, min(steps, n-done); p.mask == 0 {
				p.table = m.table[done*len(x):]
			}
			run(kernel, p)
		}
	}
	for lane := range x {
		for word, place := range &places {
			x[lane][word] = p.states[s.start(lane)+place]
		}
	}
	return nil
}

// The stack check of run lets the goroutine yield.
//
//go:noinline
func run(kernel func(*pass), p *pass) { kernel(p) }

// start returns where the first word of a lane is among the states.
func (s *shape) start(lane int) int {
	return lane/s.perVector*s.perVector*entryWords + lane%s.perVector*s.words
}

// places returns where each word of a lane is, counting from its first.
func (s *shape) places(jane bool) (places [entryWords]int) {
	for i := range places {
		word := i
		if s.words == 4 && !jane {
			word = i&16 + 5*i%16
		}
		places[word] = i&-s.words*s.perVector + i&(s.words-1)
	}
	return places
}
