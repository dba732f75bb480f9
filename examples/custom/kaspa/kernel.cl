// kHeavyHash, for Kaspa. The job is 20 words of header, and then 16 for each row of the matrix.

CONSTANT u64 ROUND_CONSTANTS[24] = {
	0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
	0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
	0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
	0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
	0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
	0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

// These are cSHAKE256's states after its first block, which holds only the domain's name.
CONSTANT u64 PROOF_OF_WORK_HASH[25] = {
	0x113cff0da1f6d83d, 0x29bf8855b7027e3c, 0x1e5f2e720efb44d2, 0x1ba5a4a3f59869a0, 0x7b2fafca875e2d65,
	0x4aef61d629dce246, 0x183a981ead415b10, 0x776bf60c789bc29c, 0xf8ebf13388663140, 0x2e651c3c43285ff0,
	0x0f96070540f14a0e, 0x44e367875b299152, 0xec70f1a425b13715, 0xe6c85d8f82e9da89, 0xb21a601f85b4b223,
	0x3485549064a36a46, 0x8f06dd1c7a2f851a, 0xc1a2021d563bb142, 0xba1de5e4451668e4, 0xd102574105095f8d,
	0x89ca4e849bcecf4a, 0x48b09427a8742edb, 0xb1fcce9ce78b5272, 0x5d1129cf82afa5bc, 0x02b97c786f824383,
};
CONSTANT u64 HEAVY_HASH[25] = {
	0x3ad74c52b2248509, 0x79629b0e2f9f4216, 0x7a14ff4816c7f8ee, 0x11a75f4c80056498, 0xe720e0df44eecede,
	0x72c7d82e14f34069, 0xc100ff2a938935ba, 0x5e219040250fc462, 0x8039f9a60dcf6a48, 0xa0bcaa9f792a3d0c,
	0xf431c05dd0a9a226, 0xd31f4cc354c18c3f, 0x6c6b7d01a769cc3d, 0x2ec65bd3562493e4, 0x4ef74b3a99cdb044,
	0x774c86835434f2b0, 0x87e961b036bc9416, 0x7e8f1db17765cc07, 0xea8fdb80bac46d39, 0xb992f2d37b34ca58,
	0xc776c5048481b957, 0x47c39f675112c22e, 0x92bb399db5290c0a, 0x549ae0312f9fc615, 0x1619327d10b9da35,
};

// A round of Keccak-f[1600], as in FIPS 202. Word x + 5y is at column x and row y.
FUNCTION void keccak_round(u64 a[25], int round) {
	const u32 rotations[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};
	u64 parity[5], b[25];
#pragma unroll
	for (int x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
	for (int i = 0; i < 25; i++) {
		int x = i % 5, y = i / 5;
		u64 word = a[i] ^ parity[(x + 4) % 5] ^ rotl64(parity[(x + 1) % 5], 1);
		b[y + (2 * x + 3 * y) % 5 * 5] = i == 0 ? word : rotl64(word, rotations[i]);
	}
#pragma unroll
	for (int i = 0; i < 25; i++) a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]);
	a[0] ^= ROUND_CONSTANTS[round];
}

// finish pads a message of so many words, and permutes. The first and last rounds are outside
// the loop, so that the compiler can drop what is constant in one and unused in the other.
FUNCTION void finish(u64 state[25], int words) {
	state[words] ^= 4;
	state[16] ^= (u64)1 << 63;
	keccak_round(state, 0);
#pragma unroll 1
	for (int round = 1; round < 23; round++) keccak_round(state, round);
	keccak_round(state, 23);
}

// add_products adds to sum the products of the four bytes of x and y.
FUNCTION u32 add_products(u32 sum, u32 x, u32 y) {
#if PTX >= 61
	asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y));
#else
#pragma unroll
	for (int shift = 0; shift < 32; shift += 8) sum += (x >> shift & 15) * (y >> shift & 15);
#endif
	return sum;
}

// row_nibble returns the top four bits of a row's product with the vector.
FUNCTION u32 row_nibble(JOB u32x4 *row, const u32 vector[16]) {
	u32 sum = 0;
#pragma unroll
	for (int i = 0; i < 4; i++) {
		u32x4 elements = row[i];
		sum = add_products(sum, elements.x, vector[4 * i]);
		sum = add_products(sum, elements.y, vector[4 * i + 1]);
		sum = add_products(sum, elements.z, vector[4 * i + 2]);
		sum = add_products(sum, elements.w, vector[4 * i + 3]);
	}
	return sum >> 10;
}

FUNCTION void pow_hash(JOB u32 *job, u64 nonce, u32 digest[8]) {
	u64 state[25];
#pragma unroll
	for (int i = 0; i < 25; i++) state[i] = PROOF_OF_WORK_HASH[i];
#pragma unroll
	for (int i = 0; i < 9; i++) state[i] ^= (u64)job[2 * i + 1] << 32 | job[2 * i];
	state[9] ^= nonce;
	finish(state, 10);

	// The vector has a byte for each nibble of that hash, the high nibble first.
	u32 vector[16];
#pragma unroll
	for (int i = 0; i < 16; i++) {
		u32 pair = (u32)(state[i / 4] >> i % 4 * 16);
		u32 apart = (pair & 0xff) | (pair & 0xff00) << 8;
		vector[i] = (apart >> 4 | apart << 8) & 0x0f0f0f0f;
	}
	JOB u32x4 *matrix = (JOB u32x4 *)(job + 20);
#pragma unroll 1
	for (int i = 0; i < 4; i++, matrix += 64) {
		u32 product[2] = {0};
#pragma unroll
		for (int row = 0; row < 16; row++) product[row / 8] += row_nibble(matrix + 4 * row, vector) << 4 * (row % 8 ^ 1);
		// The words take turns as state[0], because an index that varies would put the array in memory.
		u64 mixed = state[0] ^ ((u64)product[1] << 32 | product[0]);
		state[0] = state[1], state[1] = state[2], state[2] = state[3], state[3] = mixed;
	}

#pragma unroll
	for (int i = 0; i < 25; i++) state[i] = HEAVY_HASH[i] ^ (i < 4 ? state[i] : 0);
	finish(state, 4);
#pragma unroll
	for (int i = 0; i < 8; i++) digest[i] = (u32)(state[i / 2] >> i % 2 * 32);
}
