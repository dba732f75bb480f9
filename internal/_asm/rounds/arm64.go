package rounds

import asm "github.com/powhash/powhash/internal/_asm"

// An ARMStream is the registers of one message on arm64.
type ARMStream struct {
	ABCD, EFGH string
	Quads      asm.Regs // the last sixteen words of the schedule
}

// ARM emits the SHA-256 instructions of arm64, for up to four interleaved
// messages. Those take V0 to V23, and V24 to V26 are temporaries.
type ARM struct {
	f             *asm.File
	Each          []ARMStream
	rounds4, next asm.Macro
}

// NewARM defines the macros that all arm64 kernels share.
func NewARM(f *asm.File) *ARM {
	a := &ARM{f: f}
	for i := range 4 {
		regs := asm.Range("V", 6*i, 6)
		a.Each = append(a.Each, ARMStream{regs[0], regs[1], regs[2:]})
	}
	f.Doc("Four rounds, with the message words w and the constants in V24.")
	a.rounds4 = f.Define("ROUNDS4(w, abcd, efgh)", func() {
		f.Emit(`
			VADD V24.S4, w.S4, V25.S4
			VMOV abcd.B16, V26.B16
			SHA256H V25.S4, efgh, abcd
			SHA256H2 V25.S4, V26, efgh`)
	})
	f.Doc("Replace the oldest of the last four quads of the schedule with the next.")
	a.next = f.Define("NEXT4(w0, w1, w2, w3)", func() {
		f.Emit("SHA256SU0 w1.S4, w0.S4\nSHA256SU1 w3.S4, w2.S4, w0.S4")
	})
	return a
}

// Rounds runs rounds 4*from to 4*to-1 in the given streams. It takes their
// constants from R0 on, and advances R0.
func (a *ARM) Rounds(streams []ARMStream, from, to int) {
	for q := from; q < to; q++ {
		a.f.Emit("VLD1.P 16(R0), [V24.S4]")
		for _, m := range streams {
			a.f.Line(func() {
				a.rounds4(m.Quads.At(q), m.ABCD, m.EFGH)
				if q < 12 {
					a.Next(m, q)
				}
			})
		}
	}
}

// Next replaces quad q of a stream's schedule with quad q+4.
func (a *ARM) Next(m ARMStream, q int) { a.next(m.Quads.From(q)) }
