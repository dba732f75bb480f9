// The last compression of BLAKE3, for Decred. The job is 8 words of midstate, 16 of the
// last block, and a 1.

// add returns x + y. On NVIDIA's cards from Volta on, BLAKE3's xors and rotations fill the
// integer pipe while the multiplier's pipe idles. So add computes x * 1 + y there, with a 1
// that the compiler cannot see. It puts a plain + of two words on that pipe by itself.
FUNCTION u32 add(u32 x, u32 y, u32 one) {
#if PTX >= 70
	asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(x) : "r"(x), "r"(one), "r"(y));
	return x;
#else
	return x + y;
#endif
}

FUNCTION void g(u32 v[16], int a, int b, int c, int d, u32 x, u32 y, u32 one) {
	v[a] = add(v[b], add(v[a], x, one), one);
	v[d] = rotr32(v[d] ^ v[a], 16);
	v[c] += v[d];
	v[b] = rotr32(v[b] ^ v[c], 12);
	v[a] = add(v[b], add(v[a], y, one), one);
	v[d] = rotr32(v[d] ^ v[a], 8);
	v[c] += v[d];
	v[b] = rotr32(v[b] ^ v[c], 7);
}

FUNCTION void pow_hash(JOB u32 *job, u64 nonce, u32 digest[8]) {
	// After the midstate come half of the IV, the chunk's number, the block's length and its flags.
	u32 v[16] = {job[0], job[1], job[2], job[3], job[4], job[5], job[6], job[7],
	             0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0, 0, 52, 2 | 8};
	u32 m[16] = {0}, one = job[24];
#pragma unroll
	for (int i = 0; i < 13; i++) m[i] = job[8 + i];
	m[3] = (u32)nonce;

#pragma unroll
	for (int round = 0; round < 7; round++) {
#pragma unroll
		for (int i = 0; i < 4; i++) g(v, i, 4 + i, 8 + i, 12 + i, m[2 * i], m[2 * i + 1], one);
#pragma unroll
		for (int i = 0; i < 4; i++) g(v, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4, m[8 + 2 * i], m[9 + 2 * i], one);
		u32 next[16] = {m[2], m[6], m[3], m[10], m[7], m[0], m[4], m[13], m[1], m[11], m[12], m[5], m[9], m[14], m[15], m[8]};
#pragma unroll
		for (int i = 0; i < 16; i++) m[i] = next[i];
	}
#pragma unroll
	for (int i = 0; i < 8; i++) digest[i] = v[i] ^ v[i + 8];
}
