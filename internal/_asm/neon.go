package asm

import (
	"fmt"
	"log"
)

// The NEON instructions that Go's assembler lacks, as WORDs. Operands come in
// Go's order, with the destination last. Each is a register such as "V3", and
// never a macro's parameter.

// UMULL sets the two 64-bit lanes of d to the products of the first two 32-bit lanes of m and n.
func (f *File) UMULL(m, n, d string) {
	f.word(0x2ea0c000, m, n, d, "VUMULL %[1]s.S2, %[2]s.S2, %[3]s.D2")
}

// UMULL2 is UMULL of the last two 32-bit lanes.
func (f *File) UMULL2(m, n, d string) {
	f.word(0x6ea0c000, m, n, d, "VUMULL2 %[1]s.S4, %[2]s.S4, %[3]s.D2")
}

// UMLAL adds to d what UMULL would set it to.
func (f *File) UMLAL(m, n, d string) {
	f.word(0x2ea08000, m, n, d, "VUMLAL %[1]s.S2, %[2]s.S2, %[3]s.D2")
}

// UMLAL2 adds to d what UMULL2 would set it to.
func (f *File) UMLAL2(m, n, d string) {
	f.word(0x6ea08000, m, n, d, "VUMLAL2 %[1]s.S4, %[2]s.S4, %[3]s.D2")
}

// XTN sets the first two 32-bit lanes of d to the low halves of the 64-bit lanes of n.
func (f *File) XTN(n, d string) {
	f.word(0x0ea12800, "V0", n, d, "VXTN %[2]s.D2, %[3]s.S2")
}

// SHRN is XTN after a right shift by 1 to 32 bits.
func (f *File) SHRN(shift int, n, d string) {
	f.word(0x0f008400|uint32(64-shift)<<16, "V0", n, d, fmt.Sprint("VSHRN $", shift, ", %[2]s.D2, %[3]s.S2"))
}

// MUL sets the four 32-bit lanes of d to the low halves of the products of m and n.
func (f *File) MUL(m, n, d string) {
	f.word(0x4ea09c00, m, n, d, "VMUL %[1]s.S4, %[2]s.S4, %[3]s.S4")
}

// MLA adds to d what MUL would set it to.
func (f *File) MLA(m, n, d string) {
	f.word(0x4ea09400, m, n, d, "VMLA %[1]s.S4, %[2]s.S4, %[3]s.S4")
}

// LDR loads d from the sum of two integer registers.
func (f *File) LDR(base, index, d string) {
	f.Emit("WORD $0x%08x /* FMOVQ (%s)(%s), F%s */", 0x3ce06800|number("R", index)<<16|number("R", base)<<5|number("V", d), base, index, d[1:])
}

// word emits an encoded instruction. Its mnemonic goes in a block comment, which unlike a line
// comment may stand inside a macro or a Line.
func (f *File) word(opcode uint32, m, n, d, mnemonic string) {
	f.Emit("WORD $0x%08x /* %s */", opcode|number("V", m)<<16|number("V", n)<<5|number("V", d), fmt.Sprintf(mnemonic, m, n, d))
}

// number returns the number of a register, whose name must have the given prefix.
func number(prefix, reg string) (n uint32) {
	if _, err := fmt.Sscanf(reg, prefix+"%d", &n); err != nil || n > 31 {
		log.Fatalf("%q is not among %s0 to %[2]s31", reg, prefix)
	}
	return n
}

// A Quad is four NEON registers from the given one on, which hold 16 lanes. It prints
// as the operand of a load or a store.
type Quad int

// At returns the name of register i of the four.
func (q Quad) At(i int) string { return fmt.Sprint("V", int(q)+i) }

func (q Quad) String() string {
	return fmt.Sprintf("[%s.S4, %s.S4, %s.S4, %s.S4]", q.At(0), q.At(1), q.At(2), q.At(3))
}
