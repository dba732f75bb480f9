// The kernels that run before and after SMix. A batch is hashed by initial_pbkdf2,
// fill_sboxes, as many launches of smix as it takes, and final_hash. Each version
// has its own smix, in yescrypt/ and yespower/. ../smix.go outlines the function and its terms.
//
// Memory is counted in entries of 16 bytes: one lane of a sub-block, or one entry
// of an S-box. So a sub-block is 4 entries, and a block is 8r. Each hash has a row of N+1
// blocks in PARTS (see gpu.DefineParts): V, and then one that holds X during SMix2.

#if VERSION == 5
#define SBOX_MASK 0x0ff0
#define SBOXES_ENTRIES (2 * 256)
#define SALSA_ROUNDS 8
#else
#define SBOX_MASK 0x7ff0
#define SBOXES_ENTRIES (3 * 2048)
#define SALSA_ROUNDS 2
#endif

// Unless the host defines ANY_HEADER_SIZE, a header is whole words, and SHA-256 pads
// it to two blocks. Otherwise zeros fill its last word.
#ifdef ANY_HEADER_SIZE
#define HEADER_WORDS(size) (((size) + 3) / 4)
#else
#define HEADER_WORDS(size) ((size) / 4)
#endif

typedef GLOBAL const unsigned char *Bytes;

typedef struct {
	u32 n, r;
	u32 write_backs; // how many steps of SMix2 write to V
	u32 per_part;    // hashes whose rows are in each part
} Params;

typedef struct {
	u32 count,       // of the headers
	    size,        // of each header, in bytes
	    pers_size,   // of the personalization, in bytes
	    pers_stride; // bytes from one hash's personalization to the next; 0 if they share one
} Batch;

// v_of returns the V of hash number x.
FUNCTION GLOBAL u32x4 *v_of(const Params *params, u32 x, PARTS) {
	GLOBAL u32x4 *part = part0;
	u32 per_part = params->per_part;
	CHOOSE_PART
	return part + (u64)x * ((params->n + 1) * 8 * params->r);
}

// p2floor returns the largest power of two that is at most i.
FUNCTION u32 p2floor(u32 i) { return 0x80000000 >> clz32(i); }

// Step i chooses its j among the latest blocks of V: p2floor(i) of them in SMix1, which is
// the specification's Wrap, and from step N on, in SMix2, all N. The first two steps have no j.
FUNCTION u32 j_choices(u32 n, u32 i) { return i < n ? p2floor(i | 1) : n; }
FUNCTION u32 lowest_j(u32 n, u32 i) { return min(i, n) - j_choices(n, i); }
FUNCTION u32 j_of(u32 n, u32 i, u32 integerified) { return lowest_j(n, i) + (integerified & (j_choices(n, i) - 1)); }

// Sub-blocks are stored permuted: position i holds Salsa20's word 5i mod 16.
// These functions convert between that order and words in Salsa20's own.

FUNCTION u32x4 get_lane(const u32 words[16], int lane) {
	return make_u32x4(words[4 * lane], words[(4 * lane + 5) % 16], words[(4 * lane + 10) % 16], words[(4 * lane + 15) % 16]);
}

FUNCTION void set_lane(u32 words[16], int lane, u32x4 v) {
	words[4 * lane] = v.x, words[(4 * lane + 5) % 16] = v.y, words[(4 * lane + 10) % 16] = v.z, words[(4 * lane + 15) % 16] = v.w;
}

FUNCTION void load_sub_block(u32 words[16], GLOBAL const u32x4 *sub_block) {
#pragma unroll
	for (int lane = 0; lane < 4; lane++) set_lane(words, lane, sub_block[lane]);
}

FUNCTION void store_sub_block(GLOBAL u32x4 *sub_block, const u32 words[16]) {
#pragma unroll
	for (int lane = 0; lane < 4; lane++) sub_block[lane] = get_lane(words, lane);
}

FUNCTION void xor_words(u32 to[16], const u32 from[16]) {
#pragma unroll
	for (int i = 0; i < 16; i++) to[i] ^= from[i];
}

// load_message reads a sub-block as 64 bytes of input to SHA-256.
FUNCTION void load_message(u32 w[16], GLOBAL const u32x4 *sub_block) {
	load_sub_block(w, sub_block);
#pragma unroll
	for (int i = 0; i < 16; i++) w[i] = swap32(w[i]);
}

