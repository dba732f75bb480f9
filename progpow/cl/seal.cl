// The permutations that open and close a hash, with one thread for each.
//
// The host defines GROUP and OLD_SEALING, and OPENING and CLOSING as the two Keccak states'
// initial values, with zeros for the words that vary from hash to hash.

#define SPLIT(words, at, quad) (words[at] = quad.x, words[at + 1] = quad.y, words[at + 2] = quad.z, words[at + 3] = quad.w)
#define JOIN(words, at) make_u32x4(words[at], words[at + 1], words[at + 2], words[at + 3])

typedef struct {
	u32 words[8];
} HeaderHash;

FUNCTION void permute800(u32 s[25]) {
#pragma unroll 2
	for (int round = 0; round < 22; round++) KECCAK_ROUND(u32, rotl32, s, (u32)KECCAK_ROUND_CONSTANTS[round])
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
