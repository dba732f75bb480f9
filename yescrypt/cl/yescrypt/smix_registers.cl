// SMix for version 0.5 with r = 8. It replaces blockmix.cl and smix.cl, and numbers
// its steps as smix.cl does.
//
// X fits in registers, in the array `block`. So it can be stored to V while a step
// waits for V[j], and little else comes between the pwxform rounds.
//
// The first sub-block of X, and of each block of V, is kept XORed with the last.
// BlockMix uses it only in that form, so a step can start as soon as the first bytes
// of V[j] arrive.
//
// A step is unrolled into about 32 KiB of code. Much more than that runs slower.

#define SUB_BLOCKS 16
#define BLOCK_ENTRIES (4 * SUB_BLOCKS)

FUNCTION void store_block(GLOBAL u32x4 *to, const u32x4 block[SUB_BLOCKS]) {
	UNROLLED for (int i = 0; i < SUB_BLOCKS; i++) to[4 * i] = block[i];
}

// fetch_vj returns the address of a step's V[j], starts to load its first four
// sub-blocks, and prefetches the rest. The first two steps have no V[j]: they get
// V[0], and mask it out.
FUNCTION GLOBAL u32x4 *fetch_vj(u32x4 vj[SUB_BLOCKS], const Role *role, GLOBAL u32x4 *v, u32 n, u32 step, u32 integerified) {
	u32 written = min(step, n), window = p2floor(written | 1), oldest = (written - window) & -(written > 1);
	GLOBAL u32x4 *vj_memory = v + (oldest + (integerified & (window - 1))) * BLOCK_ENTRIES;
	UNROLLED for (int i = 0; i < 4; i++) vj[i] = vj_memory[4 * i];
	fence_instructions();
	UNROLLED for (int i = 4; i < SUB_BLOCKS; i += 4) prefetch_line(vj_memory + 4 * i + 4 * role->lane);
	return vj_memory;
}

// block_mix_in_registers sets block to BlockMix(block ^ V[j]), without the final
// Salsa20, and leaves each lane in the thread that computed it. vj starts with four
// sub-blocks. The rest are loaded four at a time, because a warp can only wait for
// all of its outstanding loads together.
FUNCTION void block_mix_in_registers(u32x4 block[SUB_BLOCKS], u32x4 vj[SUB_BLOCKS], GLOBAL u32x4 *vj_memory, u32 vj_mask,
                                     bool write_back, const SBoxes *s, const Role *role) {
	u32x4 first = xor4(block[0], and4(vj[0], vj_mask)), sub_block = shuffle_lane(role, first, role->load_thread);
	u32x4 x = make_u32x4(0, 0, 0, 0), a = x, b = x; // the previous round, unfinished: its input and its S0 and S1 entries
	UNROLLED for (int i = 0; i < SUB_BLOCKS; i++) {
		UNROLLED for (int round = 0; round < 6; round++) {
			// Finish just enough of the previous round to start this one's lookups.
			u64 sum = multiply_add_first(x, a);
			u32 low = sum, high = sum >> 32;
			if (round == 0) low ^= sub_block.x, high ^= sub_block.y;
			u32x4 next_a = look_up(s, s->s0, xor_and(low, b.x, SBOX_MASK)),
			    next_b = look_up(s, s->s1, xor_and(high, b.y, SBOX_MASK));
			fence_instructions();

			// The rest is done while those lookups are in flight.
			x = xor4(multiply_add(x, a), b), a = next_a, b = next_b;
			if (round == 0 && i > 0) block[i - 1] = compute_now(x);
			x = compute_now(round == 0 ? xor4(x, sub_block) : x);

			if (round == 5 && i == 0 && write_back) vj_memory[0] = first;
			if (i + 1 < SUB_BLOCKS) {
				if (round == 1) sub_block = xor4(block[i + 1], and4(vj[i + 1], vj_mask));
				if (round == 2 && write_back) vj_memory[4 * (i + 1)] = sub_block;
				if (round == 3) stage_input(role, sub_block);
				if (round == 4) sub_block = unstage_input(role, sub_block);
			}
			if (i % 4 == 0 && i + 4 < SUB_BLOCKS && round < 4) vj[i + 4 + round] = vj_memory[4 * (i + 4 + round)];
		}
	}
	block[SUB_BLOCKS - 1] = xor4(multiply_add(x, a), b);
}

KERNEL(GROUP) smix(Params params, u32 group_hashes, u32 from, u32 to, GLOBAL u32x4 *sboxes,
    PARTS DYNAMIC_PARAM(u32x4, shared_sboxes)) {
	DYNAMIC_SHARED(u32x4, shared_sboxes);
	SHARED u32x4 staging[GROUP];
	SHARED u32 slots[GROUP];
	Role role;
	assign_role(&role, group_hashes, staging, slots);

	u32 hash = group_id() * group_hashes + role.hash;
	GLOBAL u32x4 *v_start = v_of(&params, hash, PART_NAMES), *v = v_start + role.lane;
	SBoxes s;
	copy_sboxes_to_shared(&s, &role, shared_sboxes, sboxes + (u64)hash * SBOXES_ENTRIES);

	u32x4 block[SUB_BLOCKS], vj[SUB_BLOCKS];
	u32 start = min(from, params.n) * BLOCK_ENTRIES, integerified = v_start[start + BLOCK_ENTRIES - 4].x;
	UNROLLED for (int i = 0; i < SUB_BLOCKS; i++) block[i] = v[start + 4 * i];
	block[0] = xor4(block[0], block[SUB_BLOCKS - 1]);
	fence_instructions();
	sync_sboxes();
	GLOBAL u32x4 *vj_memory = fetch_vj(vj, &role, v, params.n, from, integerified);

#pragma unroll 1
	for (u32 step = from; step < to; step++) {
		if (role.active && step < params.n) store_block(v + step * BLOCK_ENTRIES, block);
		fence_instructions();
		bool write_back = role.active && step - params.n < params.write_backs; // before SMix2 the difference underflows
		block_mix_in_registers(block, vj, vj_memory, step < 2 ? 0 : ~0u, write_back, &s, &role);
		block[SUB_BLOCKS - 1] = team_salsa(staging, &role, block[SUB_BLOCKS - 1], &integerified);
		vj_memory = fetch_vj(vj, &role, v, params.n, step + 1, integerified);
		UNROLLED for (int i = 0; i < SUB_BLOCKS - 1; i++) block[i] = shuffle_lane(&role, block[i], role.compute_thread);
		block[0] = xor4(block[0], block[SUB_BLOCKS - 1]);
	}

	block[0] = xor4(block[0], block[SUB_BLOCKS - 1]);
	if (role.active) store_block(v + min(to, params.n) * BLOCK_ENTRIES, block);
}
