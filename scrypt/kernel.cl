// ROMix, and the kernels round it. scrypt.cl or jane.cl comes first, and team.cl.
//
// A group has a table of its own, whose row i has entry i * gap of each of its
// hashes. An entry is kept folded, with its second block xor-ed into its first:
// that is how the mix begins, so a lookup has less to do.

// A State is one hash between launches.
typedef struct {
	u32 x[32];
	Key key;
} State;

typedef struct {
	u32 count;          // of hashes
	u32 lanes;          // hashes in a group, at most GROUP
	u32 rows;           // in a group's table
	u32 groups_in_part; // the tables are in up to eight buffers
	u32 gap, mask;      // the mask is N - 1
	u32 entry_size;     // 128; as a constant it would turn a multiplication into several shifts
} Layout;

// A Lane is a thread's place in a Layout.
typedef struct {
	Porter porter;
	GLOBAL u32 *x;
	u32 hashes; // in this group
	u32 column; // of this thread's hash; an idle thread follows the last
	bool idle;
} Lane;

#define ROMIX_PARAMS Layout layout, u32 from, u32 to, GLOBAL State *states, \
	GLOBAL u32x4 *p0, GLOBAL u32x4 *p1, GLOBAL u32x4 *p2, GLOBAL u32x4 *p3, \
	GLOBAL u32x4 *p4, GLOBAL u32x4 *p5, GLOBAL u32x4 *p6, GLOBAL u32x4 *p7

// ENTER begins a kernel that has ROMIX_PARAMS, and declares its tile, its lane and its state.
#define ENTER(tile, lane, x) \
	SHARED Tile tile[1]; \
	u32 x[32]; \
	Lane lane = enter(tile, x, layout, from, to, states, p0, p1, p2, p3, p4, p5, p6, p7)

FUNCTION Lane enter(LOCAL Tile *tile, u32 x[32], ROMIX_PARAMS) {
	u32 part = group_id() / layout.groups_in_part, first = group_id() * layout.lanes;
	GLOBAL u32x4 *table = part & 4 ? (part & 2 ? (part & 1 ? p7 : p6) : (part & 1 ? p5 : p4))
	                               : (part & 2 ? (part & 1 ? p3 : p2) : (part & 1 ? p1 : p0));
	table += (u64)(group_id() % layout.groups_in_part) * layout.rows * layout.lanes * TEAM;

	Lane lane;
	lane.porter = new_porter(tile, table, layout.entry_size);
	lane.hashes = min(layout.lanes, layout.count - first);
	lane.column = min(local_id(), lane.hashes - 1);
	lane.idle = local_id() >= lane.hashes;
	lane.x = states[first + lane.column].x;
#pragma unroll
	for (int i = 0; i < 32; i++) x[i] = lane.idle ? 0 : lane.x[i];
	return lane;
}

FUNCTION void leave(const Lane *lane, const u32 x[32]) {
	if (lane->idle) return;
#pragma unroll
	for (int i = 0; i < 32; i++) lane->x[i] = x[i];
}

// fold is its own inverse.
FUNCTION void fold(u32 x[32]) {
#pragma unroll
	for (int i = 0; i < 16; i++) x[i] ^= x[16 + i];
}

FUNCTION void core(u32 block[16]) {
	u32 x[16];
#pragma unroll
	for (int i = 0; i < 16; i++) x[i] = block[i];
#ifdef ON_GPU
#pragma unroll
#else
#pragma unroll 1
#endif
	for (int i = 0; i < 4; i++) double_round(x);
#pragma unroll
	for (int i = 0; i < 16; i++) block[i] += x[i];
}

// mix_folded takes an entry that is folded, and leaves the next one unfolded.
FUNCTION void mix_folded(const Lane *lane, u32 x[32]) {
#ifndef ON_GPU
	if (lane->idle) return; // only a device that runs its threads in turn gains by this
#endif
	core(x);
#pragma unroll
	for (int i = 0; i < 16; i++) x[16 + i] ^= x[i];
	core(x + 16);
}

