// The two kernels that let a batch of hashes serve as a scan of nonces. Their cost is
// negligible beside a slow hash.

#define TEMPLATE_WORDS 64

// A Template is a header whose nonce is zero.
typedef struct {
	u32 words[TEMPLATE_WORDS];
} Template;

// make_headers writes count headers of stride words, with consecutive nonces at
// the byte offset nonce_at. A nonce may straddle two words.
KERNEL(32) make_headers(u32 count, GLOBAL u32 *headers, Template header, u32 stride, u32 nonce_at, u32 first_nonce) {
	u32 i = thread_id();
	if (i >= count) return;
	u64 nonce = (u64)(first_nonce + i) << (nonce_at % 4 * 8);
#pragma unroll
	for (u32 w = 0; w < TEMPLATE_WORDS; w++) {
		u32 word = header.words[w];
		if (w == nonce_at / 4) word |= (u32)nonce;
		if (w == nonce_at / 4 + 1) word |= (u32)(nonce >> 32);
		if (w < stride) headers[i * stride + w] = word;
	}
}

// find_hits reports the results whose top words are at most the target's.
KERNEL(32) find_hits(u32 count, GLOBAL const u32 *results, u32 target_top, u32 offset, GLOBAL u32 *hits) {
	u32 i = thread_id();
	if (i < count && results[8 * i + 7] <= target_top) report_hit(hits, offset + i);
}
