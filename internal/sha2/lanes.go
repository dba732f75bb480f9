package sha2

import "encoding/binary"

// Lanes is the most messages that [ISA.Compress] advances at once.
const Lanes = 16

// A Row is the same word of every lane.
type Row [Lanes]uint32

// Fill sets every lane to word.
func (r *Row) Fill(word uint32) {
	*r = Row{word, word, word, word, word, word, word, word, word, word, word, word, word, word, word, word}
}

// States is a [State] in each lane: word i of a lane is s[i][lane].
type States [8]Row

// Fill sets every lane to state.
func (s *States) Fill(state *State) {
	for i := range s {
		s[i].Fill(state[i])
	}
}

// Lane returns the state of one lane.
func (s *States) Lane(lane int) State {
	return State{s[0][lane], s[1][lane], s[2][lane], s[3][lane], s[4][lane], s[5][lane], s[6][lane], s[7][lane]}
}

// SetLane sets the state of one lane.
func (s *States) SetLane(lane int, state *State) {
	for i := range s {
		s[i][lane] = state[i]
	}
}

// A Block is a message block in each lane: word t of a lane is b[t][lane].
// Digests become the start of the next block by copy(b[:], s[:]).
type Block [16]Row

// SetLane reads p, up to a block of whole words, into the start of one lane.
func (b *Block) SetLane(lane int, p []byte) {
	for t := 0; len(p) >= 4; t, p = t+1, p[4:] {
		b[t][lane] = binary.BigEndian.Uint32(p)
	}
}

// Pad ends every lane as the last block of a message of size bytes. The size
// must be a multiple of 4 that leaves at most 52 bytes for this block.
func (b *Block) Pad(size int) {
	end := size % BlockSize / 4
	b[end].Fill(1 << 31)
	clear(b[end+1 : 15])
	b[15].Fill(uint32(size) * 8)
}
