// Package rounds emits the steps of SHA-256 for each instruction set. The generators
// of internal/sha2 and of sha256d assemble their kernels from them.
//
// Names follow FIPS 180-4. A quad is four consecutive words of the message schedule. A
// stream is one of several independent computations that are interleaved to hide
// latency.
package rounds

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
)

// A Width is a kind of x86 vector, which holds one word of each message.
type Width struct {
	Prefix string // of its registers' names
	Lanes  int
	EVEX   bool // whether it has rotations, three-input logic and masks
}

// The widths in use.
var (
	AVX2       = Width{Prefix: "Y", Lanes: 8}
	AVX512     = Width{Prefix: "Z", Lanes: 16, EVEX: true}
	HalfAVX512 = Width{Prefix: "Y", Lanes: 8, EVEX: true}
)

// Bytes returns the size of a vector.
func (w Width) Bytes() int { return 4 * w.Lanes }

// ByteSwap defines byteSwap<>, the PSHUFB operand that reverses each of so many words.
func ByteSwap(f *asm.File, words int) {
	var swap []uint32
	for i := range uint32(words) {
		swap = append(swap, 0x00010203+i%4*0x04040404)
	}
	f.Doc("For PSHUFB: reverse the bytes of each word.")
	f.Table("byteSwap", swap...)
}

// A Schedule emits the message schedule of one block in each lane. Word t lives
// in memory at W(t), from BX on, and the latest two also in registers.
type Schedule struct {
	Width
	f      *asm.File
	latest asm.Regs
	first  int // the index in memory of its word 0

	AddWord           asm.Macro // (word, x) adds a word in memory to every lane of x
	Sigma1            asm.Macro // (x) replaces x with σ1(x)
	addSigma0, expand asm.Macro
}

// NewSchedule defines the macros of a schedule, which takes five registers from
// the given one on. Three of them, T0 to T2, are free between its steps.
func NewSchedule(f *asm.File, w Width, firstReg int) *Schedule {
	s := &Schedule{Width: w, f: f, latest: asm.Range(w.Prefix, firstReg, 2)}

	f.Doc("Temporaries, and word t of the message schedule.")
	for i, reg := range asm.Range(w.Prefix, firstReg+2, 3) {
		f.Alias(fmt.Sprint("T", i), reg)
	}
	f.Alias("W(t)", fmt.Sprintf("((t)*%d)(BX)", w.Bytes()))

	f.Doc("x += word, in every lane")
	s.AddWord = f.Define("ADD_WORD(word, x)", func() {
		if w.EVEX {
			f.Emit("VPADDD.BCST word, x, x")
		} else {
			f.Emit("VPBROADCASTD word, T0\nVPADDD T0, x, x")
		}
	})
	f.Doc("x = σ1(x)")
	s.Sigma1 = f.Define("SIGMA1(x)", func() { s.sigma("x", "x", ror(17), ror(19), shr(10)) })
	f.Doc("x += σ0(W(t))")
	s.addSigma0 = f.Define("ADD_SIGMA0(t, x)", func() {
		s.Move("W(t)", "T2")
		s.sigma("T2", "T2", ror(7), ror(18), shr(3))
		f.Emit("VPADDD T2, x, x")
	})
	f.Doc("x = W(t), given x = W(t-2)")
	s.expand = f.Define("EXPAND(t, x)", func() {
		s.Sigma1("x")
		f.Emit("VPADDD W(t-7), x, x\nVPADDD W(t-16), x, x")
		s.addSigma0("t-15", "x")
		s.Move("x", "W(t)")
	})
	return s
}

// Word returns the register that holds word t until word t+2 replaces it.
func (s *Schedule) Word(t int) string { return s.latest.At(t) }

// W returns where word t is in memory.
func (s *Schedule) W(t int) string { return fmt.Sprintf("W(%d)", s.first+t) }

// AddSigma0 adds σ0 of word t to x.
func (s *Schedule) AddSigma0(t int, x string) { s.addSigma0(s.first+t, x) }

// Expand computes word t from the earlier ones.
func (s *Schedule) Expand(t int) { s.expand(s.first+t, s.Word(t)) }

// Store saves word t from its register.
func (s *Schedule) Store(t int) { s.Move(s.Word(t), s.W(t)) }

// Move copies a vector.
func (s *Schedule) Move(from, to string) {
	if s.EVEX {
		s.f.Emit("VMOVDQU32 %s, %s", from, to)
	} else {
		s.f.Emit("VMOVDQU %s, %s", from, to)
	}
}

// A term is one of the three in a σ or Σ function.
type term struct {
	bits    int
	rotates bool
}

func ror(bits int) term { return term{bits, true} }
func shr(bits int) term { return term{bits, false} }

