// Version 1.0's pwxform, with the four lanes side by side. In the specification they run one
// after another, and a lookup sees every write before it.

// COPIES threads of a team compute the same lane, so that every thread has work and the warp
// never diverges. They are that lane's copies.
#define COPIES (TEAM / 4)

// A chunk is some sub-blocks of a block, in shared memory. Its input starts at entry CHUNK_IN.
// Its output starts one sub-block lower, so that a failed speculation leaves its own input
// intact. Below that, at entry 0, is the output that comes before the chunk.
#define CHUNK_OUT 4
#define CHUNK_IN 8

// A Round is a round of one lane, whose lookups may be still in flight.
typedef struct {
	u32x4 x, a, b;          // its input, and its entries of S0 and S1
	u32 a_offset, b_offset; // in bytes
} Round;

FUNCTION Round look_up(SBoxes s, u32 a_offset, u32 b_offset, u32x4 x) {
	Round r = {x, read_entry(s.s0 + a_offset), read_entry(s.s1 + b_offset), a_offset, b_offset};
	return r;
}

FUNCTION Round start_round(SBoxes s, u32x4 x) { return look_up(s, x.x & SBOX_MASK, x.y & SBOX_MASK, x); }

FUNCTION u32x4 result_of(Round r) { return xor4(multiply_add(r.x, r.a), r.b); }

// pwxform_in_order makes each round's writes before the next round. The lanes run one after
// another only if one of them looks up an entry that an earlier lane writes in the same round.
FUNCTION u32x4 pwxform_in_order(SBoxes s, u32 lane, LOCAL u32 *votes, u32x4 x) {
	UNROLLED for (u32 round = 0; round < 3; round++) {
		Round r = start_round(s, x);
		fence_memory();
		u32 by_earlier_rounds = written_before(round, 0), by_earlier_lanes = written_before(round, lane) - by_earlier_rounds;
		u32 unwritten = s.w + by_earlier_rounds;
		bool conflict = min(r.a_offset - unwritten, r.b_offset - unwritten) < by_earlier_lanes; // a lower offset underflows
		if (vote_any(votes, lane, 4, conflict)) {
#pragma unroll 1
			for (u32 turn = 0; turn < (round == 0 ? 3 : 2); turn++) {
				u32x4 result = compute_now(result_of(r)); // or the compiler would put it in a divergent branch
				if (lane == turn) write_entry(window_entry(s, round, lane) + s.w, result);
				sync_entries();
				Round again = start_round(s, x);
				r.a = select4(lane > turn, again.a, r.a);
				r.b = select4(lane > turn, again.b, r.b);
				sync_entries();
			}
		}
		x = result_of(r);
		write_window(s, round, lane, x);
		sync_entries();
	}
	return x;
}

// A Member is a thread of the team that computes a hash. mix_chunk takes the first `entries`
// of a chunk through pwxform, and returns the S-boxes after them.
//
// S-boxes in global memory are mixed without speculation. A vote in each round is cheap beside a
// cache miss, and speculation must read the window to save it, which makes a hash six times
// slower on an H200.
#if !SPECULATE

typedef struct {
	u32 lane;
} Member;

FUNCTION Member new_member(u32 thread) {
	Member me = {hide_value(thread / COPIES)};
	return me;
}

FUNCTION SBoxes mix_chunk(SBoxes s, Member me, LOCAL u32 *votes, LOCAL u32x4 *chunk, int entries) {
	u32x4 x = chunk[me.lane];
	for (int at = 0; at < entries; at += 4) {
		x = pwxform_in_order(s, me.lane, votes, xor4(x, chunk[CHUNK_IN + at + me.lane]));
		chunk[CHUNK_OUT + at + me.lane] = x;
		s = next_sboxes(s);
	}
	return s;
}

#endif
