// Keccak-f[1600]. Word x + 5y of a state is at column x and row y.

CONSTANT u64 KECCAK_ROUND_CONSTANTS[24] = {
	0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
	0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
	0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
	0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
	0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
	0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

// KECCAK_ROUND is one round on words of type T, which rotl rotates by a count
// from 1 to 63. With 32-bit words it is a round of Keccak-f[800].
#define KECCAK_ROUND(T, rotl, a, constant) { \
	T c[5], d[5], b[25]; \
	_Pragma("unroll") for (int x = 0; x < 5; x++) c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20]; \
	_Pragma("unroll") for (int x = 0; x < 5; x++) d[x] = rotl(c[(x + 1) % 5], 1); \
	_Pragma("unroll") for (int i = 0; i < 25; i++) a[i] = a[i] ^ c[(i + 4) % 5] ^ d[i % 5]; \
	b[0] = a[0]; b[1] = rotl(a[6], 44); b[2] = rotl(a[12], 43); b[3] = rotl(a[18], 21); b[4] = rotl(a[24], 14); \
	b[5] = rotl(a[3], 28); b[6] = rotl(a[9], 20); b[7] = rotl(a[10], 3); b[8] = rotl(a[16], 45); b[9] = rotl(a[22], 61); \
	b[10] = rotl(a[1], 1); b[11] = rotl(a[7], 6); b[12] = rotl(a[13], 25); b[13] = rotl(a[19], 8); b[14] = rotl(a[20], 18); \
	b[15] = rotl(a[4], 27); b[16] = rotl(a[5], 36); b[17] = rotl(a[11], 10); b[18] = rotl(a[17], 15); b[19] = rotl(a[23], 56); \
	b[20] = rotl(a[2], 62); b[21] = rotl(a[8], 55); b[22] = rotl(a[14], 39); b[23] = rotl(a[15], 41); b[24] = rotl(a[21], 2); \
	_Pragma("unroll") for (int i = 0; i < 25; i++) a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]); \
	a[0] ^= constant; \
}

#if PTX

FUNCTION u64 keccak_rotl(u64 x, u32 n) {
	u32 low = n < 32 ? x : x >> 32, high = n < 32 ? x >> 32 : x, new_low, new_high;
	asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(new_low) : "r"(high), "r"(low), "r"(n));
	asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(new_high) : "r"(low), "r"(high), "r"(n));
	return (u64)new_high << 32 | new_low;
}

FUNCTION void keccak_permute(u64 a[25]) {
#pragma unroll 1
	for (int round = 0; round < 24; round++) KECCAK_ROUND(u64, keccak_rotl, a, KECCAK_ROUND_CONSTANTS[round])
}

#else

// The plain path holds each word as two halves. On an Intel Arc, 64-bit words spill out of registers.
FUNCTION uint2 keccak_halves(u64 x) { return (uint2)((u32)x, (u32)(x >> 32)); }

// No rotation is by 32 bits, which this would get wrong.
FUNCTION uint2 keccak_rotl(uint2 x, u32 n) {
	if (n > 32) x = x.yx;
	return x << n % 32 | x.yx >> (32 - n % 32);
}

FUNCTION void keccak_permute(u64 words[25]) {
	uint2 a[25];
#pragma unroll
	for (int i = 0; i < 25; i++) a[i] = keccak_halves(words[i]);
#pragma unroll 1
	for (int round = 0; round < 24; round++) KECCAK_ROUND(uint2, keccak_rotl, a, keccak_halves(KECCAK_ROUND_CONSTANTS[round]))
#pragma unroll
	for (int i = 0; i < 25; i++) words[i] = upsample(a[i].y, a[i].x);
}

#endif
