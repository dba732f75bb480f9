package main

import (
	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/rounds"
)

// A hybrid is a kernel that computes eight nonces' schedules in vector lanes
// and runs their rounds with SHA256RNDS2, which then needs nothing but a load.
// On AMD that is far cheaper than SHA256MSG2, which is microcoded.
//
// The two kinds of work run side by side, on different groups of nonces. One
// iteration of the outer loop has two phases, and completes group g:
//
//	            first phase      second phase
//	vectors     digest of g      header of g+2
//	SHA unit    header of g+1    digest of g
//
// Each phase reads only what earlier phases wrote. The loop starts at g = -2, so its first two
// iterations fill the pipeline, and work partly on garbage.
type hybrid struct {
	pairs
	hybridConfig
	swapIn, swapOut asm.Macro
}

// A hybridConfig fits a hybrid to an instruction set.
type hybridConfig struct {
	width       rounds.Width
	streams     int // nonces in the SHA unit at once, in two registers each from X1 on
	firstVector int // the first register that is left for the schedule

	// A phase ends in a loop with this many iterations. Each iteration runs `steps` steps of two
	// rounds, and computes and stores storedPairs pairs of words.
	iterations, steps, storedPairs int
}

var (
	hybridAVX2 = hybridConfig{width: rounds.AVX2, streams: 4, firstVector: 9, iterations: 3, steps: 10, storedPairs: 4}

	// 256-bit vectors interleave with SHA instructions better than 512-bit ones do.
	hybridAVX512 = hybridConfig{width: rounds.HalfAVX512, streams: 8, firstVector: 18, iterations: 5, steps: 4, storedPairs: 3}
)

// The frame of a hybrid. It starts with the schedule.
const (
	pairBytes = 8 * 8 // two words of every lane

	pairsAt     = 64 * 32                         // for each block, a pair to start with and one for each step
	earlyAt     = pairsAt + 2*(1+steps)*pairBytes // for each block, abef and cdgh
	resultsAt   = earlyAt + 2*32                  // abef of each lane, then cdgh
	topsAt      = resultsAt + 2*8*16              // the last e of each lane
	hybridFrame = topsAt + 32
)

func early(b *block, half int) string { return frame(earlyAt + 32*b.index + 16*half) }

// pairsOf returns the offset of the words for a step. Step -1 is the start.
func pairsOf(b *block, step int) int { return pairsAt + (b.index*(1+steps)+1+step)*pairBytes }

// result returns where a lane's abef or cdgh goes. Lanes i and i+4 share a vector.
func result(half, lane int) string { return frame(resultsAt + 128*half + lane%4*32 + lane/4*16) }

func scanHybrid(f *asm.File, isa string, config hybridConfig) {
	h := newHybrid(f, config)
	enter(f, isa, hybridFrame)
	h.setUp()
	f.Emit("MOVQ $-2, R8\ngroup:")

	f.Section("The header's rounds, beside the digest's schedule for the group before.")
	h.phase(header, digest, h.gatherDigest)

	f.Section("The digest's rounds, beside the header's schedule for two groups ahead.")
	h.phase(digest, header, h.nextNonces)

	f.Section("Compare the top 32 bits. The pointer into hits advances only from group 0 on.")
	h.Move(frame(topsAt), "T2")
	h.compare("T2")
	h.nextGroup()
}

func newHybrid(f *asm.File, config hybridConfig) *hybrid {
	h := &hybrid{pairs: newPairs(newLanes(f, rounds.NewSchedule(f, config.width, config.firstVector))), hybridConfig: config}
	if h.EVEX {
		f.Doc("SHA256RNDS2 cannot encode X16, so the eighth stream moves it to X1 and back.")
		h.swapIn = f.Define("SWAP_IN", func() { f.Emit("VMOVDQA32 X1, X17\nVMOVDQA32 X16, X1") })
		h.swapOut = f.Define("SWAP_OUT", func() { f.Emit("VMOVDQA32 X1, X16\nVMOVDQA32 X17, X1") })
	}
	return h
}

// setUp fills in the parts of the frame that are the same for every group.
func (h *hybrid) setUp() {
	for _, b := range []*block{header, digest} {
		h.f.Emit(`
			VMOVDQU %s, X1
			VSHUFPS $0x11, %[2]s, X1, X2
			VSHUFPS $0xbb, %[2]s, X1, X3
			VMOVDQU X2, %[3]s
			VMOVDQU X3, %[4]s`, b.field("early", 4), b.field("early", 0), early(b, 0), early(b, 1))
		for step := range steps {
			if !b.pairVaries(step) {
				h.f.Line(func() {
					h.f.Emit("VPBROADCASTQ %s, T0", b.field("wk", b.firstRound(step)))
					h.Move("T0", frame(pairsOf(b, step)))
					h.Move("T0", frame(pairsOf(b, step)+32))
				})
			}
		}
	}
	// The loop takes all the terms of word 31 from the schedule.
	h.f.Emit("VPBROADCASTD %s, T0", digest.field("words", 15))
	h.Move("T0", h.W(15))
}

