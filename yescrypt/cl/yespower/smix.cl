// SMix for version 1.0. Fast memory holds the S-boxes of only one or two hashes on a
// multiprocessor, so what counts is how soon one hash ends. Each has a team of threads, up to a
// warp, which moves whole chunks of a block so that little else comes between the pwxform rounds.
// The host defines:
//
//   TEAM            the threads that share a hash: 8, 16 or 32
//   GROUP           the threads in a group, which has one team; see ../../gpu_layout_yespower.go
//   SBOXES_SHARED   1 if the S-boxes are in shared memory, 0 if in global memory
//   SPECULATE       1 if they are in shared memory or the L1 cache; see pwxform.cl
//   THREAD_ENTRIES  how many entries of a chunk each thread moves
//
// The steps are numbered in one sequence, so that a launch can start at any of them:
//
//   r - 1 steps  expand X from 128 bytes to a block
//   N steps      SMix1
//   the rest     SMix2

#if PTX ? TEAM != 32 : TEAM != GROUP
#error a team synchronises as a whole warp with PTX, and otherwise as a whole group
#endif

#define CHUNK_ENTRIES (THREAD_ENTRIES * TEAM)

// EACH_ENTRY runs for each of a thread's entries in a chunk: entry k, at the offset at.
#define EACH_ENTRY _Pragma("unroll") for (int k = 0, at = 0; k < THREAD_ENTRIES; k++, at += TEAM)

#if PTX >= 70 && SPECULATE && !SBOXES_SHARED

// V bypasses the L1 cache, or it would push the S-boxes out. Older hints, such as .cs, do not
// serve. This one needs PTX 7.4, which is driver 470.

FUNCTION u32x4 load_v(GLOBAL const u32x4 *p) {
	u32x4 v;
	asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(p) : "memory");
	return v;
}

