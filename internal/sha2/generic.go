package sha2

import "encoding/binary"

func blocksGeneric(s *State, p []byte) {
	var w [64]uint32
	for ; len(p) >= BlockSize; p = p[BlockSize:] {
		for t := range 16 {
			w[t] = binary.BigEndian.Uint32(p[4*t:])
		}
		s.compress(&w)
	}
}

func compressGeneric(s *States, b *Block, lane int) {
	var w [64]uint32
	for t := range b {
		w[t] = b[t][lane]
	}
	state := s.Lane(lane)
	state.compress(&w)
	s.SetLane(lane, &state)
}

// compress advances s by the block in w[:16], and overwrites the rest of w.
func (s *State) compress(w *[64]uint32) {
	for t := 16; t < 64; t++ {
		w[t] = Sigma1(w[t-2]) + w[t-7] + Sigma0(w[t-15]) + w[t-16]
	}
	end := *s
	end.Rounds(w, 0, 64)
	for i := range s {
		s[i] += end[i]
	}
}

// Rounds runs rounds from to end-1 of the schedule w, which must be a multiple of four rounds.
func (s *State) Rounds(w *[64]uint32, from, end int) {
	a, b, c, d, e, f, g, h := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
	for t := from; t < end; t += 4 {
		h += w[t] + K[t] + Mix1(e, f, g)
		d, h = d+h, h+Mix0(a, b, c)
		g += w[t+1] + K[t+1] + Mix1(d, e, f)
		c, g = c+g, g+Mix0(h, a, b)
		f += w[t+2] + K[t+2] + Mix1(c, d, e)
		b, f = b+f, f+Mix0(g, h, a)
		e += w[t+3] + K[t+3] + Mix1(b, c, d)
		a, e = a+e, e+Mix0(f, g, h)
		a, b, c, d, e, f, g, h = e, f, g, h, a, b, c, d
	}
	*s = State{a, b, c, d, e, f, g, h}
}