ROOMY_KERNEL(GROUP, 3) fill(ROMIX_PARAMS) {
	ENTER(tile, lane, x);
	u32 row = (from + layout.gap - 1) / layout.gap;
	for (u32 step = from; step < to; step++) {
		fold(x);
		if (step == row * layout.gap) store(tile, &lane.porter, row++ * layout.lanes, lane.hashes, x);
		mix_folded(&lane, x);
	}
	leave(&lane, x);
}

// look_up is the second loop for a gap of 1.
ROOMY_KERNEL(GROUP, 3) look_up(ROMIX_PARAMS) {
	ENTER(tile, lane, x);
	for (u32 step = from; step < to; step++) {
		u32 v[32];
		fetch(tile, &lane.porter, (x[16] & layout.mask) * layout.lanes + lane.column, false);
		get_entry(tile, v);
		fold(x);
#pragma unroll
		for (int i = 0; i < 32; i++) x[i] ^= v[i];
		mix_folded(&lane, x);
	}
	leave(&lane, x);
}

// look_up_gaps is the second loop for any gap. In each turn every thread mixes
// once, either to rebuild an entry or to take a step, so that none waits while
// its neighbours rebuild theirs.
//
// A thread that must rebuild trades its state for the entry in the tile, and xors
// it back in for the step's last turn. One that has no steps left does the same,
// but the last turn never comes.
ROOMY_KERNEL(GROUP, 2) look_up_gaps(ROMIX_PARAMS) {
	ENTER(tile, lane, x);
	u32 steps = lane.idle ? 0 : to - from; // not yet begun
	int turns = 0;                         // left in this step
	fold(x);
	bool more;
	do {
		bool first = !turns;
		more = steps || turns < (int)layout.gap;
		u32 j = x[16] & layout.mask, row = j / layout.gap;
		if (!lane.porter.trailing) more = meet(tile, more);
		fetch_some(tile, &lane.porter, first ? row * layout.lanes + lane.column : NOTHING);
		if (lane.porter.trailing) more = meet(tile, more);

		if (first) {
			turns = steps ? j - row * layout.gap + 1 : 0x7fffffff;
			steps -= steps > 0;
		}
		u32 last = (--turns - 1) >> 31; // all ones or all zeros
		if (first || last) {
			u32 v[32];
			get_entry(tile, v);
			if (!last) put_entry(tile, x);
#pragma unroll
			for (int i = 0; i < 32; i++) x[i] = (x[i] & last) ^ v[i];
		}
		mix_folded(&lane, x);
		fold(x);
	} while (more);

	get_entry(tile, x);
	fold(x);
	leave(&lane, x);
}

// begin and end take the inputs from `first` on.

KERNEL(GROUP) begin(u32 count, u32 first, GLOBAL State *states, GLOBAL const u32 *headers, u32 words) {
	u32 i = thread_id();
	if (i < count) derive_entry(states[i].x, &states[i].key, headers + (first + i) * words, words);
}

KERNEL(GROUP) end(u32 count, u32 first, GLOBAL const State *states, GLOBAL u32 *digests) {
	u32 i = thread_id();
	if (i < count) derive_digest(digests + (first + i) * 8, &states[i].key, states[i].x);
}

// A scan is a batch between spread and sift, which cost nothing beside ROMix.

typedef struct {
	u32 words[20]; // all that can come before the nonce
} Header;

KERNEL(GROUP) spread(u32 count, GLOBAL u32 *headers, Header header, u32 words, u32 nonce) {
	u32 i = thread_id();
	if (i >= count) return;
#pragma unroll
	for (u32 w = 0; w < 20; w++) headers[i * words + w] = header.words[w];
	headers[i * words + words - 1] = nonce + i;
}

KERNEL(GROUP) sift(u32 count, GLOBAL const u32 *digests, u32 limit, u32 offset, GLOBAL u32 *hits) {
	u32 i = thread_id();
	if (i < count && digests[8 * i + 7] <= limit) report(hits, offset + i);
}
