// mix_chunk for S-boxes in shared memory or the L1 cache.
//
// Few lookups fall in the window. So the lanes speculate: they run each round together, and write
// its results late, while the next round's lookups are in flight. One vote in a sub-block tells
// if any lookup has missed a write. Then, in 2.5% of sub-blocks, the window is restored and that
// sub-block is done again in order. Deferring all writes until the vote is a sixth slower.
//
// A single warp issues an instruction only every other cycle, so issue and not the lookups'
// latency bounds the loop. Therefore a lane's copies divide the checks, saves and stores between
// them, so that one instruction does several jobs.

#if SPECULATE

#if COPIES < 4
#error a lane needs three copies to watch for missed writes
#endif

// The S-boxes' roles repeat every three sub-blocks. Those three are a cycle, and each is a
// phase of it. A cycle's windows have 24 entries, and each thread saves SAVES of them.
#define SAVES (32 / TEAM)
#define EACH_SAVE _Pragma("unroll") for (int k = 0; k < SAVES; k++)

#define SUB_BLOCK_BYTES WINDOW_BYTES // so that w also indexes the chunk's sub-blocks
#define NO_ENTRY 1                   // matches no lookup, since no offset is odd

// A SavedEntry is one of the entries that a cycle overwrites.
typedef struct {
	u32 phase;  // the phase that overwrites it, or 3 if the thread has no entry to save
	u32 sbox;   // 0, 1 or 2, in the roles of phase 0
	u32 offset; // in bytes past the w of phase 0
} SavedEntry;

typedef struct {
	u32 lane;
	bool keeps_output; // it stores the lane's output, while the other copies write the window
	u32 watched[3];    // for each round, an entry that its lookups would miss, in bytes past w
	SavedEntry saves[SAVES];
} Member;

// watched_entry returns the offset that one copy of a lane compares with its lookups in a round.
// Between them, the copies cover every write that those lookups come too early to see: the writes
// of the previous round, and of this round's earlier lanes. For round 0, the previous round wrote
// the last entry of the previous window.
FUNCTION u32 watched_entry(u32 round, u32 lane, u32 copy) {
	int offset = 16 * copy + (round == 0 ? -16 : (int)written_before(round - 1, 0));
	return offset < (int)written_before(round, lane) ? offset : NO_ENTRY;
}

FUNCTION Member new_member(u32 thread) {
	Member me;
	me.lane = hide_value(thread / COPIES);
	me.keeps_output = thread % COPIES >= COPIES / 2;
#pragma unroll
	for (u32 round = 0; round < 3; round++) me.watched[round] = hide_value(watched_entry(round, thread / COPIES, thread % COPIES));
	EACH_SAVE {
		u32 entry = k * TEAM + thread, phase = entry / 8;
		me.saves[k].phase = hide_value(phase);
		me.saves[k].sbox = hide_value((2 * phase + entry / 4 % 2) % 3);
		me.saves[k].offset = hide_value(phase % 3 * WINDOW_BYTES + entry % 4 * 16);
	}
	return me;
}

// round_after is start_round(s, result_of(r) ^ in), with only two instructions between one
// round's lookups and the next's.
FUNCTION Round round_after(Round r, SBoxes s, u32x4 in) {
	u64 sum = multiply_add_first(r.x, r.a);
	u32 a_offset = xor_and(sum, r.b.x ^ in.x, SBOX_MASK), b_offset = xor_and(sum >> 32, r.b.y ^ in.y, SBOX_MASK);
	return look_up(s, a_offset, b_offset, xor4(result_of(r), in));
}

FUNCTION bool looks_at(Round r, u32 offset) { return (r.a_offset == offset) | (r.b_offset == offset); }

// A Run is consecutive sub-blocks that are mixed speculatively. It ends at the end of the chunk,
// where w would wrap, or with the first sub-block that misses a write. Since w does not wrap within
// a Run, it indexes both the windows and the chunk.
//
// A Run must contain no struct. If a struct were copied out of it, NVIDIA's OpenCL would keep the Run in
// private memory, which evicts the S-boxes from the L1 cache and leaves a third of the rate.
typedef struct {
	u32 w, last_w;             // w at the next sub-block, and at the last that the run may reach
	SharedAddress in;          // plus w, this lane of the input; the output goes one sub-block lower
	u32 watched[3];            // the Member's, plus w
	Address saved_from[SAVES]; // see saved_address
	u32x4 saved[SAVES];        // as they were before this cycle

	// These describe the latest sub-block.
	u32 phase;
	bool missed; // this thread saw a lookup miss a write
} Run;

// start_run starts a Run at the S-boxes s. `done` and `left` are the bytes of the chunk that
// are mixed and unmixed.
FUNCTION void start_run(Run *run, SBoxes s, Member me, LOCAL u32x4 *chunk, u32 done, u32 left) {
	run->w = s.w;
	run->last_w = add_now(min(s.w + left, (u32)SBOX_BYTES), -WINDOW_BYTES);
	run->in = add_to_address(shared_address(chunk + CHUNK_IN + me.lane), done - s.w);
#pragma unroll
	for (int round = 0; round < 3; round++) run->watched[round] = me.watched[round] + s.w;
	EACH_SAVE {
		run->saved_from[k] = choose(me.saves[k].sbox, s.s0, s.s1, s.s2);
#if SBOXES_SHARED
		run->saved_from[k] = add_to_address(run->saved_from[k], me.saves[k].offset);
#endif
	}
}

