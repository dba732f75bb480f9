// The permutations that open and close a hash, with one thread for each.
//
// The host defines GROUP and OLD_SEALING, and OPENING and CLOSING as the states
// with all that varies left zero.

#define SPLIT(words, at, quad) (words[at] = quad.x, words[at + 1] = quad.y, words[at + 2] = quad.z, words[at + 3] = quad.w)
#define JOIN(words, at) make_u32x4(words[at], words[at + 1], words[at + 2], words[at + 3])

typedef struct {
	u32 words[8];
} HeaderHash;

FUNCTION void permute800(u32 s[25]) {
#pragma unroll 2
	for (int round = 0; round < 22; round++) KECCAK_ROUND(u32, rotl32, s, round)
}

FUNCTION void open_hash(GLOBAL Record *record, HeaderHash header, u32 nonce_low, u32 nonce_high) {
	u32 s[25] = OPENING;
#pragma unroll
	for (int i = 0; i < 8; i++) s[i] = header.words[i];
	s[8] = nonce_low, s[9] = nonce_high;
	permute800(s);
#if OLD_SEALING
	record->carried[0] = JOIN(header.words, 0), record->carried[1] = JOIN(header.words, 4);
	record->seed = make_u32x4(swap32(s[1]), swap32(s[0]), 0, 0);
#else
	record->carried[0] = JOIN(s, 0), record->carried[1] = JOIN(s, 4);
	record->seed = make_u32x4(s[0], s[1], 0, 0);
#endif
}

// close_hash gives the digest's words, most significant first.
FUNCTION void close_hash(Record record, u32 digest[8]) {
	u32 s[25] = CLOSING;
	SPLIT(s, 0, record.carried[0]), SPLIT(s, 4, record.carried[1]);
#if OLD_SEALING
	s[8] = record.seed.x, s[9] = record.seed.y;
	SPLIT(s, 10, record.mix[0]), SPLIT(s, 14, record.mix[1]);
#else
	SPLIT(s, 8, record.mix[0]), SPLIT(s, 12, record.mix[1]);
#endif
	permute800(s);
#pragma unroll
	for (int i = 0; i < 8; i++) digest[i] = swap32(s[i]);
}

// The opening kernels also reset the count of turns for run_rounds.
KERNEL(GROUP) open_range(GLOBAL Record *records, u32 count, GLOBAL u32 *turns, HeaderHash header, u64 start) {
	u32 i = thread_id();
	if (i == 0) *turns = 0;
	if (i < count) open_hash(records + i, header, (u32)(start + i), (u32)((start + i) >> 32));
}

KERNEL(GROUP) close_range(GLOBAL const Record *records, u32 count, u32 first, u64 target, GLOBAL u32 *hits) {
	u32 i = thread_id(), digest[8];
	if (i >= count) return;
	close_hash(records[i], digest);
	if (((u64)digest[0] << 32 | digest[1]) <= target) report(hits, first + i);
}

KERNEL(GROUP) open_batch(GLOBAL Record *records, u32 count, GLOBAL u32 *turns, u32 first, GLOBAL const u32 *headers) {
	u32 i = thread_id();
	if (i == 0) *turns = 0;
	if (i >= count) return;
	GLOBAL const u32 *words = headers + 10 * (first + i);
	open_hash(records + i, *(GLOBAL const HeaderHash *)words, words[8], words[9]);
}

KERNEL(GROUP) close_batch(GLOBAL const Record *records, u32 count, u32 first, GLOBAL u32x4 *results) {
	u32 i = thread_id(), digest[8];
	if (i >= count) return;
	close_hash(records[i], digest);
	GLOBAL u32x4 *result = results + 4 * (first + i);
	result[0] = make_u32x4(digest[7], digest[6], digest[5], digest[4]);
	result[1] = make_u32x4(digest[3], digest[2], digest[1], digest[0]);
	result[2] = records[i].mix[0], result[3] = records[i].mix[1];
}