// phase runs the rounds of one block, with R10 at its pairs. Interleaved with them, it
// computes the schedule of the other block, whose message words fill emits.
func (h *hybrid) phase(running, next *block, fill func()) {
	f, lastStreams := h.f, h.Lanes-h.streams
	loopStep, loopPair := steps-h.iterations*h.steps, steps-h.iterations*h.storedPairs

	f.Emit("LEAQ %s, R10", frame(pairsOf(running, 0)))
	f.Interleave(4, func() {
		for first := 0; first < lastStreams; first += h.streams {
			h.start(running, first)
			h.run(first, 0, steps)
			h.finish(running, first)
		}
		h.start(running, lastStreams)
		h.run(lastStreams, 0, loopStep)
	}, func() {
		fill()
		h.storeStart(next)
		h.schedule(next, 0, loopPair)
	})

	// Two words of the schedule take as many bytes as their pairs, so BX indexes both.
	loop(f, running.name+"Rounds", h.iterations, 2*h.storedPairs, h.Width, func() {
		f.Interleave(4,
			func() { h.run(lastStreams, loopStep, loopStep+h.steps) },
			func() { h.schedule(next, loopPair, loopPair+h.storedPairs) })
		f.Emit("ADDQ $%d, R10", h.steps*pairBytes)
	})
	h.finish(running, lastStreams)
}

// state returns the registers of a lane's abef and cdgh, after an even number of steps.
func (h *hybrid) state(lane int) asm.Regs { return asm.Range("X", 1+2*(lane%h.streams), 2) }

// start loads a state for each stream, from the given lane on.
func (h *hybrid) start(b *block, first int) {
	for lane := first; lane < first+h.streams; lane++ {
		h.f.Line(func() {
			state := h.state(lane)
			h.f.Emit("VMOVDDUP %s, %s", frame(pairsOf(b, -1)+h.pairOf(lane)), state[0])
			h.f.Emit("VPADDD %s, %[2]s, %[2]s", early(b, 0), state[0])
			h.Move(early(b, 1), state[1])
		})
	}
}

// run takes each stream, from the given lane on, through an even number of steps.
func (h *hybrid) run(first, fromStep, toStep int) {
	for step := fromStep; step < toStep; step++ {
		for lane := first; lane < first+h.streams; lane++ {
			at, state := step*pairBytes+h.pairOf(lane), h.state(lane)
			switch {
			case state[1] != "X16":
				h.rounds2(at, state.From(step))
			case step%2 == 0: // one swap serves two steps
				h.f.Line(func() {
					h.swapIn()
					h.rounds2(at, state[0], "X1")
				})
				h.f.Line(func() {
					h.rounds2(at+pairBytes, "X1", state[0])
					h.swapOut()
				})
			}
		}
	}
}

// finish stores what is needed of each stream's last state.
func (h *hybrid) finish(b *block, first int) {
	for lane := first; lane < first+h.streams; lane++ {
		h.f.Line(func() {
			state := h.state(lane)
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
	x, y := h.Word(0), h.Word(1)
	for half, words := range stateWords {
		for i, t := range words {
			if i%2 == 0 {
				for j, reg := range []string{x, y} {
					h.Move(result(half, 2*j), reg)
					h.f.Emit("VPUNPCK%cDQ %s, %[3]s, %[3]s", "LH"[i/2], result(half, 2*j+1), reg)
				}
			}
			h.f.Emit("VPUNPCK%cQDQ %s, %s, T2", "LH"[i%2], y, x)
			h.AddWord(header.field("start", t), "T2")
			h.Move("T2", h.W(t))
		}
	}
}

// storeStart stores the pair (0, first varying word) of each lane. Duplicated across a
// register and added to abef, it adds that word to a and to e.
func (h *hybrid) storeStart(b *block) {
	h.zero("T0")
	for i, half := range "LH" {
		h.f.Emit("VPUNPCK%cDQ W(%d), T0, T1", half, b.first)
		h.Move("T1", frame(pairsOf(b, -1)+32*i))
	}
}

// schedule computes and stores the words of some steps.
func (h *hybrid) schedule(b *block, fromStep, toStep int) {
	for step := fromStep; step < toStep; step++ {
		expand := b.expandByTerms
		if step >= steps-h.iterations*h.storedPairs { // in the loop, where the same code computes several words
			expand = anyBlock.expandByTerms
		}
		h.storeStep(b, step, pairsOf(b, step), expand)
	}
}
