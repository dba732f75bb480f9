// HMAC-SHA256, and PBKDF2 over it with one iteration. Words are big-endian.
//
// To hash a message, call hmac_begin, then sha2_compress on each of its blocks,
// padded as if 64 bytes came before them, and then hmac_end.

// An HmacKey is HMAC's two midstates: after the key xor ipad, and after the key xor
// opad.
typedef struct {
	u32 inner[8], outer[8];
} HmacKey;

// sha2_digest compresses a message's last block, which holds the 32 bytes of data. `size` is
// the bytes of the whole message.
FUNCTION void sha2_digest(u32 state[8], const u32 data[8], u32 size) {
	u32 w[16];
#pragma unroll
	for (int i = 0; i < 8; i++) w[i] = data[i];
	sha2_pad(w, size);
	sha2_compress(state, w);
}

FUNCTION void hmac_pad(u32 state[8], const u32 key[8], u32 pad) {
	u32 w[16];
#pragma unroll
	for (int i = 0; i < 8; i++) w[i] = key[i] ^ pad, w[8 + i] = pad;
	sha2_reset(state);
	sha2_compress(state, w);
}

// hmac_key prepares a key of 32 bytes, such as the SHA-256 that replaces a key of more than 64 bytes.
FUNCTION void hmac_key(HmacKey *k, const u32 key[8]) {
	hmac_pad(k->inner, key, 0x36363636);
	hmac_pad(k->outer, key, 0x5c5c5c5c);
}

// hmac_block_key prepares a key of 64 bytes, or a shorter one padded with zeros.
FUNCTION void hmac_block_key(HmacKey *k, const u32 key[16]) {
	u32 inner[16], outer[16];
#pragma unroll
	for (int i = 0; i < 16; i++) inner[i] = key[i] ^ 0x36363636, outer[i] = key[i] ^ 0x5c5c5c5c;
	sha2_reset(k->inner);
	sha2_compress(k->inner, inner);
	sha2_reset(k->outer);
	sha2_compress(k->outer, outer);
}

FUNCTION void hmac_begin(const HmacKey *k, u32 state[8]) {
#pragma unroll
	for (int i = 0; i < 8; i++) state[i] = k->inner[i];
}

// hmac_end turns the inner digest into the HMAC.
FUNCTION void hmac_end(const HmacKey *k, u32 state[8]) {
	u32 inner[8];
#pragma unroll
	for (int i = 0; i < 8; i++) inner[i] = state[i], state[i] = k->outer[i];
	sha2_digest(state, inner, 96);
}

// pbkdf2_block gives block `index`, from 1, for a salt of `size` bytes: a constant
// multiple of 4, with size % 64 at most 48. `salted` is the state after hmac_begin
// and the salt's whole blocks, and `tail` is the rest of the salt.
FUNCTION void pbkdf2_block(u32 out[8], const HmacKey *k, const u32 salted[8], const u32 *tail, u32 size, u32 index) {
	u32 w[16];
#pragma unroll
	for (u32 i = 0; i < 13; i++) w[i] = i < size % 64 / 4 ? tail[i] : index;
	sha2_pad(w, 64 + size + 4);
#pragma unroll
	for (int i = 0; i < 8; i++) out[i] = salted[i];
	sha2_compress(out, w);
	hmac_end(k, out);
}

// hmac_bytes gives the HMAC of a message of any size if index is 0. Otherwise it gives block
// `index` of PBKDF2, with the message as the salt. It reads a byte at a time.
FUNCTION void hmac_bytes(u32 out[8], const HmacKey *k, GLOBAL const unsigned char *message, u32 size, u32 index) {
	u32 end = index ? size + 4 : size;
	hmac_begin(k, out);
	for (u32 block = 0; block < end + 9; block += 64) {
		u32 w[16];
#pragma unroll
		for (u32 i = 0; i < 16; i++) {
			w[i] = 0;
#pragma unroll 1
			for (u32 at = block + 4 * i; at < block + 4 * i + 4; at++) {
				w[i] = w[i] << 8 | (at < size ? message[at] : at < end ? index >> 8 * (end - 1 - at) & 0xff : at == end ? 0x80 : 0);
			}
		}
		if (block + 64 >= end + 9) w[15] = 8 * (64 + end);
		sha2_compress(out, w);
	}
	hmac_end(k, out);
}
