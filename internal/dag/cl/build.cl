// The kernels that build a dataset and sample it.
//
// An item is a Keccak-512, a walk through its parents, and another Keccak-512. Each
// thread does the two Keccaks of one item. For the walk, a team of four threads pools
// its four items and each thread takes a quarter of every one, so that a parent is
// one coalesced read of 64 bytes.
//
// The host defines GROUP, PARENTS, SAMPLES, ENTRY_QUADS (an entry's size in u32x4),
// and CHAINS: how many of its four items a team walks at once.

FUNCTION void hash_row(u32x4 row[4]) {
	u64 s[25] = {0};
#pragma unroll
	for (int q = 0; q < 4; q++) {
		s[2 * q] = join(row[q].x, row[q].y);
		s[2 * q + 1] = join(row[q].z, row[q].w);
	}
	s[8] = 0x8000000000000001;
	keccak_permute(s);
#pragma unroll
	for (int q = 0; q < 4; q++) row[q] = quad_of(s[2 * q], s[2 * q + 1]);
}

// The light cache is larger than Hopper's L2. Keeping a fixed share of it there gives
// more hits than letting every read evict another. hot_share has the bits of a float.
FUNCTION u32x4 read_quarter(GLOBAL const u32x4 *at, u32 hot_share) {
#if PTX == 90 && defined(__CUDACC__)
	u64 policy;
	u32x4 v;
	asm("createpolicy.fractional.L2::evict_normal.L2::evict_first.b64 %0, %1;" : "=l"(policy) : "f"(__uint_as_float(hot_share)));
	asm volatile("ld.global.nc.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
	             : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
	             : "l"(at), "l"(policy));
	return v;
#else
	return *at;
#endif
}

// build computes count items, starting at item number `first`, and stores them in part,
// starting at index `at`.
KERNEL(GROUP) build(GLOBAL const u32x4 *RESTRICT cache, Divisor rows, u32 hot_share, u32 first, u32 count, GLOBAL u32x4 *RESTRICT part, u32 at) {
	SHARED u32x4 items[GROUP][4];
	SHARED u32 slots[GROUP];
	u32 item = first + thread_id(), quarter = local_id() % 4;

	u32x4 row[4];
#pragma unroll
	for (int q = 0; q < 4; q++) row[q] = cache[4 * (u64)reduce(item, rows) + q];
	row[0].x ^= item;
	hash_row(row);
#pragma unroll
	for (int q = 0; q < 4; q++) items[local_id()][q] = row[q];
	sync_team();

#pragma unroll 1
	for (u32 base = 0; base < 4; base += CHAINS) {
		u32x4 m[CHAINS];
#pragma unroll
		for (int c = 0; c < CHAINS; c++) m[c] = items[local_id() - quarter + base + c][quarter];
#pragma unroll 1
		for (u32 j = 0; j < PARENTS; j += 4) {
#pragma unroll
			for (int t = 0; t < 4; t++) {
				u32x4 p[CHAINS];
#pragma unroll
				for (int c = 0; c < CHAINS; c++) {
					u32 word = t == 0 ? m[c].x : t == 1 ? m[c].y : t == 2 ? m[c].z : m[c].w;
					u32 parent = reduce(fnv1((item - quarter + base + c) ^ (j + t), word), rows);
					p[c] = read_quarter(cache + quarter + 4 * (u64)team_shuffle(slots, parent, j / 4 % 4, 4), hot_share);
				}
#pragma unroll
				for (int c = 0; c < CHAINS; c++) m[c] = fnv1_quad(m[c], p[c]);
			}
		}
#pragma unroll
		for (int c = 0; c < CHAINS; c++) items[local_id() - quarter + base + c][quarter] = m[c];
	}

	sync_team();
#pragma unroll
	for (int q = 0; q < 4; q++) row[q] = items[local_id()][q];
	hash_row(row);
	if (thread_id() >= count) return;
#pragma unroll
	for (int q = 0; q < 4; q++) part[4 * ((u64)at + thread_id()) + q] = row[q];
}

typedef struct {
	u32 entries[SAMPLES];
} Places;

// gather copies some entries of a part into `sampled`. Each group copies one entry.
KERNEL(ENTRY_QUADS) gather(GLOBAL const u32x4 *part, Places places, GLOBAL u32x4 *sampled) {
	sampled[thread_id()] = part[ENTRY_QUADS * (u64)places.entries[thread_id() / ENTRY_QUADS] + local_id()];
}
