// SMix for version 1.0. Fast memory holds the S-boxes of only one or two hashes on a
// multiprocessor, so the rate depends on the latency of a single hash. Each hash has a team of
// threads, up to a warp, which moves whole chunks of a block so that little else comes between
// the pwxform rounds. The host defines:
//
//   TEAM            the threads that share a hash: 8, 16 or 32
//   GROUP           the threads in a group, which has one team; see ../../gpu_layout_yespower.go
//   SBOXES_SHARED   1 if the S-boxes are in shared memory, 0 if in global memory
//   SPECULATE       1 if they are in shared memory or the L1 cache; see speculate.cl
//   THREAD_ENTRIES  how many entries of a chunk each thread moves
//   ONE_CHUNK       1 if a chunk holds a whole block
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
// prevent that. L1::no_allocate needs PTX 7.4, which is driver 470.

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
	GLOBAL u32x4 *v; // at this thread's first entry
	u32 in, vj, out; // the blocks, in entries from v; Intel's compiler crashes if they are pointers
	int entries;     // the length of each of those blocks
	u32 vj_mask;     // all ones, or 0 in a step that has no V[j]
	bool write_back; // V[j] is set to in ^ V[j]
} Step;

FUNCTION Step step_of(const Params *params, GLOBAL u32x4 *v, u32 number, u32 integerified) {
	u32 smix1_start = params->r - 1, i = number - smix1_start, block_entries = 8 * params->r;
	bool expanding = number < smix1_start;
	Step step;
	step.v = v;
	step.write_back = number >= smix1_start + params->n;
	step.entries = expanding ? 8 : block_entries;
	step.vj_mask = number < smix1_start + 2 ? 0 : ~0u;
	step.vj = (j_of(params->n, i, integerified) & step.vj_mask) * block_entries;
	step.in = expanding ? 8 * number : min(i, params->n) * block_entries;
	step.out = step.in + (step.write_back ? 0 : step.entries);
	return step;
}

// A Loaded is a thread's entries of a chunk, on their way from V.
typedef struct {
	u32x4 in[THREAD_ENTRIES], vj[THREAD_ENTRIES];
	u32x4 vj_last; // its lane of the last sub-block of V[j]
} Loaded;

// load_vj starts to load a step's first chunk of V[j]. It may read a little of the next block.
FUNCTION void load_vj(Loaded *loaded, const Step *step, u32 lane) {
	loaded->vj_last = load_v(step->v + step->vj + (step->entries - 4 + (int)lane - (int)local_id()));
	EACH_ENTRY loaded->vj[k] = load_v(step->v + step->vj + at);
}

// load_in does the same for `in`.
FUNCTION void load_in(Loaded *loaded, const Step *step) {
	EACH_ENTRY if ((int)local_id() + at < step->entries) loaded->in[k] = load_v(step->v + step->in + at);
}

// fill_chunk writes in ^ V[j] to the chunk as its input, and writes that back to V[j] if the
// step does. `before` is the thread's lane of the sub-block that BlockMix xors into the
// chunk's first.
FUNCTION void fill_chunk(LOCAL u32x4 *chunk, const Loaded *loaded, const Step *step, u32 lane, u32x4 before) {
	int t = local_id();
	u32x4 xored[THREAD_ENTRIES];
	chunk[lane] = before;
	EACH_ENTRY xored[k] = xor4(loaded->in[k], and4(loaded->vj[k], step->vj_mask));
	EACH_ENTRY chunk[CHUNK_IN + t + at] = xored[k];
	sync_sboxes();
	if (step->write_back) {
		EACH_ENTRY if (t + at < step->entries) store_v(step->v + step->vj + at, xored[k]);
	}
}

// empty_chunk stores the chunk's output, and leaves a copy in `out`.
FUNCTION void empty_chunk(LOCAL u32x4 *chunk, const Step *step, u32x4 out[THREAD_ENTRIES]) {
	int t = local_id();
	EACH_ENTRY out[k] = chunk[CHUNK_OUT + t + at];
	EACH_ENTRY if (t + at < step->entries) store_v(step->v + step->out + at, out[k]);
	sync_sboxes();
}

