// SHA-256, as in FIPS 180-4. Loops are unrolled, so that arrays stay in registers.

CONSTANT u32 SHA2_K[64] = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
	0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
	0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
	0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
	0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
	0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
	0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

CONSTANT u32 SHA2_IV[8] = {
	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

FUNCTION u32 sha2_ch(u32 e, u32 f, u32 g) { return ((f ^ g) & e) ^ g; }
FUNCTION u32 sha2_maj(u32 a, u32 b, u32 c) { return (a & b) | (c & (a | b)); }
FUNCTION u32 sha2_sigma0(u32 x) { return rotr32(x, 7) ^ rotr32(x, 18) ^ x >> 3; }
FUNCTION u32 sha2_sigma1(u32 x) { return rotr32(x, 17) ^ rotr32(x, 19) ^ x >> 10; }

// Σ0 and Σ1 end in a rotation, which NVIDIA GPUs do as part of the addition after it.
FUNCTION u32 sha2_sum0(u32 a) { return rotr32(a ^ rotr32(a, 11) ^ rotr32(a, 20), 2); }
FUNCTION u32 sha2_sum1(u32 e) { return rotr32(e ^ rotr32(e, 5) ^ rotr32(e, 19), 6); }

FUNCTION void sha2_reset(u32 state[8]) {
#pragma unroll
	for (int i = 0; i < 8; i++) state[i] = SHA2_IV[i];
}

// sha2_compress_inline is sha2_compress with no call on NVIDIA GPUs, for a kernel that spends
// most of its time in SHA-256.
LARGE_FUNCTION void sha2_compress_inline(u32 state[8], u32 w[16]) {
	u32 a = state[0], b = state[1], c = state[2], d = state[3];
	u32 e = state[4], f = state[5], g = state[6], h = state[7];
#if PTX
#pragma unroll
#else
#pragma unroll 16 // enough to index w by constants; more takes some compilers minutes
#endif
	for (int t = 0; t < 64; t++) {
		if (t >= 16) w[t % 16] += sha2_sigma1(w[(t - 2) % 16]) + w[(t - 7) % 16] + sha2_sigma0(w[(t - 15) % 16]);
		u32 sum = h + SHA2_K[t] + w[t % 16] + sha2_ch(e, f, g) + sha2_sum1(e);
		u32 next = sum + sha2_maj(a, b, c) + sha2_sum0(a);
		h = g, g = f, f = e, e = d + sum;
		d = c, c = b, b = a, a = next;
	}
	state[0] += a, state[1] += b, state[2] += c, state[3] += d;
	state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

// sha2_compress advances the state by the block w, which it may overwrite.
#if PTX

// NVIDIA's compiler would spend most of its time on inlined copies, so sha2_compress calls a single
// copy. Its arguments are structs, which are passed in registers, as arrays would not be.

typedef struct { u32 words[8]; } Sha2State;
typedef struct { u32 words[16]; } Sha2Block;

CALLED_FUNCTION Sha2State sha2_compress_called(Sha2State state, Sha2Block block) {
	sha2_compress_inline(state.words, block.words);
	return state;
}

FUNCTION void sha2_compress(u32 state[8], u32 w[16]) {
	Sha2State passed;
	Sha2Block block;
#pragma unroll
	for (int i = 0; i < 8; i++) passed.words[i] = state[i];
#pragma unroll
	for (int i = 0; i < 16; i++) block.words[i] = w[i];
	passed = sha2_compress_called(passed, block);
#pragma unroll
	for (int i = 0; i < 8; i++) state[i] = passed.words[i];
}

#else

FUNCTION void sha2_compress(u32 state[8], u32 w[16]) { sha2_compress_inline(state, w); }

#endif

// sha2_pad ends a message of `size` bytes, whose last words are at the start of w.
// The size is a multiple of 4, and leaves room for the padding in the same block.
FUNCTION void sha2_pad(u32 w[16], u32 size) {
#pragma unroll
	for (u32 i = 0; i < 15; i++) {
		if (i >= size % 64 / 4) w[i] = i == size % 64 / 4 ? 0x80000000 : 0;
	}
	w[15] = 8 * size;
}
