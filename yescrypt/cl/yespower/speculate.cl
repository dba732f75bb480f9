// mix_chunk for S-boxes in shared memory or the L1 cache.
//
// Few lookups fall in the window. So the lanes speculate: they run each round together, and write
// its results late, while the next round's lookups are in flight. One vote in a sub-block tells
// if any lookup has missed a write. Then, in 2.5% of sub-blocks, the window is put back and
// that sub-block is done again in order. Holding all writes until the vote is a sixth slower.
//
// A lone warp issues an instruction only every other cycle, and that takes longer than the
// lookups do. So whatever can be is shared out among a lane's copies, as one instruction for all.

#if SPECULATE

#if COPIES < 4
#error a lane needs three copies to watch for missed writes
#endif

// The S-boxes' roles repeat after three sub-blocks, which are a cycle's phases. A cycle's
// windows have 24 entries, and each thread saves so many of them.
#define SAVES (32 / TEAM)
#define EACH_SAVE _Pragma("unroll") for (int k = 0; k < SAVES; k++)

#define SUB_BLOCK_BYTES WINDOW_BYTES // so that w counts those too
#define NO_ENTRY 1                   // no offset is odd

// A SavedEntry is one of the entries that a cycle overwrites.
typedef struct {
	u32 phase;  // that overwrites it, or 3 for a spare thread's
	u32 sbox;   // 0, 1 or 2, in the roles of phase 0
	u32 offset; // in bytes past the w of phase 0
} SavedEntry;

typedef struct {
	u32 lane;
	bool keeps_output; // it stores the lane's output, while the other copies write the window
	u32 watched[3];    // for each round, an entry that its lookups would miss, in bytes past w
	SavedEntry saves[SAVES];
} Member;

// watched_entry shares out the writes that a round's lookups come too early for: those of the
// round before, and of the earlier lanes. Before round 0 that is the last entry of the last window.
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

// A Run is sub-blocks that speculate one after another. It ends where the chunk does, where w would
// wrap, or with the first that fails. So the one counter w serves for the windows and for the chunk.
//
// It has no structs in it. If one were copied out, NVIDIA's OpenCL would keep the Run in private
// memory, whose lines push the S-boxes out of the cache and leave a third of the rate.
typedef struct {
	u32 w, last_w;             // of the next sub-block, and of the last that it may have
	SharedAddress in;          // of this lane of a sub-block's input, less w; the output goes one sub-block lower
	u32 watched[3];            // the Member's, plus w
	Address saved_from[SAVES]; // see saved_address
	u32x4 saved[SAVES];        // as they were before this cycle

	// Of the latest sub-block.
	u32 phase;
	bool missed; // this thread saw a lookup miss a write
} Run;

// start_run starts at the S-boxes s, with so many bytes of the chunk done and so many left.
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

// saved_address returns where a thread's entry is, in a cycle that starts at w. The last cycle of an S-box
// may save entries past its end, and never puts those back. Shared memory has the chunk there.
FUNCTION Address saved_address(const Run *run, Member me, int k, u32 w) {
	return run->saved_from[k] + (SBOXES_SHARED ? w : (me.saves[k].offset + w) & SBOX_MASK);
}

// store_result stores a lane's result of a round in the window, and the last round's in the chunk too.
FUNCTION void store_result(const Run *run, SBoxes s, Member me, u32 round, u32x4 x) {
	SharedAddress out = run->in - SUB_BLOCK_BYTES;
	sync_entries();
#if SBOXES_SHARED
	// One instruction serves for both. What the earlier rounds leave in the chunk is overwritten.
	bool to_window = writes_window(round, me.lane) && !me.keeps_output;
	write_entry((to_window ? window_entry(s, round, me.lane) : out) + s.w, x);
#else
	write_window(s, round, me.lane, x);
	if (round == 2) write_shared(out + s.w, x);
#endif
	sync_entries();
}

// speculate mixes a run's next sub-block, whose first round has started, and reports whether that was its
// last. It starts the first round of the sub-block after, even past the end of the chunk's input.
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
	fence_instructions(); // each other place that was tried for a fence cost 4 to 7%

	// The next sub-block's first lookups hide the vote and the branch.
	*first = round_after(third, next_sboxes(s), next_in);
	ends = vote_any(votes, local_id(), TEAM, ends);
	store_result(run, s, me, 2, result_of(third));
	run->w = add_now(s.w, WINDOW_BYTES);
	return ends;
}

// redo puts back the window of a run's latest sub-block, whose S-boxes are s, and mixes it again in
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
