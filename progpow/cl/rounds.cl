// The rounds, with a team of 16 threads for the lanes of a hash. This is all that
// changes with the period.
//
// The host defines:
//   GROUP          threads in a group
//   COPIES         copies of the table in shared memory
//   HASHES         hashes that a team interleaves
//   REGISTERS      registers in a lane
//   ROUNDS         rounds in a hash
//   STEPS          the program's cache and math steps
//   DATASET_STEPS  its steps that merge the entry
// and PARTS and CHOOSE_PART, as dag.DefineParts describes.

#define TABLE_WORDS 4096
#define EACH_HASH _Pragma("unroll") for (int h = 0; h < HASHES; h++)

// The copies of the table are interleaved, so each has banks of its own, and a thread
// has bank conflicts only with those that read the same copy. copy is an offset in bytes.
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
#if PTX
	// clz is 31 - bfind. One subtraction serves both, which the compiler does not see.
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

// LOCKSTEP is how many threads team_shuffle needs to run in step: a warp, or else the
// whole group. They claim their next hashes together, as one "lot".
#if PTX

#define LOCKSTEP 32

FUNCTION u32 from_leader(LOCAL u32 *slots, u32 value) { return team_shuffle(slots, value, 0, LOCKSTEP); }

// keep_order stops the compiler from moving the dataset read down to its first use, or that use up,
// which would leave no work to hide the read's latency. A memory fence has that effect even if it never
// executes, as long as the compiler does not know the dataset to be read-only.
FUNCTION void keep_order(bool never) {
	if (never) asm volatile("membar.cta;" ::: "memory");
}

FUNCTION u32x4 read_words(GLOBAL const char *at) {
	u32x4 v;
	asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(at) : "memory");
	return v;
}

#else

#define LOCKSTEP GROUP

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

FUNCTION u32 take_lot(GLOBAL u32 *taken) { return local_id() % LOCKSTEP == 0 ? increment(taken) : 0; }
