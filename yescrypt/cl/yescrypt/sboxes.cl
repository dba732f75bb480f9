// The S-boxes of version 0.5, which are in shared memory and are never written.

typedef struct {
	SharedAddress s0, s1;
	u32 stride;           // how many hashes' S-boxes are interleaved, or 1
} SBoxes;

// copy_sboxes_to_shared copies the S-boxes of the hash that this thread loads into
// shared memory. It points s at those of the hash that it computes.
FUNCTION void copy_sboxes_to_shared(SBoxes *s, const Role *role, LOCAL u32x4 *shared_sboxes, GLOBAL const u32x4 *sboxes) {
	u32 stride = INTERLEAVED ? role->warp_hashes : 1, first_hash = INTERLEAVED ? local_id() / 32 * 8 : role->hash;
	LOCAL u32x4 *copy = shared_sboxes + (first_hash * SBOXES_ENTRIES + role->hash - first_hash);
	if (role->active) {
#pragma unroll 8
		for (u32 i = 0; i < SBOXES_ENTRIES; i += 4) copy[(i + role->lane) * stride] = sboxes[i + role->lane];
	}
	LOCAL u32x4 *s0 = shared_sboxes + (first_hash * SBOXES_ENTRIES + (INTERLEAVED ? role->computed_hash : 0));
	LOCAL u32x4 *s1 = s0 + SBOXES_ENTRIES / 2 * stride;
	s->s0 = shared_address(INTERLEAVED ? hide_pointer(s0) : s0);
	s->s1 = shared_address(INTERLEAVED ? hide_pointer(s1) : s1);
	s->stride = keep_in_register(stride);
}

// look_up returns an entry of s0 or s1.
FUNCTION u32x4 look_up(const SBoxes *s, SharedAddress sbox, u32 offset) { return read_shared(sbox + offset * s->stride); }
