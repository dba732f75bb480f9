package main

import (
	"fmt"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/rounds"
)

// A hybrid is a kernel that computes eight nonces' schedules in vector lanes
// and runs their rounds with SHA256RNDS2, which then needs nothing but a load.
// On AMD that is far cheaper than SHA256MSG2, which is microcoded.
//
// The two kinds of work run side by side, on different groups of nonces. One
// turn of the loop has two phases, and completes group g:
//
//	            first phase      second phase
//	vectors     digest of g      header of g+2
//	SHA unit    header of g+1    digest of g
//
// Each phase reads only what earlier phases wrote. The loop starts at g = -2,
// on whatever the frame holds, and group 0 overwrites the two false results.
type hybrid struct {
	lanes
	streams          int // in flight at once
	publish, rounds2 asm.Macro
	borrowed         asm.Macro
}

// The frame of a hybrid, after the schedule.
const (
	pairsAt     = 64 * 32                 // for each block, the start and each two rounds
	pairsSize   = (1 + roundsLeft/2) * 64 //
	earlyAt     = pairsAt + 2*pairsSize   // for each block, abef and cdgh
	resultsAt   = earlyAt + 2*32          // abef of each lane, then cdgh
	topsAt      = resultsAt + 2*8*16      // the last e of each lane
	hybridFrame = topsAt + 32
)

func scanHybrid(f *asm.File, isa string, w rounds.Width) {
	h := newHybrid(f, w)
	enter(f, isa, hybridFrame)
	for _, b := range []*block{header, digest} {
		f.Emit(`
			VMOVDQU %s, X1
			VSHUFPS $0x11, %[2]s, X1, X2
			VSHUFPS $0xbb, %[2]s, X1, X3
			VMOVDQU X2, %[3]s
			VMOVDQU X3, %[4]s`, b.field("early", 4), b.field("early", 0), early(b, 0), early(b, 1))
	}
	f.Emit("MOVQ $-2, R8\ngroup:")

	f.Section("The header's rounds, beside the digest's schedule for the group before.")
	f.Interleave(4, func() { h.rounds(header) }, func() {
		h.gatherDigest()
		h.schedule(digest)
	})
	f.Section("The digest's rounds, beside the header's schedule for two groups ahead.")
	f.Interleave(4, func() { h.rounds(digest) }, func() {
		h.nextNonces()
		h.schedule(header)
	})

	f.Section("Compare the top 32 bits.")
	h.Move(frame(topsAt), "T2")
	h.compare("T2")
	f.Emit(`
		LEAQ 2(DI), R9
		ADDQ $1, R8
		CMOVQGT R9, DI
		CMPQ R8, CX
		JLT group
		VZEROUPPER
		RET`)
}

func newHybrid(f *asm.File, w rounds.Width) *hybrid {
	// SHA256RNDS2 reaches only X1 to X15. With AVX-512 the vectors keep out of them.
	h, firstVector := &hybrid{streams: 4}, 9
	if w.EVEX {
		h.streams, firstVector = 8, 18
	}
	h.lanes = newLanes(f, rounds.NewSchedule(f, w, firstVector))

	f.Doc("Store x and y, plus the two words at wk, as a pair for each lane.")
	h.publish = f.Define("PUBLISH(x, y, wk, at)", func() {
		f.Emit(`
			VPBROADCASTQ wk, T0
			VPUNPCKLDQ y, x, T1
			VPUNPCKHDQ y, x, T2
			VPADDD T0, T1, T1
			VPADDD T0, T2, T2`)
		h.Move("T1", "at(BX)")
		h.Move("T2", "(at+32)(BX)")
	})
	f.Doc("Two rounds, with a published pair. The new abef replaces cdgh.")
	h.rounds2 = f.Define("ROUNDS2(pair, abef, cdgh)", func() {
		f.Emit("VMOVQ pair, X0\nSHA256RNDS2 X0, abef, cdgh")
	})
	if w.EVEX {
		f.Doc("ROUNDS2 for the eighth stream, which borrows X1 to stand for X16.")
		h.borrowed = f.Define("BORROWED_ROUNDS2(pair, abef, cdgh)", func() {
			f.Emit("VMOVDQA32 X1, X17\nVMOVDQA32 X16, X1")
			h.rounds2("pair, abef, cdgh")
			f.Emit("VMOVDQA32 X1, X16\nVMOVDQA32 X17, X1")
		})
	}
	return h
}

func frame(offset int) string { return fmt.Sprintf("%d(BX)", offset) }