// sigma sets dst, which may be x, to the xor of three terms of x. It uses T0 and T1.
func (s *Schedule) sigma(x, dst string, terms ...term) {
	if s.EVEX {
		for i, to := range []string{"T0", "T1", dst} {
			op := "VPSRLD"
			if terms[i].rotates {
				op = "VPRORD"
			}
			s.f.Emit("%s $%d, %s, %s", op, terms[i].bits, x, to)
		}
		s.f.Emit("VPTERNLOGD $0x96, T0, T1, %s", dst)
		return
	}

	var shifts []string
	for _, t := range terms {
		shifts = append(shifts, fmt.Sprintf("VPSRLD $%d, %s", t.bits, x))
		if t.rotates {
			shifts = append(shifts, fmt.Sprintf("VPSLLD $%d, %s", 32-t.bits, x))
		}
	}
	last := len(shifts) - 1
	s.f.Emit("%s, T0", shifts[0])
	for _, shift := range shifts[1:last] {
		s.f.Emit("%s, T1\nVPXOR T1, T0, T0", shift)
	}
	s.f.Emit("%s, T1\nVPXOR T1, T0, %s", shifts[last], dst)
}

// A Vector emits the rounds of one block in each lane, as well as its schedule.
type Vector struct {
	*Schedule
	state asm.Regs
	xors  asm.Regs // without EVEX: a^b, which is the next round's b^c

	AddWK       asm.Macro // (k, w, h) adds a round constant and a message word to h
	newE, round asm.Macro
}

// NewVector defines the macros of a schedule and of a round, in 15 registers from
// the given one on.
func NewVector(f *asm.File, w Width, firstReg int) *Vector {
	v := &Vector{Schedule: NewSchedule(f, w, firstReg+8), state: asm.Range(w.Prefix, firstReg, 8)}
	head := "ROUND(a, b, c, d, e, f, g, h)"
	if !w.EVEX {
		v.xors = asm.Range(w.Prefix, firstReg+13, 2)
		head = "ROUND(a, b, c, d, e, f, g, h, ab, bc)"
	}

	f.Doc("h += k + w")
	v.AddWK = f.Define("ADD_WK(k, w, h)", func() {
		v.AddWord("k", "h")
		f.Emit("VPADDD w, h, h")
	})
	f.Doc("h += Ch(e, f, g) + Σ1(e); d += h")
	v.newE = f.Define("NEW_E(d, e, f, g, h)", func() {
		if w.EVEX {
			f.Emit("VMOVDQA32 g, T2\nVPTERNLOGD $0xb8, f, e, T2")
		} else {
			f.Emit("VPXOR f, g, T2\nVPAND e, T2, T2\nVPXOR g, T2, T2")
		}
		f.Emit("VPADDD T2, h, h")
		v.sigma("e", "T2", ror(6), ror(11), ror(25))
		f.Emit("VPADDD T2, h, h\nVPADDD h, d, d")
	})
	f.Doc("One round, given h with the constant and the message word added.\nThe new e is left in d, and the new a in h.")
	v.round = f.Define(head, func() {
		v.newE("d, e, f, g, h")
		if w.EVEX {
			f.Emit("VMOVDQA32 c, T2\nVPTERNLOGD $0xe8, a, b, T2")
		} else {
			f.Emit("VPXOR a, b, ab\nVPAND ab, bc, T2\nVPXOR b, T2, T2")
		}
		f.Emit("VPADDD T2, h, h")
		v.sigma("a", "T2", ror(2), ror(13), ror(22))
		f.Emit("VPADDD T2, h, h")
	})
	return v
}

// Streams returns v and two more streams, for EVEX only, in registers 16 to 31 and in the next
// 128 words of memory. They share v's macros and temporaries. A new stream's schedule reuses
// registers of its state, so it must be finished before its rounds.
func (v *Vector) Streams() []*Vector {
	streams := []*Vector{v}
	for i := range 2 {
		schedule, next := *v.Schedule, *v
		next.Schedule, next.state = &schedule, asm.Range(v.Prefix, 16+8*i, 8)
		schedule.latest, schedule.first = next.state[:2], 64*(i+1)
		streams = append(streams, &next)
	}
	return streams
}

// State returns the registers that hold a to h before round t.
func (v *Vector) State(t int) asm.Regs { return v.state.From(-t) }

// Begin prepares for rounds from t on, once their state is loaded.
func (v *Vector) Begin(t int) {
	if !v.EVEX {
		v.f.Emit("VPXOR %s, %s", v.State(t)[1:3], v.xors.At(t+1))
	}
}

// Round runs round t, once its constant and message word are added to h.
func (v *Vector) Round(t int) { v.round(append(v.State(t), v.xors.From(t)...)) }

// HalfRound is [Vector.Round] without the new a.
func (v *Vector) HalfRound(t int) { v.newE(v.State(t)[3:]) }
