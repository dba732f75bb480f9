// The Salsa20 core. Loops are unrolled, so that arrays stay in registers.

FUNCTION void salsa_quarter(u32 *a, u32 *b, u32 *c, u32 *d) {
	*b ^= rotl32(*a + *d, 7);
	*c ^= rotl32(*b + *a, 9);
	*d ^= rotl32(*c + *b, 13);
	*a ^= rotl32(*d + *c, 18);
}

FUNCTION void salsa_double_round(u32 x[16]) {
	salsa_quarter(&x[0], &x[4], &x[8], &x[12]);
	salsa_quarter(&x[5], &x[9], &x[13], &x[1]);
	salsa_quarter(&x[10], &x[14], &x[2], &x[6]);
	salsa_quarter(&x[15], &x[3], &x[7], &x[11]);

	salsa_quarter(&x[0], &x[1], &x[2], &x[3]);
	salsa_quarter(&x[5], &x[6], &x[7], &x[4]);
	salsa_quarter(&x[10], &x[11], &x[8], &x[9]);
	salsa_quarter(&x[15], &x[12], &x[13], &x[14]);
}

// salsa_core replaces a block with its core. rounds is an even constant.
FUNCTION void salsa_core(u32 block[16], int rounds) {
	u32 x[16];
#pragma unroll
	for (int i = 0; i < 16; i++) x[i] = block[i];
#pragma unroll
	for (int i = 0; i < rounds; i += 2) salsa_double_round(x);
#pragma unroll
	for (int i = 0; i < 16; i++) block[i] += x[i];
}
