// ProgPoW's entry points. A hash passes through an opening kernel, run_rounds and
// a closing kernel. Each period has a module with run_rounds alone, and one module
// has the rest.

#ifdef STEPS

// run_rounds uses persistent threads, so that each group copies the table only once.
// A warp, or on the plain path a group, claims a "lot" of records by an atomic increment
// of taken, hashes them, and repeats until none is left.
//
// lane_size and entry_size are parameters and not constants, because the compiler then
// computes a 64-bit address by one multiplication in place of several shifts.
KERNEL(GROUP) run_rounds(GLOBAL Record *records, u32 count, GLOBAL u32 *taken, GLOBAL const u32 *table, Divisor entries,
                         u32 per_part, u32 lane_size, u32 entry_size, PARTS DYNAMIC_PARAM(u32, tables)) {
	DYNAMIC_SHARED(u32, tables);
	LOCAL u32 *slots = tables + TABLE_WORDS * COPIES;
	u32 lot = take_lot(taken);
	for (u32 i = local_id(); i < TABLE_WORDS * COPIES; i += GROUP) tables[i] = table[i / COPIES];
	sync_group();
	u32 lane = local_id() % 16, copy = local_id() % COPIES * 4;
#if PTX
	asm("" : "+r"(lane), "+r"(copy)); // keeps them in registers; the compiler would recompute them in every round
#endif

	for (;;) {
		u32 first = from_leader(slots, lot) * (LOCKSTEP / 16 * HASHES);
		if (first >= count) break;
		first += local_id() % LOCKSTEP / 16 * HASHES;
		lot = take_lot(taken);

		u32 r[HASHES][REGISTERS];
		EACH_HASH fill(r[h], records[min(first + h, count - 1)].seed, lane);
#pragma unroll 1
		for (u32 round = 0; round < ROUNDS; round++) {
			u32x4 words[HASHES];
			EACH_HASH {
				u32 x = reduce(team_shuffle(slots, r[h][0], round, 16), entries);
				GLOBAL const char *part = part0;
				CHOOSE_PART
				words[h] = read_words(part + (u64)((lane ^ round) % 16) * lane_size + (u64)x * entry_size);
			}
			keep_order(entry_size == 0);
			EACH_HASH run_steps(r[h], tables, copy);
			keep_order(entry_size == 0);
			EACH_HASH take_entry(r[h], words[h]);
		}
		EACH_HASH {
			u32 folded = fold(r[h]);
			u32 word = fnv1a(fnv1a(FNV_BASIS, folded), team_shuffle(slots, folded, lane + 8, 16));
			if (lane < 8 && first + h < count) ((GLOBAL u32 *)records[first + h].mix)[lane] = word;
		}
	}
}

#else

// The opening kernels also reset run_rounds' count of lots.
KERNEL(GROUP) open_range(GLOBAL Record *records, u32 count, GLOBAL u32 *taken, HeaderHash header, u64 start) {
	u32 i = thread_id();
	if (i == 0) *taken = 0;
	if (i < count) open_hash(records + i, header, (u32)(start + i), (u32)((start + i) >> 32));
}

KERNEL(GROUP) close_range(GLOBAL const Record *records, u32 count, u32 first, u64 target, GLOBAL u32 *hits) {
	u32 i = thread_id(), digest[8];
	if (i >= count) return;
	close_hash(records[i], digest);
	if (((u64)digest[0] << 32 | digest[1]) <= target) report_hit(hits, first + i);
}

KERNEL(GROUP) open_batch(GLOBAL Record *records, u32 count, GLOBAL u32 *taken, u32 first, GLOBAL const u32 *headers) {
	u32 i = thread_id();
	if (i == 0) *taken = 0;
	if (i >= count) return;
	GLOBAL const u32 *words = headers + 10 * (first + i);
	open_hash(records + i, *(GLOBAL const HeaderHash *)words, words[8], words[9]);
}

KERNEL(GROUP) close_batch(GLOBAL const Record *records, u32 count, u32 first, GLOBAL u32x4 *results) {
	u32 i = thread_id(), digest[8];
	if (i >= count) return;
	close_hash(records[i], digest);
	GLOBAL u32x4 *result = results + 4 * (first + i);
	result[0] = make_u32x4(digest[7], digest[6], digest[5], digest[4]);
	result[1] = make_u32x4(digest[3], digest[2], digest[1], digest[0]);
	result[2] = records[i].mix[0], result[3] = records[i].mix[1];
}

#endif
