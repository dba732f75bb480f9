// Version 1.0's pwxform, with the four lanes side by side.
//
// By the specification the lanes take turns, and a lookup sees every write before it. But few
// lookups fall in the window. So the lanes speculate: they run each round together, and write
// its results late, while the next round's lookups are in flight. One vote in a sub-block tells
// if any lookup may have missed a write. Then, in 4% of sub-blocks, the window is put back and
// that sub-block is done again in order. Holding all writes until the vote is a sixth slower.

// A Member is a thread of the team that computes a hash. TEAM / 4 threads compute the same
// lane of pwxform and store the same values, so that no thread branches by itself.
typedef struct {
	u32 lane;
	u32 saved_offset; // of the entry that it saves, in the window that its lane writes to
	LOCAL u32 *votes; // one for each lane
} Member;

// A Round is a round of one lane, whose lookups may be still in flight.
typedef struct {
	u32x4 x, a, b;          // its input, and its entries of S0 and S1
	u32 a_offset, b_offset; // in bytes
} Round;

FUNCTION Round look_up(SBoxes s, u32 a_offset, u32 b_offset, u32x4 x) {
	Round r = {x, *sbox_entry(s.s0, a_offset), *sbox_entry(s.s1, b_offset), a_offset, b_offset};
	return r;
}

FUNCTION Round start_round(SBoxes s, u32x4 x) { return look_up(s, x.x & SBOX_MASK, x.y & SBOX_MASK, x); }

FUNCTION u32x4 result_of(Round r) { return xor4(multiply_add(r.x, r.a), r.b); }

// round_after is start_round(s, result_of(r) ^ in), with only two instructions between one
// round's lookups and the next's.
FUNCTION Round round_after(Round r, SBoxes s, u32x4 in) {
	u64 sum = multiply_add_first(r.x, r.a);
	u32 a_offset = xor_and(sum, r.b.x ^ in.x, SBOX_MASK), b_offset = xor_and(sum >> 32, r.b.y ^ in.y, SBOX_MASK);
	return look_up(s, a_offset, b_offset, xor4(result_of(r), in));
}

// distance_of returns how far past `from` the nearer of a round's lookups is, or `most` if that
// is less. One before `from` counts as very far.
FUNCTION u32 distance_of(Round r, u32 from, u32 most) { return min(min(most, r.a_offset - from), r.b_offset - from); }

// may_miss_write reports whether any of three speculating rounds may look up an entry that
// should be written, but is not. Those are the writes of its own round and of the one before,
// which lie within 48 bytes. For the first round they start with the last entry of the window
// before. When w is 0 that entry is at the far end of the S-box, so the minimum starts at w,
// which makes that case always fail.
FUNCTION bool may_miss_write(u32 w, Round first, Round second, Round third) {
	u32 least = distance_of(first, w - 16, w);
	least = distance_of(second, w, least);
	return distance_of(third, w + 16, least) < 48;
}

// pwxform_in_order makes each round's writes before the next round. The lanes take turns
// only if one of them needs a write of the same round.
FUNCTION u32x4 pwxform_in_order(SBoxes s, Member me, u32x4 x) {
	UNROLLED for (u32 round = 0; round < 3; round++) {
		Round r = start_round(s, x);
		fence_memory();
		u32 by_earlier_rounds = written_before(round, 0), by_earlier_lanes = written_before(round, me.lane) - by_earlier_rounds;
		bool conflict = distance_of(r, s.w + by_earlier_rounds, ~0u) < by_earlier_lanes;
		u32 turns = vote_any(me.votes, me.lane, conflict) ? 3 : 0;
#pragma unroll 1
		for (u32 turn = 0; turn < turns; turn++) {
			if (me.lane == turn) write_window(s, round, me.lane, result_of(r));
			sync_sboxes();
			if (me.lane > turn) r = start_round(s, x);
			sync_sboxes();
		}
		x = result_of(r);
		write_window(s, round, me.lane, x);
		sync_sboxes();
	}
	return x;
}

// A chunk is some sub-blocks of a block, in shared memory. Its input starts at entry
// CHUNK_IN. Its output starts one sub-block lower, so that a failed speculation leaves its
// own input whole. Below that, at entry 0, is the output that comes before the chunk.
#define CHUNK_OUT 4
#define CHUNK_IN 8

// mix_chunk takes so many entries through pwxform, and returns the S-boxes after them.

#if SPECULATE

// This one reads a sub-block past its input, and ignores it.
FUNCTION SBoxes mix_chunk(SBoxes s, Member me, LOCAL u32x4 *chunk, int entries) {
	const u32x4 nothing = make_u32x4(0, 0, 0, 0);
	LOCAL u32x4 *in = chunk + CHUNK_IN + hide_value(me.lane), *out = in - (CHUNK_IN - CHUNK_OUT);
	int at = 0;
	do {
		SBOX_SPACE u32x4 *saved_from;
		u32x4 saved;
		bool failed;

		// Each pass starts the next sub-block's first round, which hides the branch too. The order
		// of these lines is worth 4%, through the registers that the compiler then reuses.
		Round first = start_round(s, xor4(out[at - 4], in[at]));
#pragma unroll 1
		do {
			Round second = round_after(first, s, nothing);
			saved_from = window_entry(s, me.lane, me.saved_offset);
			saved = *saved_from;
			sync_sboxes();
			write_window(s, 0, me.lane, second.x);
			sync_sboxes();

			Round third = round_after(second, s, nothing);
			u32x4 next_in = in[at + 4];
			sync_sboxes();
			write_window(s, 1, me.lane, third.x);
			failed = vote_any(me.votes, me.lane, may_miss_write(s.w, first, second, third));
			sync_sboxes();

			first = round_after(third, next_sboxes(s), next_in);
			out[at] = result_of(third);
			sync_sboxes();
			write_window(s, 2, me.lane, result_of(third));
			sync_sboxes();
			s = next_sboxes(s);
			at += 4;
		} while (!failed && at < entries);

		if (failed) {
			*saved_from = saved;
			sync_sboxes();
			out[at - 4] = pwxform_in_order(previous_sboxes(s), me, xor4(out[at - 8], in[at - 4]));
			sync_sboxes();
		}
	} while (at < entries);
	return s;
}

#else

// S-boxes that miss the cache are mixed without speculation. A vote in each round is cheap beside
// a miss, and on an H200 reading the window to save it makes a hash six times slower.
FUNCTION SBoxes mix_chunk(SBoxes s, Member me, LOCAL u32x4 *chunk, int entries) {
	u32x4 x = chunk[me.lane];
	for (int at = 0; at < entries; at += 4) {
		x = pwxform_in_order(s, me, xor4(x, chunk[CHUNK_IN + at + me.lane]));
		chunk[CHUNK_OUT + at + me.lane] = x;
		s = next_sboxes(s);
	}
	sync_sboxes();
	return s;
}

#endif
