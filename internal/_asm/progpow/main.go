// Command progpow writes the assembly of progpow. Each function does what its
// twin in progpow/generic.go does.
package main

//go:generate go run .

import asm "github.com/powhash/powhash/internal/_asm"

const (
	mixParentsDecl = "(c *chains, n int, cache *lightCache, from, to int)"
	runDecl        = "(regs []registers, entries []*entry, steps []step, t *table, r int)"

	lanes = 16
	team  = 4

	fnvPrime = 0x01000193
	fnvBasis = 0x811c9dc5
)

func main() {
	const dir = "../../../progpow/"
	asm.Generate(dir+"prefetch_amd64.s", func(f *asm.File) {
		prefetches(f, "MOVQ p+0(FP), AX", "PREFETCHT0 %d(AX)")
	})
	for file, x := range map[string]x86{"avx2": {isa: "AVX2", size: "Y"}, "avx512": {isa: "AVX512", size: "Z", wide: true}} {
		asm.Generate(dir+"mix_"+file+"_amd64.s", func(f *asm.File) {
			x.File = f
			x.constants()
			x.mixParents()
			x.fill()
			x.fold()
			lookUp := x.defineLookUp()
			x.interpreter(1, lookUp).runOne()
			x.interpreter(team, lookUp).runTeam()
		})
	}
	asm.Generate(dir+"mix_neon_arm64.s", func(f *asm.File) {
		prefetches(f, "MOVD p+0(FP), R0", "PRFM %d(R0), PLDL1KEEP")
		mixParentsNEON(f)
		runNEON(f)
	})
}

func prefetches(f *asm.File, load, prefetch string) {
	emit := func(decl string, size int) {
		f.Func(decl, 0, 8)
		f.Emit("%s", load)
		for offset := 0; offset < size; offset += 64 {
			f.Emit(prefetch, offset)
		}
		f.Emit("RET")
	}
	emit("prefetchRow(p *row)", 64)
	emit("prefetchEntry(p *entry)", 256)
}

// A handler is the code for one value of a step's op or merge.
type handler struct {
	name string // of the value's constant in Go
	body func()
}

// dispatch emits handlers, which are in the order of their values, under a tree
// of comparisons. The program repeats, so branch prediction learns the tree.
// below emits a jump that is taken if the value is less than a constant.
func dispatch(f *asm.File, handlers []handler, below func(constant, label string), end string) {
	if len(handlers) == 1 {
		f.Emit("// %s", handlers[0].name)
		handlers[0].body()
		f.Emit("JMP %s", end)
		return
	}
	low, high := handlers[:len(handlers)/2], handlers[len(handlers)/2:]
	label := "below_" + high[0].name
	below("$const_"+high[0].name, label)
	dispatch(f, high, below, end)
	f.Emit("%s:", label)
	dispatch(f, low, below, end)
}
