// The kernels. A hash runs first_kdf, ROMix's two loops, and last_kdf. The lookup gap
// picks the loops:
//
//	gap     first loop     second loop
//	1       fill           look_up
//	2       fill_halves    look_up_halves
//	more    fill           look_up_gaps
//
// In a second loop, x[16] & layout.mask is Integerify(X) mod N.

// fill is ROMix's first loop. The scratchpads of a group are interleaved: row i has
// V[i * gap] of each of its hashes.
ROOMY_KERNEL(GROUP, 3) fill(ROMIX_PARAMS) {
	BEGIN_ROMIX(staging, role, x);
	u32 row = (from + layout.gap - 1) / layout.gap;
	for (u32 step = from; step < to; step++) {
		fold(x);
		if (step == row * layout.gap) store(staging, &role.loader, row++ * layout.group_hashes, 1, role.hashes, x);
		block_mix_folded(&role, x);
	}
	save_state(&role, x);
}

// look_up is the second loop for a gap of 1.
ROOMY_KERNEL(GROUP, 3) look_up(ROMIX_PARAMS) {
	BEGIN_ROMIX(staging, role, x);
	for (u32 step = from; step < to; step++) {
		u32 v[32];
		fetch(staging, &role.loader, (x[16] & layout.mask) * layout.group_hashes + role.column, false);
		get_entry(staging, v);
		fold(x);
#pragma unroll
		for (int i = 0; i < 32; i++) x[i] ^= v[i];
		block_mix_folded(&role, x);
	}
	save_state(&role, x);
}

// look_up_gaps is the second loop for a gap above 2. V[j] is rebuilt from the stored
// entry before it, by j % gap calls of BlockMix. To avoid warp divergence, every
// thread runs one BlockMix in each iteration, whether to rebuild V[j] or to advance X.
//
// A thread that must rebuild swaps X with the fetched entry, so that X waits in the
// staging area, and xors X back in before the step's last BlockMix. A thread with no
// steps left also parks X there, and mixes garbage until the others finish.
ROOMY_KERNEL(GROUP, 2) look_up_gaps(ROMIX_PARAMS) {
	BEGIN_ROMIX(staging, role, x);
	u32 steps = role.idle ? 0 : to - from; // steps not yet begun
	int mixes_left = 0;                    // calls of BlockMix left in this step
	fold(x);
	bool more;
	do {
		bool first = !mixes_left;
		more = steps || mixes_left < (int)layout.gap;
		u32 j = x[16] & layout.mask, row = j / layout.gap;
		if (!role.pair.second_half) more = barrier_any(staging, role.pair, more);
		fetch_async(staging, &role.loader, first ? row * layout.group_hashes + role.column : NO_ENTRY, true);
		await_fetch();
		if (role.pair.second_half) more = barrier_any(staging, role.pair, more);

		if (first) {
			mixes_left = steps ? j - row * layout.gap + 1 : 0x7fffffff;
			steps -= steps > 0;
		}
		u32 last = (--mixes_left - 1) >> 31; // all ones for the step's last BlockMix, or else zero
		if (first || last) {
			u32 v[32];
			get_entry(staging, v);
			if (!last) put_entry(staging, x);
#pragma unroll
			for (int i = 0; i < 32; i++) x[i] = (x[i] & last) ^ v[i];
		}
		block_mix_folded(&role, x);
		fold(x);
	} while (more);

	get_entry(staging, x);
	fold(x);
	save_state(&role, x);
}

// At a gap of 2, the scratchpad keeps half of every entry instead of every other
// entry: H[i] = B0 ^ B1 of V[i]. B0 of V[i] is core(H[i-1]), so the neighbours H[i-1]
// and H[i] give all of V[i] for one core. On average that costs as much as rebuilding
// every other entry, but all threads do the same work, and a step waits for memory
// once.
//
// Each hash's halves are contiguous. V[0] has no H[-1], so its B0 is stored before
// H[0], twice to fill a row.

// fill_halves is the first loop. A row holds two halves, so `from` and `to` count
// pairs of steps.
ROOMY_KERNEL(GROUP, 2) fill_halves(ROMIX_PARAMS) {
	BEGIN_ROMIX(staging, role, x);
	u32 halves[32];
	if (from == 0) {
#pragma unroll
		for (int i = 0; i < 32; i++) halves[i] = x[i % 16];
		store(staging, &role.loader, 0, layout.rows, role.hashes, halves);
	}
	for (u32 row = from; row < to; row++) {
#pragma unroll
		for (int at = 0; at < 32; at += 16) {
			fold(x);
#pragma unroll
			for (int i = 0; i < 16; i++) halves[at + i] = x[i];
			if (at) store(staging, &role.loader, 1 + row, layout.rows, role.hashes, halves);
			block_mix_folded(&role, x);
		}
	}
	save_state(&role, x);
}

// look_up_halves is the second loop. It indexes by halves, and fetches H[j-1] and H[j] into v.
ROOMY_KERNEL(GROUP, 2) look_up_halves(ROMIX_PARAMS) {
	BEGIN_ROMIX(staging, role, x);
	role.loader.index_bytes /= 2;
	u32 start = 2 * role.column * layout.rows + 1, j = x[16] & layout.mask;
	fetch_async(staging, &role.loader, start + j, false);
	if (role.pair.second_half) barrier_arrive(role.pair);
#pragma unroll 1
	for (u32 step = from; step < to; step++) {
		u32 v[32];
		barrier_wait(role.pair);
		await_fetch();
		get_entry(staging, v);
#pragma unroll
		for (int i = 0; i < 16; i++) x[16 + i] ^= v[16 + i], x[i] ^= x[16 + i];
		core(&role, x);
		if (j) core(&role, v);
		barrier_arrive(role.pair);
#pragma unroll
		for (int i = 0; i < 16; i++) x[16 + i] ^= x[i] ^ v[i];
		core(&role, x + 16);

		// Issued here, the next fetch is under way before the rest of that core has finished.
		j = x[16] & layout.mask;
		fetch_async(staging, &role.loader, start + j, false);
	}
	await_fetch();
	if (!role.pair.second_half) barrier_wait(role.pair);
	save_state(&role, x);
}

// first_kdf is the PBKDF2 that turns each header into X.
KERNEL(GROUP) first_kdf(u32 count, GLOBAL State *states, GLOBAL const u32 *headers, u32 words) {
	u32 i = thread_id();
	if (i < count) derive_entry(states[i].x, &states[i].key, headers + i * words, words);
}

// last_kdf is the PBKDF2 that turns each X into the digest.
KERNEL(GROUP) last_kdf(u32 count, GLOBAL const State *states, GLOBAL u32 *digests) {
	u32 i = thread_id();
	if (i < count) derive_digest(digests + i * 8, &states[i].key, states[i].x);
}