// saved_address returns the address of the k-th entry that a thread saves, in a cycle that starts at w.
// The last cycle before w wraps may save entries past the end of an S-box, but never restores those. In
// shared memory the chunk follows the S-boxes, so the reads stay in bounds.
FUNCTION Address saved_address(const Run *run, Member me, int k, u32 w) {
	return run->saved_from[k] + (SBOXES_SHARED ? w : (me.saves[k].offset + w) & SBOX_MASK);
}

// store_result stores a lane's result of a round in the window, and the last round's in the chunk too.
FUNCTION void store_result(const Run *run, SBoxes s, Member me, u32 round, u32x4 x) {
	SharedAddress out = run->in - SUB_BLOCK_BYTES;
	sync_entries();
#if SBOXES_SHARED
	// One store serves for both: some copies address the window, and the others the chunk. What
	// the earlier rounds leave in the chunk is overwritten.
	bool to_window = writes_window(round, me.lane) && !me.keeps_output;
	write_entry((to_window ? window_entry(s, round, me.lane) : out) + s.w, x);
#else
	write_window(s, round, me.lane, x);
	if (round == 2) write_shared(out + s.w, x);
#endif
	sync_entries();
}

// speculate mixes a run's next sub-block, whose first round has started, and reports whether that ends
// the run. It starts the first round of the sub-block after, even past the end of the chunk's input.
FUNCTION bool speculate(Run *run, Round *first, SBoxes at_start, Member me, LOCAL u32 *votes, u32 phase) {
	const u32x4 nothing = make_u32x4(0, 0, 0, 0);
	SBoxes s = swap_roles(at_start, phase, run->w);
	run->phase = phase;

	run->missed = looks_at(*first, run->watched[0]);
	Round second = round_after(*first, s, nothing);
	if (phase == 0) {
		EACH_SAVE run->saved[k] = read_entry(saved_address(run, me, k, s.w));
	}
	store_result(run, s, me, 0, second.x);
	run->missed |= looks_at(second, run->watched[1]);
	u32x4 next_in = read_shared(run->in + s.w + SUB_BLOCK_BYTES);

	Round third = round_after(second, s, nothing);
	store_result(run, s, me, 1, third.x);
	run->missed |= looks_at(third, run->watched[2]);
	bool ends = run->missed | (s.w == run->last_w);
#pragma unroll
	for (int round = 0; round < 3; round++) run->watched[round] = add_now(run->watched[round], WINDOW_BYTES);
	fence_instructions(); // a fence at any other place that was timed costs 4 to 7%

	// The next sub-block's first lookups hide the vote and the branch.
	*first = round_after(third, next_sboxes(s), next_in);
	ends = vote_any(votes, local_id(), TEAM, ends);
	store_result(run, s, me, 2, result_of(third));
	run->w = add_now(s.w, WINDOW_BYTES);
	return ends;
}

// redo restores the window of a run's latest sub-block, whose S-boxes are s, and mixes it again in
// order. It returns the lane with which the next sub-block starts.
FUNCTION u32x4 redo(const Run *run, SBoxes s, Member me, LOCAL u32 *votes) {
	SharedAddress in = run->in + s.w, out = in - SUB_BLOCK_BYTES;
	u32x4 x = xor4(read_shared(out - SUB_BLOCK_BYTES), read_shared(in)), next_in = read_shared(in + SUB_BLOCK_BYTES);
	u32 cycle_w = s.w - run->phase * WINDOW_BYTES;
	EACH_SAVE if (me.saves[k].phase == run->phase) write_entry(saved_address(run, me, k, cycle_w), run->saved[k]);
	sync_sboxes();
	x = pwxform_in_order(s, me.lane, votes, x);
	write_shared(out, x);
	sync_sboxes();
	return xor4(x, next_in);
}

FUNCTION SBoxes mix_chunk(SBoxes s, Member me, LOCAL u32 *votes, LOCAL u32x4 *chunk, int entries) {
	u32 size = 16 * entries, done = 0; // in bytes
	u32x4 x = xor4(chunk[me.lane], chunk[CHUNK_IN + me.lane]);
#pragma unroll 1
	do {
		Round first = start_round(s, x);
		Run run;
		start_run(&run, s, me, chunk, done, size - done);
#if PTX
#pragma unroll 1
		for (;;) { // with the phases written out, the S-boxes' addresses are constant
			if (speculate(&run, &first, s, me, votes, 0)) break;
			if (speculate(&run, &first, s, me, votes, 1)) break;
			if (speculate(&run, &first, s, me, votes, 2)) break;
		}
#else
		for (u32 phase = 0; !speculate(&run, &first, s, me, votes, phase);) phase = (phase + 1) % 3;
#endif
		done += run.w - s.w;
		SBoxes latest = swap_roles(s, run.phase, run.w - WINDOW_BYTES);
		x = first.x;
		if (vote_any(votes, local_id(), TEAM, run.missed)) x = redo(&run, latest, me, votes);
		s = next_sboxes(latest);
	} while (done < size);
	return s;
}

#endif
