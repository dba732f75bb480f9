package asm

// More NEON instructions that Go's assembler lacks, on four 32-bit lanes.

// CLZ counts the leading zeros of each lane of n.
func (f *File) CLZ(n, d string) { f.word(0x6ea04800, "V0", n, d, "VCLZ %[2]s.S4, %[3]s.S4") }

// NEG negates each lane of n.
func (f *File) NEG(n, d string) { f.word(0x6ea0b800, "V0", n, d, "VNEG %[2]s.S4, %[3]s.S4") }

// USHL shifts each lane of n left by the signed low byte of m's, which shifts
// right if it is negative.
func (f *File) USHL(m, n, d string) {
	f.word(0x6ea04400, m, n, d, "VUSHL %[1]s.S4, %[2]s.S4, %[3]s.S4")
}
