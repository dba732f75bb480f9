// A scan is a batch between spread and sift, which cost nothing beside a slow hash.

typedef struct {
	u32 words[28];
} SpreadHeader;

KERNEL(32) spread(u32 count, GLOBAL u32 *headers, SpreadHeader header, u32 words, u32 nonce_word, u32 nonce) {
	u32 i = thread_id();
	if (i >= count) return;
#pragma unroll
	for (u32 w = 0; w < 28; w++) {
		if (w < words) headers[i * words + w] = w == nonce_word ? nonce + i : header.words[w];
	}
}

KERNEL(32) sift(u32 count, GLOBAL const u32 *results, u32 limit, u32 offset, GLOBAL u32 *hits) {
	u32 i = thread_id();
	if (i < count && results[8 * i + 7] <= limit) report(hits, offset + i);
}
