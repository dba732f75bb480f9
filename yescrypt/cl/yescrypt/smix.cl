// SMix for version 0.5, with any r. The N steps of SMix1 and then those of SMix2 are
// numbered in one sequence, so that a launch can start at any of them.

// smix runs the steps from `from` up to `to`, for group_hashes hashes in each group. Teams
// past the end of a batch mix the stale data in their own rows, which is harmless.
KERNEL(GROUP) smix(Params params, u32 group_hashes, u32 from, u32 to, GLOBAL u32x4 *sboxes,
    PARTS DYNAMIC_PARAM(u32x4, shared_sboxes)) {
	DYNAMIC_SHARED(u32x4, shared_sboxes);
	SHARED u32x4 staging[GROUP];
	SHARED u32 slots[GROUP];
	Role role;
	assign_role(&role, group_hashes, staging, slots);

	u32 hash = group_id() * group_hashes + role.hash, block_entries = 8 * params.r;
	GLOBAL u32x4 *v_start = v_of(&params, hash, PART_NAMES), *v = v_start + role.lane;
	SBoxes s;
	copy_sboxes_to_shared(&s, &role, shared_sboxes, sboxes + (u64)hash * SBOXES_ENTRIES);

	// Resume from the last sub-block that the step before wrote.
	u32 x_end = (min(from, params.n) + 1) * block_entries;
	u32 integerified = v_start[x_end - 4].x;
	u32x4 last = v[x_end - 4];
	sync_sboxes();

	GLOBAL u32x4 *x = advance(v, x_end - block_entries); // the block that holds X
#pragma unroll 1
	for (u32 step = from; step < to; step++) {
		BlockIO io;
		io.vj_mask = step < 2 ? 0 : ~0u;
		io.vj = advance(v, (j_of(params.n, step, integerified) & io.vj_mask) * block_entries);
		io.in = x;
		x = advance(x, step < params.n ? block_entries : 0);
		io.out = x;
		io.write_back = role.active && step - params.n < params.write_backs; // before SMix2 the difference underflows
		io.sub_blocks = 2 * params.r;
		last = block_mix(&s, &io, &role, last);
		last = team_salsa(staging, &role, last, &integerified);
	}
	store_if(role.active, x + block_entries - 4, last);
}
