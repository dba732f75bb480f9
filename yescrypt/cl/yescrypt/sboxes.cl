// The S-boxes as smix uses them, and the arithmetic of a pwxform round.

#if SBOXES_SHARED
#define SBOX_SPACE LOCAL
#else
#define SBOX_SPACE GLOBAL
#endif

typedef struct {
	SBOX_SPACE unsigned char *memory;
	u32 s0, s1, s2; // where S0, S1 and S2 now start, in bytes; version 1.0 rotates them
	u32 stride;     // how many hashes' S-boxes are interleaved, or 1
	u32 w;          // the offset in S0 and S1 at which version 1.0 writes next
} SBoxes;

// seek_sboxes sets S0, S1, S2 and w to what they are after that many calls of
// pwxform, so that a launch can resume a hash. The S-boxes begin at byte `start`.
FUNCTION void seek_sboxes(SBoxes *s, const Role *role, u32 start, u32 stride, u32 pwxform_calls) {
	u32 size = (SBOX_MASK + 16) * stride;
	s->s0 = keep_in_register(role, start + 2 * pwxform_calls % 3 * size);
	s->s1 = keep_in_register(role, start + (2 * pwxform_calls + 1) % 3 * size);
	s->s2 = start + (2 * pwxform_calls + 2) % 3 * size;
	s->stride = keep_in_register(role, stride);
	s->w = 64 * pwxform_calls & SBOX_MASK;
}

#if SBOXES_SHARED

// copy_sboxes_to_shared copies the S-boxes of the hash that this thread loads into
// shared memory, and returns the copy. It points s at those of the hash that it computes.
FUNCTION LOCAL u32x4 *copy_sboxes_to_shared(SBoxes *s, const Role *role, LOCAL u32x4 *shared_sboxes, GLOBAL const u32x4 *sboxes,
    u32 pwxform_calls) {
	u32 stride = INTERLEAVED ? role->warp_hashes : 1, first_hash = INTERLEAVED ? local_id() / 32 * 8 : role->hash;
	LOCAL u32x4 *copy = shared_sboxes + (first_hash * SBOXES_ENTRIES + role->hash - first_hash);
	if (role->active) {
#pragma unroll 8
		for (u32 i = 0; i < SBOXES_ENTRIES; i += 4) copy[(i + role->lane) * stride] = sboxes[i + role->lane];
	}
	s->memory = (LOCAL unsigned char *)shared_sboxes;
	seek_sboxes(s, role, 16 * (first_hash * SBOXES_ENTRIES + (INTERLEAVED ? role->computed_hash : 0)), stride, pwxform_calls);
	return copy;
}

#endif

FUNCTION SBOX_SPACE u32x4 *sbox_entry(const SBoxes *s, u32 sbox, u32 offset) {
	return (SBOX_SPACE u32x4 *)(s->memory + (sbox + offset * s->stride));
}

// A lane is two 64-bit values. pwxform multiplies the halves of each, and adds a,
// an entry of S0. multiply_add_first does so for the first value alone, which gives
// the next round's offsets.

FUNCTION u64 multiply_add_first(u32x4 x, u32x4 a) { return (u64)x.x * x.y + ((u64)a.y << 32 | a.x); }

FUNCTION u32x4 multiply_add(u32x4 x, u32x4 a) {
	u64 first = multiply_add_first(x, a), second = (u64)x.z * x.w + ((u64)a.w << 32 | a.z);
	return make_u32x4(first, first >> 32, second, second >> 32);
}
