// sha256d, one hash for each thread. The host defines GROUP and FIXED_WORDS.

// A Block is a message block, precomputed as in prehash.go. A word is said to vary if
// it depends on the nonce.
typedef struct {
	u32 start[8]; // the state before round 0: the midstate, or the IV
	u32 early[8]; // after the round of the first varying word, with that word taken as zero

	// For a schedule word that varies, the sum of those of its terms that do
	// not. For any other, the word plus its round constant.
	u32 fixed[FIXED_WORDS];
} Block;

// A Prehash is all that the host computes before the nonce is known.
typedef struct {
	Block header, digest;
	u32 target_top; // the top 32 bits of the target
	u32 one;        // 1, as an argument so that the compiler cannot simplify add
} Prehash;

// add returns x + y. From Volta on, shifts and logic saturate the integer pipe while the
// multiplier's pipe idles, so add computes x * 1 + y on the latter. A plain + remains for
// constants, which the compiler keeps off the integer pipe, and for Σ, whose last rotation fuses
// with the addition. Before Volta, a multiply-add is three instructions. Moving the shifts to the
// multiplier as well gains nothing.
FUNCTION u32 add(u32 x, u32 y, u32 one) {
#if PTX >= 70
	asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(x) : "r"(x), "r"(one), "r"(y));
	return x;
#else
	return x + y;
#endif
}

// varies reports whether schedule word t depends on the nonce, given that message
// words first to last do.
FUNCTION bool varies(int t, int first, int last) {
	return t < 16 ? first <= t && t <= last : t >= 15 + first;
}

// fixed_word is a function so that compilers do not warn of indexes in dead branches.
FUNCTION u32 fixed_word(const Block *block, int t) { return block->fixed[t]; }

// schedule returns word t, from the terms that vary and the sum of the others.
FUNCTION u32 schedule(const Block *block, const u32 w[64], int t, int first, int last, u32 one) {
	int back[4] = {16, 15, 7, 2};
	u32 terms[4] = {w[t - 16], sha2_sigma0(w[t - 15]), w[t - 7], sha2_sigma1(w[t - 2])};
	u32 word = 0;
	int count = 0;
#pragma unroll
	for (int i = 0; i < 4; i++) {
		if (varies(t - back[i], first, last)) word = count++ ? add(terms[i], word, one) : terms[i];
	}
	return count == 4 ? word : word + fixed_word(block, t);
}

// ROUND is round t, in finish. It does nothing for the early rounds, which the host has precomputed.
#define ROUND(t) if ((t) > first) { \
	u32 sum; \
	if (varies(t, first, last)) { \
		if ((t) >= 16) w[t] = schedule(block, w, t, first, last, one); \
		sum = add(w[t] + SHA2_K[t], h, one); \
	} else { \
		sum = h + fixed_word(block, t); \
	} \
	sum = add(sha2_ch(e, f, g), sum, one) + sha2_sum1(e); \
	u32 next = add(sha2_maj(a, b, c), sum, one) + sha2_sum0(a); \
	h = g, g = f, f = e, e = add(d, sum, one); \
	d = c, c = b, b = a, a = next; \
}
#define ROUNDS_4(t) ROUND(t) ROUND(t + 1) ROUND(t + 2) ROUND(t + 3)
#define ROUNDS_16(t) ROUNDS_4(t) ROUNDS_4(t + 4) ROUNDS_4(t + 8) ROUNDS_4(t + 12)

// finish runs the rest of a block's compression, given its varying words w[first] to
// w[last].
FUNCTION void finish(const Block *block, u32 w[64], int first, int last, u32 one, u32 state[8]) {
	u32 a = block->early[0] + w[first], b = block->early[1], c = block->early[2], d = block->early[3];
	u32 e = block->early[4] + w[first], f = block->early[5], g = block->early[6], h = block->early[7];
#if PTX
#pragma unroll
	for (int t = first + 1; t < 64; t++) ROUND(t)
#else
	// Intel's compiler would leave a loop rolled, with w in private memory.
	ROUNDS_16(0) ROUNDS_16(16) ROUNDS_16(32) ROUNDS_16(48)
#endif
	u32 end[8] = {a, b, c, d, e, f, g, h};
#pragma unroll
	for (int i = 0; i < 8; i++) state[i] = end[i] + block->start[i];
}

// scan reads only the digest's last word, so the compiler drops the last three
// rounds and half of the four before them.
KERNEL(GROUP) scan(const Prehash prehash, u32 start, u32 count, GLOBAL u32 *hits) {
	u32 offset = thread_id();
	u32 header[64] = {0, 0, 0, swap32(start + offset)}, digest[64] = {0}, state[8];
	finish(&prehash.header, header, 3, 3, prehash.one, digest);
	finish(&prehash.digest, digest, 0, 7, prehash.one, state);
	if (swap32(state[7]) <= prehash.target_top && offset < count) report_hit(hits, offset);
}

KERNEL(GROUP) hash(GLOBAL const u32 *headers, u32 count, GLOBAL u32 *results) {
	u32 i = thread_id();
	if (i >= count) return;
	GLOBAL const u32 *header = headers + 20 * i;
	u32 state[8], w[16];
	sha2_reset(state);
#pragma unroll 1
	for (int block = 0; block < 3; block++) { // one copy of the rounds serves all three
		if (block == 0) {
#pragma unroll
			for (int t = 0; t < 16; t++) w[t] = swap32(header[t]);
		} else if (block == 1) {
#pragma unroll
			for (int t = 0; t < 4; t++) w[t] = swap32(header[16 + t]);
			sha2_pad(w, 80);
		} else {
#pragma unroll
			for (int t = 0; t < 8; t++) w[t] = state[t];
			sha2_pad(w, 32);
			sha2_reset(state);
		}
		sha2_compress_inline(state, w);
	}
#pragma unroll
	for (int t = 0; t < 8; t++) results[8 * i + t] = swap32(state[t]);
}