FUNCTION void store_v(GLOBAL u32x4 *p, u32x4 v) {
	asm volatile("st.global.L1::no_allocate.v4.u32 [%4], {%0, %1, %2, %3};" ::"r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w), "l"(p) : "memory");
}

#else

FUNCTION u32x4 load_v(GLOBAL const u32x4 *p) { return load_once(p); }
FUNCTION void store_v(GLOBAL u32x4 *p, u32x4 v) { *p = v; }

#endif

// A Step computes out = BlockMix(in ^ V[j]).
typedef struct {
	GLOBAL u32x4 *in, *vj, *out;
	int entries;     // in each of them
	u32 vj_mask;     // all ones, or 0 in a step that has no V[j]
	bool write_back; // V[j] is set to in ^ V[j]

	// To prefetch the next step's V[j] as soon as Salsa20 gives j.
	GLOBAL u32x4 *next_lowest; // this thread's line of the first block that it may be
	u32 next_choices;
} Step;

// step_of takes v at this thread's first entry.
FUNCTION Step step_of(const Params *params, GLOBAL u32x4 *v, u32 number, u32 integerified) {
	u32 smix1_start = params->r - 1, i = number - smix1_start, block_entries = 8 * params->r;
	bool expanding = number < smix1_start;
	Step step;
	step.write_back = number >= smix1_start + params->n;
	step.entries = expanding ? 8 : block_entries;
	step.vj_mask = number < smix1_start + 2 ? 0 : ~0u;
	step.vj = v + (j_of(params->n, i, integerified) & step.vj_mask) * block_entries;
	step.in = v + (expanding ? 8 * number : min(i, params->n) * block_entries);
	step.out = step.in + (step.write_back ? 0 : step.entries);
	step.next_lowest = v + (lowest_j(params->n, i + 1) * block_entries + 7 * local_id()); // from entry t to line t
	step.next_choices = j_choices(params->n, i + 1);
	return step;
}

// block_mix runs a step, whose pointers are to this thread's first entries. last is its lane of
// the last sub-block of `in`, and becomes that of `out`. It returns Integerify(out).
FUNCTION u32 block_mix(SBoxes *s, Member me, LOCAL u32x4 *chunk, Step step, u32x4 *last) {
	int t = local_id(), left = step.entries;
	u32 words[16];
	u32x4 in[THREAD_ENTRIES], vj[THREAD_ENTRIES], moving[THREAD_ENTRIES];
	u32x4 vj_last = load_v(step.vj + (left - 4 + (int)me.lane - t));
	EACH_ENTRY vj[k] = in[k] = *last;
	EACH_ENTRY if (t + at < left) vj[k] = load_v(step.vj + at), in[k] = load_v(step.in + at);
	*last = xor4(*last, and4(vj_last, step.vj_mask));
#pragma unroll 1
	for (; left > 0; left -= CHUNK_ENTRIES) {
		chunk[me.lane] = *last;
		EACH_ENTRY moving[k] = xor4(in[k], and4(vj[k], step.vj_mask));
		EACH_ENTRY chunk[CHUNK_IN + t + at] = moving[k];
		sync_sboxes();
		if (step.write_back) {
			EACH_ENTRY if (t + at < left) store_v(step.vj + at, moving[k]);
		}

		// The next chunk arrives while this one is mixed.
		step.in += CHUNK_ENTRIES;
		step.vj += CHUNK_ENTRIES;
		EACH_ENTRY if (CHUNK_ENTRIES + t + at < left) vj[k] = load_v(step.vj + at), in[k] = load_v(step.in + at);
		int entries = min(left, CHUNK_ENTRIES);
		*s = mix_chunk(*s, me, chunk, entries);

		LOCAL u32x4 *last_out = chunk + CHUNK_OUT + entries - 4;
		*last = last_out[me.lane];
		if (left == entries) {
#pragma unroll
			for (int lane = 0; lane < 4; lane++) set_lane(words, lane, last_out[lane]);
			salsa_core(words, SALSA_ROUNDS);
			u32 past_lowest = words[0] & (step.next_choices - 1);
			if (step.vj_mask && 8 * t < step.entries) prefetch_line(step.next_lowest + past_lowest * step.entries);
			*last = select_lane(words, me.lane);
		}
		sync_sboxes();
		last_out[me.lane] = *last;
		sync_sboxes();
		EACH_ENTRY moving[k] = chunk[CHUNK_OUT + t + at];
		EACH_ENTRY if (t + at < left) store_v(step.out + at, moving[k]);
		step.out += CHUNK_ENTRIES;
		sync_sboxes();
	}
	return words[0];
}

// smix runs the steps from `from` up to `to`, for one hash in each group: group_hashes is 1.
#if SBOXES_SHARED
ROOMY_KERNEL(GROUP, 1) smix(Params params, u32 group_hashes, u32 from, u32 to, GLOBAL u32x4 *sboxes,
    PARTS DYNAMIC_PARAM(u32x4, shared_sboxes)) {
	DYNAMIC_SHARED(u32x4, shared_sboxes);
#else
ROOMY_KERNEL(GROUP, 1) smix(Params params, u32 group_hashes, u32 from, u32 to, GLOBAL u32x4 *sboxes, PARTS) {
#endif
	SHARED u32x4 chunk[CHUNK_IN + CHUNK_ENTRIES + 4];
	SHARED u32 votes[4];
	u32 t = local_id();
#if GROUP > TEAM
	if (t >= TEAM) return;
#endif
	u32 lane = t / (TEAM / 4);
	u32 saved_offset = 32 * (lane / 2) + 16 * (t % 2); // two threads of each lane cover the windows' eight entries
	Member me = {hide_value(lane), hide_value(saved_offset), votes};
	GLOBAL u32x4 *v = v_of(&params, group_id(), PART_NAMES);
	sboxes += (u64)group_id() * SBOXES_ENTRIES;

	// Resume from the last sub-block that the step before wrote.
	u32 expanded = min(from, params.r - 1), mixed = from - expanded;
	u32 x_end = 8 * (expanded + 1) + min(mixed, params.n) * 8 * params.r, calls = 2 * expanded + mixed * 2 * params.r;
	u32 integerified = v[x_end - 4].x;
	u32x4 last = v[x_end - 4 + me.lane];
#if SBOXES_SHARED
#pragma unroll 8
	for (u32 i = 0; i < SBOXES_ENTRIES; i += TEAM) shared_sboxes[i + t] = sboxes[i + t];
	SBoxes s = seek_sboxes(shared_sboxes, calls);
#else
	SBoxes s = seek_sboxes(sboxes, calls);
#endif
	sync_sboxes();

	for (u32 number = from; number < to; number++)
		integerified = block_mix(&s, me, chunk, step_of(&params, v + t, number, integerified), &last);

#if SBOXES_SHARED
#pragma unroll 8
	for (u32 i = 0; i < SBOXES_ENTRIES; i += TEAM) sboxes[i + t] = shared_sboxes[i + t]; // for the next launch
#endif
}
