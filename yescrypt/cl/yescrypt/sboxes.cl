// The S-boxes of version 0.5, which are in shared memory and are never written.

typedef struct {
	LOCAL unsigned char *memory;
	u32 s0, s1; // where each starts, in bytes
	u32 stride; // how many hashes' S-boxes are interleaved, or 1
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
	u32 start = 16 * (first_hash * SBOXES_ENTRIES + (INTERLEAVED ? role->computed_hash : 0));
	s->memory = (LOCAL unsigned char *)shared_sboxes;
	s->s0 = keep_in_register(start);
	s->s1 = keep_in_register(start + (SBOX_MASK + 16) * stride);
	s->stride = keep_in_register(stride);
}

FUNCTION LOCAL u32x4 *sbox_entry(const SBoxes *s, u32 sbox, u32 offset) { return (LOCAL u32x4 *)(s->memory + (sbox + offset * s->stride)); }
