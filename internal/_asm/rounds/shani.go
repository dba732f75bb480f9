package rounds

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
)

// SHANI emits the x86 SHA extensions, with nothing newer than SSE4.1 beside them.
//
// They keep a state in two registers, whose words from the top down are abef and
// cdgh, and take the message a quad of four words at a time. The round constants
// are at AX, and X0, X13 and X14 are temporaries.
type SHANI struct {
	f *asm.File

	Rounds4 asm.Macro // (q, w, abef, cdgh) runs the rounds of quad q, whose words are w
	Pack    asm.Macro // (x, y) turns abcd and efgh, from the bottom up, into abef and cdgh
	Unpack  asm.Macro // (x, y) undoes Pack
}

// NewSHANI defines the macros that all SHA-NI kernels share.
func NewSHANI(f *asm.File) *SHANI {
	s := &SHANI{f: f}
	f.Doc("Rounds 4q to 4q+3, with the message words w.")
	s.Rounds4 = f.Define("ROUNDS4(q, w, abef, cdgh)", func() {
		f.Emit(`
			MOVOU ((q)*16)(AX), X0
			PADDD w, X0
			SHA256RNDS2 X0, abef, cdgh
			PSHUFD $0x0e, X0, X0
			SHA256RNDS2 X0, cdgh, abef`)
	})
	f.Doc("From a state in memory order to the abef and cdgh of SHA256RNDS2, and back.")
	s.Pack = f.Define("PACK(x, y)", func() {
		f.Emit("MOVO y, X0\nSHUFPS $0xbb, x, y\nSHUFPS $0x11, x, X0\nMOVO X0, x")
	})
	s.Unpack = f.Define("UNPACK(x, y)", func() {
		f.Emit("MOVO x, X0\nSHUFPS $0xbb, y, x\nSHUFPS $0x11, y, X0\nMOVO X0, y")
	})
	return s
}

// LoadBlock reads the block at SI into X3 to X6, given byteSwap<> in X9.
func (s *SHANI) LoadBlock() {
	for q, reg := range asm.Range("X", 3, 4) {
		s.f.Emit("MOVOU %d(SI), %[2]s\nPSHUFB X9, %[2]s", 16*q, reg)
	}
}

// DefineCompress defines a macro that advances the state in X1 and X2 by the
// block in X3 to X6. It uses X7 and X8.
func (s *SHANI) DefineCompress() asm.Macro {
	f, quads := s.f, asm.Range("X", 3, 4)
	f.Doc("Replace the oldest of the last four quads of the schedule with the next.")
	next := f.Define("NEXT4(w0, w1, w2, w3)", func() {
		f.Emit(`
			SHA256MSG1 w1, w0
			MOVO w3, X13
			PALIGNR $4, w2, X13
			PADDD X13, w0
			SHA256MSG2 w3, w0`)
	})
	f.Doc("Advance the state in X1 and X2 by the block in X3 to X6.")
	return f.Define("COMPRESS", func() {
		f.Emit("MOVO X1, X7\nMOVO X2, X8")
		for q := range 16 {
			f.Line(func() {
				s.Rounds4(q, quads.At(q), "X1, X2")
				if q < 12 {
					next(quads.From(q))
				}
			})
		}
		f.Emit("PADDD X7, X1\nPADDD X8, X2")
	})
}

// A Stream is the registers of one message among several. One message alone
// leaves the SHA unit idle, since each instruction waits for the one before.
type Stream struct {
	Index      int
	ABEF, CDGH string
	Latest     string // the latest quad of the schedule
}

// Quad returns where quad q of the stream's schedule lives, from BX on.
func (s Stream) Quad(q int) string { return fmt.Sprintf("QUAD(%d, %d)", s.Index, q) }

// Streams emits four interleaved messages, in X1 to X12.
type Streams struct {
	*SHANI
	Each   []Stream
	expand asm.Macro
}

// StreamsFrame is the size of the schedules of [Streams].
const StreamsFrame = 4 * 16 * 16

// DefineStreams defines the macros of four interleaved messages.
func (s *SHANI) DefineStreams() *Streams {
	f, all := s.f, &Streams{SHANI: s}
	for i := range 4 {
		regs := asm.Range("X", 1+3*i, 3)
		all.Each = append(all.Each, Stream{i, regs[0], regs[1], regs[2]})
	}
	f.Doc("Words 4q to 4q+3 of the schedule of stream i.")
	f.Alias("QUAD(i, q)", "((q)*64+(i)*16)(BX)")

	f.Doc("w = QUAD(i, q), given w = QUAD(i, q-1)")
	one := f.Define("EXPAND4(i, q, w)", func() {
		f.Emit(`
			MOVO QUAD(i, q-4), X13
			SHA256MSG1 QUAD(i, q-3), X13
			MOVO w, X14
			PALIGNR $4, QUAD(i, q-2), X14
			PADDD X14, X13
			SHA256MSG2 w, X13
			MOVO X13, w
			MOVO X13, QUAD(i, q)`)
	})
	f.Doc("The rounds of quad q in every stream, and quad q+1 of their schedules.")
	all.expand = f.Define("ROUNDS_AND_EXPAND(q)", func() {
		for _, m := range all.Each {
			f.Line(func() {
				s.Rounds4("q", m.Latest, m.ABEF, m.CDGH)
				one(m.Index, "q+1", m.Latest)
			})
		}
	})
	return all
}

// Rounds runs the rounds of quad q in every stream, with the words in memory.
func (s *Streams) Rounds(q int) {
	s.f.Line(func() {
		for _, m := range s.Each {
			s.Rounds4(q, m.Quad(q), m.ABEF, m.CDGH)
		}
	})
}

// Expand runs the rounds of quads 3 to 14 in every stream, and leaves quad 15
// of each schedule in Latest and in memory.
func (s *Streams) Expand() {
	for _, m := range s.Each {
		s.f.Emit("MOVO %s, %s", m.Quad(3), m.Latest)
	}
	for q := 3; q < 15; q++ {
		s.expand(q)
	}
}
