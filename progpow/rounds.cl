// The rounds, with a team of 16 threads for the lanes of a hash. This is all that
// changes with the period.
//
// The host defines:
//   GROUP          threads in a group
//   COPIES         of the table in shared memory
//   HASHES         that a team runs side by side
//   REGISTERS      of a lane
//   PARTS          the parameters part0, part1 and so on, which hold the dataset
//   CHOOSE_PART    statements that move part and x on to the part with entry x
//   STEPS          the program but for its DATASET_STEPS

#define TABLE_WORDS 4096
#define EACH_HASH _Pragma("unroll") for (int h = 0; h < HASHES; h++)

// The copies are interleaved, so each has banks of its own and its readers
// collide only with each other. copy is an offset in bytes.
FUNCTION u32 op_cache(LOCAL const u32 *tables, u32 copy, u32 a) {
	u32 offset = (a * 4 * COPIES & (TABLE_WORDS - 1) * 4 * COPIES) | copy;
	return *(LOCAL const u32 *)((LOCAL const char *)tables + offset);
}

FUNCTION u32 op_add(u32 a, u32 b) { return a + b; }
FUNCTION u32 op_mul(u32 a, u32 b) { return a * b; }
FUNCTION u32 op_mulhi(u32 a, u32 b) { return mulhi32(a, b); }
FUNCTION u32 op_min(u32 a, u32 b) { return min(a, b); }
FUNCTION u32 op_rotl(u32 a, u32 b) { return rotl32(a, b); }
FUNCTION u32 op_rotr(u32 a, u32 b) { return rotr32(a, b); }
FUNCTION u32 op_and(u32 a, u32 b) { return a & b; }
FUNCTION u32 op_or(u32 a, u32 b) { return a | b; }
FUNCTION u32 op_xor(u32 a, u32 b) { return a ^ b; }
FUNCTION u32 op_popcount(u32 a, u32 b) { return popcount32(a) + popcount32(b); }

FUNCTION u32 op_clz(u32 a, u32 b) {
#if NVIDIA
	// The hardware finds the top bit, and the compiler would subtract each apart.
	asm("bfind.u32 %0, %0;" : "+r"(a));
	asm("bfind.u32 %0, %0;" : "+r"(b));
	return 62 - a - b;
#else
	return clz32(a) + clz32(b);
#endif
}

FUNCTION u32 mul33add(u32 d, u32 x, u32 rot) { return d * 33 + x; }
FUNCTION u32 xormul33(u32 d, u32 x, u32 rot) { return (d ^ x) * 33; }
FUNCTION u32 rotlxor(u32 d, u32 x, u32 rot) { return rotl32(d, rot) ^ x; }
FUNCTION u32 rotrxor(u32 d, u32 x, u32 rot) { return rotr32(d, rot) ^ x; }

FUNCTION void run_steps(u32 r[REGISTERS], LOCAL const u32 *tables, u32 copy) { STEPS }
FUNCTION void take_entry(u32 r[REGISTERS], u32x4 words) { DATASET_STEPS }

FUNCTION void fill(u32 r[REGISTERS], u32x4 seed, u32 lane) {
	u32 z = fnv1a(FNV_BASIS, seed.x), w = fnv1a(z, seed.y), jsr = fnv1a(w, lane), jcong = fnv1a(jsr, lane);
#pragma unroll
	for (int i = 0; i < REGISTERS; i++) {
		z = 36969 * (z & 0xffff) + (z >> 16);
		w = 18000 * (w & 0xffff) + (w >> 16);
		jsr ^= jsr << 17, jsr ^= jsr >> 13, jsr ^= jsr << 5;
		jcong = 69069 * jcong + 1234567;
		r[i] = (((z << 16) + w) ^ jcong) + jsr;
	}
}

FUNCTION u32 fold(u32 r[REGISTERS]) {
	u32 folded = FNV_BASIS;
#pragma unroll
	for (int i = 0; i < REGISTERS; i++) folded = fnv1a(folded, r[i]);
	return folded;
}

// A crew is the threads that take their next hashes together: all that exchange
// needs to be in step.
#if NVIDIA

#define CREW 32

FUNCTION u32 from_leader(LOCAL u32 *slots, u32 value) { return exchange(slots, value, 0, CREW); }

// Compilers move a read down to its use, and its use up among the other steps,
// which leaves no work to hide its latency. They move neither across a barrier,
// even one that never runs, unless they know that the memory is constant.
FUNCTION void keep_order(bool never) {
	if (never) asm volatile("membar.cta;" ::: "memory");
}

FUNCTION u32x4 read_words(GLOBAL const char *at) {
	u32x4 v;
	asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(at) : "memory");
	return v;
}

#else

#define CREW GROUP

FUNCTION u32 from_leader(LOCAL u32 *slots, u32 value) {
	if (local_id() == 0) slots[0] = value;
	sync_group();
	value = slots[0];
	sync_group();
	return value;
}

FUNCTION void keep_order(bool never) {}
FUNCTION u32x4 read_words(GLOBAL const char *at) { return *(GLOBAL const u32x4 *)at; }

#endif

FUNCTION u32 take_turn(GLOBAL u32 *turns) { return local_id() % CREW == 0 ? increment(turns) : 0; }

// The sizes in bytes are parameters, because a multiplication widens an address
// in fewer instructions than the shifts that constants would become.
KERNEL(GROUP) run_rounds(GLOBAL Record *records, u32 count, GLOBAL u32 *turns, GLOBAL const u32 *table, Divisor entries,
                         u32 per_part, u32 lane_size, u32 entry_size, PARTS DYNAMIC_PARAM(u32, tables)) {
	DYNAMIC_SHARED(u32, tables);
	LOCAL u32 *slots = tables + TABLE_WORDS * COPIES;
	u32 turn = take_turn(turns);
	for (u32 i = local_id(); i < TABLE_WORDS * COPIES; i += GROUP) tables[i] = table[i / COPIES];
	sync_group();
	u32 lane = local_id() % 16, copy = local_id() % COPIES * 4;
#if NVIDIA
	asm("" : "+r"(lane), "+r"(copy)); // or they are worked out again in every round
#endif

	for (;;) {
		u32 first = from_leader(slots, turn) * (CREW / 16 * HASHES);
		if (first >= count) break;
		first += local_id() % CREW / 16 * HASHES;
		turn = take_turn(turns);

		u32 r[HASHES][REGISTERS];
		EACH_HASH fill(r[h], records[min(first + h, count - 1)].seed, lane);
#pragma unroll 1
		for (u32 round = 0; round < 64; round++) {
			u32x4 words[HASHES];
			EACH_HASH {
				u32 x = reduce(exchange(slots, r[h][0], round, 16), entries);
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
			u32 word = fnv1a(fnv1a(FNV_BASIS, folded), exchange(slots, folded, lane + 8, 16));
			if (lane < 8 && first + h < count) ((GLOBAL u32 *)records[first + h].mix)[lane] = word;
		}
	}
}
