// SMix, for any parameters. Its steps are numbered in one sequence, so that a launch
// can start at any of them:
//
//   r - 1 steps  expand X from 128 bytes to a block, in version 1.0 only
//   N steps      SMix1
//   the rest     SMix2

// smix runs the steps from `from` up to `to`, for group_hashes hashes in each group.
// Threads past the end of a batch work on whatever their memory holds.
#if SBOXES_SHARED
KERNEL(GROUP) smix(Params params, u32 group_hashes, u32 from, u32 to, GLOBAL u32x4 *sboxes,
    PARTS DYNAMIC_PARAM(u32x4, shared_sboxes)) {
	DYNAMIC_SHARED(u32x4, shared_sboxes);
#else
KERNEL(GROUP) smix(Params params, u32 group_hashes, u32 from, u32 to, GLOBAL u32x4 *sboxes, PARTS) {
#endif
	SHARED u32x4 staging[GROUP];
	SHARED u32 slots[GROUP];
	Role role;
	assign_role(&role, group_hashes, slots);

	u32 hash = group_id() * group_hashes + role.hash, block_entries = 8 * params.r;
	GLOBAL u32x4 *v_start = v_of(&params, hash, PART_NAMES), *v = v_start + role.lane;
	sboxes += (u64)hash * SBOXES_ENTRIES;
	u32 smix1_start = VERSION == 5 ? 0 : params.r - 1, smix2_start = smix1_start + params.n;
	u32 pwxform_calls = VERSION == 5 ? 0 : from < smix1_start ? 2 * from : 2 * smix1_start + (from - smix1_start) * 2 * params.r;

	SBoxes s;
#if SBOXES_SHARED
	LOCAL u32x4 *copy = copy_sboxes_to_shared(&s, &role, shared_sboxes, sboxes, pwxform_calls);
#else
	s.memory = (GLOBAL unsigned char *)sboxes;
	seek_sboxes(&s, &role, 0, 1, pwxform_calls);
#endif

	// Resume from the last sub-block that the step before wrote.
	u32 x_end = from < smix1_start ? 8 * (from + 1) : (min(from, smix2_start) - smix1_start + 1) * block_entries;
	u32 integerified = v_start[x_end - 4].x;
	u32x4 last = v[x_end - 4];
	sync_sboxes();

	for (u32 step = from; step < to; step++) {
		bool expanding = VERSION == 10 && step < smix1_start, in_smix1 = step < smix2_start;
		u32 i = step - smix1_start, length = expanding ? 8 : block_entries;
		// j is Wrap(Integerify(X), i) in SMix1, and Integerify(X) mod N in SMix2.
		u32 window = in_smix1 ? p2floor(i | 1) : params.n, oldest = in_smix1 ? i - window : 0;
		BlockIO io;
		io.vj_mask = step < smix1_start + 2 ? 0 : ~0u; // no V[j] before SMix1's third step
		io.vj = v + ((oldest + (integerified & (window - 1))) & io.vj_mask) * block_entries;
		io.in = v + (expanding ? 8 * step : min(i, params.n) * block_entries);
		io.out = io.in + (in_smix1 ? length : 0);
		io.write_back = role.active && step - smix2_start < params.write_backs; // before SMix2 the difference underflows
		io.pairs = length / 8;
		last = team_salsa(staging, &role, block_mix(&s, &io, &role, last), &integerified);
		if (role.active) io.out[-4] = last;
	}

#if SBOXES_SHARED && VERSION == 10
	// Version 1.0 has changed the S-boxes, and the next launch needs them.
	for (u32 i = role.lane; i < SBOXES_ENTRIES; i += 4) sboxes[i] = copy[i];
#endif
}
