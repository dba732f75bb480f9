// Command scrypt writes the assembly of the package scrypt.
//
// Every kernel is a func(*pass). The type shape there describes how each lays
// out its hashes.
package main

//go:generate go run .

import (
	"fmt"
	"strings"

	asm "github.com/powhash/powhash/internal/_asm"
	"github.com/powhash/powhash/internal/_asm/salsa"
)

// Sizes in bytes.
const (
	pieceSize = 16 // a quarter of a block
	blockSize = 64
	entrySize = 128
)

// A core emits a double round on each set.
type core interface {
	Double(sets ...salsa.Set)
}

// A mix is Salsa or ChaCha in one file.
type mix struct {
	core
	name  string
	begin func(prefix string) // loads what the core needs in registers
}

func main() {
	generate("avx512", "amd64", salsa.AVX512, func(f *asm.File, m mix) {
		defineRow(f)
		single(f, m, avx512)
		sideBySide(f, m, avx512, 4, 1).inTurn()
		sideBySide(f, m, avx512, 4, 2).inTurn()
		sliced(f, m).inTurn()
		sliced(f, m).overlapped()
	})
	generate("avx2", "amd64", salsa.AVX, func(f *asm.File, m mix) {
		defineRow(f)
		single(f, m, avx2)
		sideBySide(f, m, avx2, 2, 1).inTurn()
		sideBySide(f, m, avx2, 2, 3).inTurn()
		sideBySide(f, m, avx2, 2, 3).overlapped()
	})
	generate("neon", "arm64", salsa.NEON, func(f *asm.File, m mix) {
		singleNEON(f, m)
		groupedNEON(f, m, 2)
		groupedNEON(f, m, 4)
	})
	for _, m := range scalarMixes {
		asm.Generate(path(m.name, "scalar", "amd64"), m.write)
	}
}

func path(mix, isa, arch string) string {
	return fmt.Sprintf("../../../scrypt/%s_%s_%s.s", mix, isa, arch)
}

func generate(name, arch string, isa salsa.ISA, kernels func(*asm.File, mix)) {
	asm.Generate(path("salsa", name, arch), func(f *asm.File) { kernels(f, mix{salsa.New(f, isa), "salsa", func(string) {}}) })
	asm.Generate(path("chacha", name, arch), func(f *asm.File) {
		c := newChaCha(f, isa)
		kernels(f, mix{c, "chacha", c.begin})
	})
}

// declare starts the kernel for groups of so many hashes.
func (m mix) declare(f *asm.File, isa string, lanes int) {
	f.Func(fmt.Sprintf("%s%sx%d(p *pass)", m.name, strings.ToUpper(isa), lanes), 0, 8)
}

// times emits a line with an instruction for each number up to n.
func times(f *asm.File, n int, emit func(i int)) {
	f.Line(func() {
		for i := range n {
			emit(i)
		}
	})
}

// newSets returns n sets from register 0 on, which share their temporaries.
func newSets(prefix string, n int, temps asm.Regs) []salsa.Set {
	sets := make([]salsa.Set, n)
	for i := range sets {
		sets[i] = salsa.Set{Block: asm.Range(prefix, 4*i, 4), Temps: temps}
	}
	return sets
}