func early(b *block, half int) string { return frame(earlyAt + 32*b.index + 16*half) }

// pairs returns the offset of every lane's words t-1 and t.
func pairs(b *block, t int) int { return pairsAt + b.index*pairsSize + (t-b.first)/2*64 }

// pair returns one lane's words t-1 and t, where unpacking leaves them.
func pair(b *block, t, lane int) string {
	if !b.varies[t-1+2*btoi(t == 0)] && !b.varies[t] {
		return b.field("wk", t-1)
	}
	return frame(pairs(b, t) + [8]int{0, 8, 32, 40, 16, 24, 48, 56}[lane])
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// result returns where a lane's abef or cdgh goes. Lanes i and i+4 share a vector.
func result(half, lane int) string { return frame(resultsAt + 128*half + lane%4*32 + lane/4*16) }

// schedule computes and publishes every pair of a block that varies.
func (h *hybrid) schedule(b *block) {
	// The first word is published after a zero: added to abef, that adds it to a and e.
	h.f.Emit("%s T0, T0, T0", h.xor())
	for i, op := range []string{"VPUNPCKLDQ", "VPUNPCKHDQ"} {
		h.f.Emit("%s W(%d), T0, T1", op, b.first)
		h.Move("T1", frame(pairs(b, b.first)+32*i))
	}

	for t := b.first + 2; t <= b.last(); t += 2 {
		if !b.varies[t-1] && !b.varies[t] {
			continue
		}
		for _, t := range []int{t - 1, t} {
			switch w := h.Word(t); {
			case !b.varies[t]:
				h.f.Emit("%s %[2]s, %[2]s, %[2]s", h.xor(), w)
			case t < 16:
				h.Move(fmt.Sprintf("W(%d)", t), w)
			default:
				b.expandByTerms(h.f, h.Schedule, t)
			}
		}
		h.publish(h.Word(t-1), h.Word(t), b.field("wk", t-1), pairs(b, t))
	}
}

func (h *hybrid) xor() string {
	if h.EVEX {
		return "VPXORD"
	}
	return "VPXOR"
}

// rounds runs a block's rounds in all eight lanes, and stores what is needed of them.
func (h *hybrid) rounds(b *block) {
	for first := 0; first < h.Lanes; first += h.streams {
		each := func(emit func(lane int, state asm.Regs)) {
			for i := range h.streams {
				h.f.Line(func() { emit(first+i, asm.Range("X", 1+2*i, 2)) })
			}
		}
		each(func(lane int, state asm.Regs) {
			h.f.Emit("VMOVDDUP %s, %[2]s\nVPADDD %[3]s, %[2]s, %[2]s", pair(b, b.first, lane), state[0], early(b, 0))
			h.Move(early(b, 1), state[1])
		})
		for step := range roundsLeft / 2 {
			each(func(lane int, state asm.Regs) {
				run := h.rounds2
				if state[1] == "X16" {
					run, state[1] = h.borrowed, "X1"
				}
				run(pair(b, b.first+2+2*step, lane), state.From(step))
			})
		}
		each(func(lane int, state asm.Regs) {
			if b == header {
				h.Move(state[0], result(0, lane))
				h.Move(state[1], result(1, lane))
			} else {
				h.f.Emit("VPEXTRD $1, %s, %s", state[0], frame(topsAt+4*lane))
			}
		})
	}
}

// gatherDigest turns the results of the header's rounds into words 0 to 7 of
// the next schedule. It must come before those rounds store any more.
func (h *hybrid) gatherDigest() {
	x, y, w := h.Word(0), h.Word(1), "T2"
	for half, words := range [2][4]int{{5, 4, 1, 0}, {7, 6, 3, 2}} {
		for i, t := range words {
			h.f.Line(func() {
				if i%2 == 0 {
					unpack := [2]string{"VPUNPCKLDQ", "VPUNPCKHDQ"}[i/2]
					for j, reg := range []string{x, y} {
						h.Move(result(half, 2*j), reg)
						h.f.Emit("%s %s, %[3]s, %[3]s", unpack, result(half, 2*j+1), reg)
					}
				}
			})
			h.f.Line(func() {
				h.f.Emit("%s %s, %s, %s", [2]string{"VPUNPCKLQDQ", "VPUNPCKHQDQ"}[i%2], y, x, w)
				h.AddWord(header.field("start", t), w)
				h.Move(w, fmt.Sprintf("W(%d)", t))
			})
		}
	}
}