// initial_pbkdf2 derives B, and stores it permuted in V[0] as X. Version 1.0 needs
// only 128 bytes of it. The first 32 bytes are also kept in b_prefixes, for
// final_hash. Eight threads share a hash, and each takes every eighth chunk of 32 bytes.
KERNEL(32) initial_pbkdf2(Params params, Batch batch, GLOBAL const u32 *headers, Bytes pers, GLOBAL u32 *b_prefixes, PARTS) {
	u32 hash = thread_id() / 8, words = HEADER_WORDS(batch.size);
	if (hash >= batch.count) return;
	GLOBAL const u32 *header = headers + hash * words;

	// The password is the SHA-256 of the header.
	u32 password[8];
	sha2_reset(password);
#ifdef ANY_HEADER_SIZE
	u32 padded_words = (batch.size + 9 + 63) / 64 * 16;
#pragma unroll 1
	for (u32 at = 0; at < padded_words; at += 16) {
		u32 w[16];
#pragma unroll
		for (u32 i = 0; i < 16; i++) {
			w[i] = at + i < words ? swap32(header[at + i]) : 0;
			if (at + i == batch.size / 4) w[i] |= 0x80000000 >> batch.size % 4 * 8;
		}
		if (at + 16 == padded_words) w[15] = 8 * batch.size;
		sha2_compress(password, w);
	}
#else
#pragma unroll 1
	for (u32 at = 0; at < 32; at += 16) {
		u32 w[16];
#pragma unroll
		for (u32 i = 0; i < 16; i++) w[i] = at + i < words ? swap32(header[at + i]) : at + i == words ? 0x80000000 : 0;
		if (at) w[15] = 8 * batch.size;
		sha2_compress(password, w);
	}
#endif
	HmacKey key;
	hmac_key(&key, password);

	GLOBAL u32 *x = (GLOBAL u32 *)v_of(&params, hash, PART_NAMES);
	for (u32 chunk = thread_id() % 8; chunk < (VERSION == 5 ? 4 * params.r : 4); chunk += 8) {
		u32 out[8];
		if (VERSION == 5) hmac_bytes(out, &key, (Bytes)header, batch.size, chunk + 1);
		else hmac_bytes(out, &key, pers + hash * batch.pers_stride, batch.pers_size, chunk + 1);
#pragma unroll
		for (u32 i = 0; i < 8; i++) {
			x[(8 * chunk) ^ (13 * i % 16)] = swap32(out[i]); // word j goes to position 13j mod 16
			if (chunk == 0) b_prefixes[8 * hash + i] = out[i];
		}
	}
}

// fill_sboxes is SMix1 with r = 1 and Salsa20's BlockMix, with the S-boxes as its V.
// It reads and updates the first two sub-blocks of X.
KERNEL(FILL_GROUP) fill_sboxes(Params params, Batch batch, GLOBAL u32x4 *sboxes, PARTS) {
	u32 hash = thread_id(), a[16], b[16], words[16];
	if (hash >= batch.count) return;
	GLOBAL u32x4 *x = v_of(&params, hash, PART_NAMES);
	sboxes += (u64)hash * SBOXES_ENTRIES;

	load_sub_block(a, x), load_sub_block(b, x + 4);
	for (u32 i = 0; i < SBOXES_ENTRIES / 8; i++) {
		store_sub_block(sboxes + 8 * i, a), store_sub_block(sboxes + 8 * i + 4, b);
		if (i >= 2) {
			GLOBAL const u32x4 *vj = sboxes + 8 * (i - p2floor(i) + (b[0] & (p2floor(i) - 1)));
			load_sub_block(words, vj), xor_words(a, words);
			load_sub_block(words, vj + 4), xor_words(b, words);
		}
		xor_words(a, b), salsa_core(a, SALSA_ROUNDS);
		xor_words(b, a), salsa_core(b, SALSA_ROUNDS);
	}
	store_sub_block(x, a), store_sub_block(x + 4, b);
}

// final_hash turns X, which SMix2 left in block N, into the digest.
KERNEL(32) final_hash(Params params, Batch batch, Bytes pers, GLOBAL const u32 *b_prefixes, GLOBAL u32 *results, PARTS) {
	u32 hash = thread_id(), b_prefix[8], digest[8], w[16];
	if (hash >= batch.count) return;
	GLOBAL const u32x4 *x = v_of(&params, hash, PART_NAMES) + params.n * 8 * params.r;
#pragma unroll
	for (int i = 0; i < 8; i++) b_prefix[i] = b_prefixes[8 * hash + i];

	HmacKey key;
#if VERSION == 5
	// SHA-256(HMAC(key, pers)), where key = PBKDF2(b_prefix, B).
	u32 mac[8];
	hmac_key(&key, b_prefix);
	hmac_begin(&key, digest);
	for (u32 sub_block = 0; sub_block <= 2 * params.r; sub_block++) {
		if (sub_block < 2 * params.r) load_message(w, x + 4 * sub_block);
		else w[0] = 1, sha2_pad(w, 4), w[15] += 8 * 64 * (1 + sub_block); // PBKDF2's counter
		sha2_compress(digest, w);
	}
	hmac_end(&key, digest);

	hmac_key(&key, digest);
	hmac_bytes(mac, &key, pers + hash * batch.pers_stride, batch.pers_size, 0);
	sha2_reset(digest);
	sha2_digest(digest, mac, 32);
#else
	// HMAC(the last sub-block of B, b_prefix).
	load_message(w, x + 8 * params.r - 4);
	hmac_block_key(&key, w);
	hmac_begin(&key, digest);
	sha2_digest(digest, b_prefix, 96);
	hmac_end(&key, digest);
#endif

#pragma unroll
	for (int i = 0; i < 8; i++) results[8 * hash + i] = swap32(digest[i]);
}
