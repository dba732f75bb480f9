// Command scrypt writes the ROMix kernels of the package scrypt.
//
// Every kernel is a func(*pass). scrypt/romix.go describes a pass, and its type romixImpl says
// how each kernel interleaves its hashes.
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

// A cipher is the Salsa or ChaCha of one assembly file.
type cipher struct {
	core
	name  string
	begin func(prefix string) // loads what the core needs in registers
}

func main() {
	generate("avx512", "amd64", salsa.AVX512, func(f *asm.File, m cipher) {
		defineRow(f)
		single(f, m, avx512)
		sideBySide(f, m, avx512, 4, 1).sequential()
		sideBySide(f, m, avx512, 4, 2).sequential()
		sliced(f, m).sequential()
		sliced(f, m).overlapped()
	})
	generate("avx2", "amd64", salsa.AVX, func(f *asm.File, m cipher) {
		defineRow(f)
		single(f, m, avx2)
		sideBySide(f, m, avx2, 2, 1).sequential()
		sideBySide(f, m, avx2, 2, 3).sequential()
		sideBySide(f, m, avx2, 2, 3).overlapped()
	})
	generate("neon", "arm64", salsa.NEON, func(f *asm.File, m cipher) {
		singleNEON(f, m)
		groupedNEON(f, m, 2)
		groupedNEON(f, m, 4)
		groupedNEON(f, m, 7)
	})
	for _, m := range scalarCiphers {
		asm.Generate(path(m.name, "scalar", "amd64"), m.write)
	}
}

func path(name, isa, arch string) string {
	return fmt.Sprintf("../../../scrypt/%s_%s_%s.s", name, isa, arch)
}

func generate(name, arch string, isa salsa.ISA, kernels func(*asm.File, cipher)) {
	asm.Generate(path("salsa", name, arch), func(f *asm.File) { kernels(f, cipher{salsa.New(f, isa), "salsa", func(string) {}}) })
	asm.Generate(path("chacha", name, arch), func(f *asm.File) {
		c := newChaCha(f, isa)
		kernels(f, cipher{c, "chacha", c.begin})
	})
}

// declare starts the kernel whose groups have the given number of hashes.
func (m cipher) declare(f *asm.File, isa string, lanes int) {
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
