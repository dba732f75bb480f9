package sha2

import "encoding/binary"

// Lanes is the most messages that [ISA.Compress] advances at once.
const Lanes = 16

// A Row is the same word of every lane.
type Row [Lanes]uint32

// Fill sets every lane to word.
func (r *Row) Fill(word uint32) {
	for i := 0; i <= Lanes-4; i += 4 {
		r[i], r[i+1], r[i+2], r[i+3] = word, word, word, word
	}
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
	rows := b[:len(p)/4]
	for ; len(rows) >= 4; rows, p = rows[4:], p[16:] {
		quad := (*[16]byte)(p)
		rows[0][lane] = binary.BigEndian.Uint32(quad[0:])
		rows[1][lane] = binary.BigEndian.Uint32(quad[4:])
		rows[2][lane] = binary.BigEndian.Uint32(quad[8:])
		rows[3][lane] = binary.BigEndian.Uint32(quad[12:])
	}
	for t := range rows {
		rows[t][lane] = binary.BigEndian.Uint32(p[4*t:])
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