// block_mix is BlockMix without its final Salsa20. last is the thread's lane of the last sub-block of
// `in`. It moves the step on to its last chunk, and leaves that chunk's output unstored.
FUNCTION void block_mix(SBoxes *s, Member me, LOCAL u32 *votes, LOCAL u32x4 *chunk, Loaded *loaded, Step *step, u32x4 last) {
	u32x4 before = xor4(last, and4(loaded->vj_last, step->vj_mask));
#pragma unroll 1
	for (;;) {
		fill_chunk(chunk, loaded, step, me.lane, before);

		// The next chunk arrives while this one is mixed.
		int left = ONE_CHUNK ? 0 : step->entries - CHUNK_ENTRIES;
		EACH_ENTRY if (!ONE_CHUNK && (int)local_id() + at < left) {
			loaded->vj[k] = load_v(step->v + step->vj + CHUNK_ENTRIES + at);
			loaded->in[k] = load_v(step->v + step->in + CHUNK_ENTRIES + at);
		}
		*s = mix_chunk(*s, me, votes, chunk, min(step->entries, CHUNK_ENTRIES));
		sync_sboxes();
		if (left <= 0) break;

		u32x4 out[THREAD_ENTRIES];
		before = chunk[CHUNK_OUT + CHUNK_ENTRIES - 4 + me.lane];
		empty_chunk(chunk, step, out);
		step->in += CHUNK_ENTRIES;
		step->vj += CHUNK_ENTRIES;
		step->out += CHUNK_ENTRIES;
		step->entries = left;
	}
}

// smix runs the steps from `from` up to `to`, for one hash in each group: group_hashes is 1.
#if SBOXES_SHARED
ROOMY_KERNEL(GROUP, 1) smix(Params params, u32 group_hashes, u32 from, u32 to, GLOBAL u32x4 *sboxes,
    PARTS DYNAMIC_PARAM(u32x4, shared_sboxes)) {
	DYNAMIC_SHARED(u32x4, shared_sboxes);
	LOCAL u32x4 *chunk_memory = shared_sboxes + SBOXES_ENTRIES;
#else
ROOMY_KERNEL(GROUP, 1) smix(Params params, u32 group_hashes, u32 from, u32 to, GLOBAL u32x4 *sboxes, PARTS) {
	SHARED u32x4 chunk_memory[CHUNK_IN + CHUNK_ENTRIES + 4];
#endif
	SHARED u32 votes[TEAM];
	u32 t = local_id();
#if GROUP > TEAM
	if (t >= TEAM) return;
#endif
	Member me = new_member(t);
	LOCAL u32x4 *chunk = hide_pointer(chunk_memory);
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

	Step step = step_of(&params, v + t, from, integerified);
	Loaded loaded;
	EACH_ENTRY loaded.in[k] = last; // any value will do past the end of a block
	load_vj(&loaded, &step, me.lane);
	load_in(&loaded, &step);
#pragma unroll 1
	for (u32 number = from; number < to; number++) {
		Step ending = step;
		block_mix(&s, me, votes, chunk, &loaded, &ending, last);
		LOCAL u32x4 *last_out = chunk + CHUNK_OUT + ending.entries - 4;
		u32 words[16];
#pragma unroll
		for (int lane = 0; lane < 4; lane++) set_lane(words, lane, last_out[lane]);
		salsa_core(words, SALSA_ROUNDS);

		// The output is stored while the next V[j] arrives.
		step = step_of(&params, v + t, number + 1, words[0]);
		load_vj(&loaded, &step, me.lane);
		fence_instructions();
		last = select_lane(words, me.lane);
		sync_sboxes();
		last_out[me.lane] = last;
		sync_sboxes();
		empty_chunk(chunk, &ending, loaded.in);
		if (step.entries != ending.entries) load_in(&loaded, &step); // otherwise loaded.in already holds all of the next input
	}

#if SBOXES_SHARED
#pragma unroll 8
	for (u32 i = 0; i < SBOXES_ENTRIES; i += TEAM) sboxes[i + t] = shared_sboxes[i + t]; // for the next launch
#endif
}
