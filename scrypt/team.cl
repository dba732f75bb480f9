// How threads share memory traffic.
//
// A thread owns one hash. An entry is eight pieces of 16 bytes, and a team of
// eight threads moves each of its entries in one access, a piece for each, through
// a tile of shared memory.

#define TEAM 8
#define PITCH (TEAM + 1) // of the tile, so that a team's entries start in different banks
#define NOTHING 0xffffffff

// A Porter is a thread as it moves entries for its team.
typedef struct {
	GLOBAL u32x4 *table; // its piece of the group's first entry
	LOCAL u32x4 *tile;   // its piece of the team's first entry
	LOCAL u32x4 *own;    // its whole entry in the tile
	LOCAL u32 *wanted;   // a word for each thread of the group
	u32 entry_size;
	u32 team; // the first thread of it
	bool trailing;
} Porter;

FUNCTION Porter new_porter(GLOBAL u32x4 *table, u32 entry_size, LOCAL u32x4 *tile, LOCAL u32 *wanted) {
	Porter p;
	p.team = local_id() / TEAM * TEAM;
	p.table = table + local_id() % TEAM;
	p.tile = tile + p.team * PITCH + local_id() % TEAM;
	p.own = tile + local_id() * PITCH;
	p.wanted = wanted;
	p.entry_size = entry_size;
#if NVIDIA
	// The exchange shows the compiler that a warp is of one mind.
	p.trailing = exchange(wanted, local_id(), 0, 32) >= GROUP / 2;
#else
	p.trailing = false;
#endif
	return p;
}

// On NVIDIA GPUs, the warps of a scheduler fall into step: all mix, and then all
// wait for memory. So each warp in the first half of a group pairs with one in the
// second, which has the same scheduler. One meets the other before it goes to
// memory, and the other after, which keeps one of them mixing.
//
// meet reports whether any thread that it waited for says yes.
FUNCTION bool meet(const Porter *p, u32 yes) {
#if NVIDIA
	asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; bar.red.or.pred p, %1, 64, p; selp.u32 %0, 1, 0, p; }"
	             : "+r"(yes)
	             : "r"(1 + local_id() % (GROUP / 2) / 32)
	             : "memory");
#else
	p->wanted[local_id()] = yes;
	sync_group();
#pragma unroll
	for (int i = 0; i < GROUP; i++) yes |= p->wanted[i];
	sync_group();
#endif
	return yes;
}

FUNCTION void put_entry(const Porter *p, const u32 x[32]) {
#pragma unroll
	for (int i = 0; i < TEAM; i++) p->own[i] = make_u32x4(x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3]);
}

FUNCTION void get_entry(const Porter *p, u32 x[32]) {
#pragma unroll
	for (int i = 0; i < TEAM; i++) {
		u32x4 piece = p->own[i];
		x[4 * i] = piece.x, x[4 * i + 1] = piece.y, x[4 * i + 2] = piece.z, x[4 * i + 3] = piece.w;
	}
}

FUNCTION GLOBAL u32x4 *piece_of(const Porter *p, u32 entry) {
	return (GLOBAL u32x4 *)((GLOBAL char *)p->table + (u64)entry * p->entry_size);
}

// store writes the entries of the group's first n threads, from entry `first` on.
FUNCTION void store(const Porter *p, u32 first, u32 n, const u32 x[32]) {
	GLOBAL u32x4 *to = piece_of(p, first + p->team);
	int in_team = n - p->team;
	put_entry(p, x);
	sync_team();
	u32x4 pieces[TEAM];
#pragma unroll
	for (int i = 0; i < TEAM; i++) pieces[i] = p->tile[i * PITCH];
#pragma unroll
	for (int i = 0; i < TEAM; i++) {
		if (i < in_team) to[i * TEAM] = pieces[i];
	}
	sync_team();
}

#if NVIDIA >= 80

// copy_pieces goes straight from the cache to shared memory.
FUNCTION void copy_pieces(const Porter *p, const u32 entries[TEAM], bool optional) {
#ifdef __CUDACC__
	u32 to = __cvta_generic_to_shared(p->tile);
#else
	u32 to = (size_t)p->tile;
#endif
#pragma unroll
	for (int i = 0; i < TEAM; i++) {
		asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0xffffffff; @p cp.async.cg.shared.global [%0], [%1], 16; }"
		             :
		             : "r"(to + 16 * i * PITCH), "l"(piece_of(p, entries[i])), "r"(optional ? entries[i] : 0)
		             : "memory");
	}
	asm volatile("cp.async.wait_all;" ::: "memory");
}

#else

FUNCTION void copy_pieces(const Porter *p, const u32 entries[TEAM], bool optional) {
	u32x4 pieces[TEAM];
#pragma unroll
	for (int i = 0; i < TEAM; i++) pieces[i] = *piece_of(p, optional && entries[i] == NOTHING ? 0 : entries[i]);
	sync_team(); // so that the loads wait for memory together, not in turn
#pragma unroll
	for (int i = 0; i < TEAM; i++) {
		if (!optional || entries[i] != NOTHING) p->tile[i * PITCH] = pieces[i];
	}
}

#endif

// fetch brings into the tile the entry that each thread wants. If `optional` is
// set, a thread may want NOTHING, and keeps what it has there.
FUNCTION void fetch(const Porter *p, u32 entry, bool optional) {
	p->wanted[local_id()] = entry;
	sync_team();
	u32 entries[TEAM];
#pragma unroll
	for (int i = 0; i < TEAM; i++) entries[i] = p->wanted[p->team + i];
	copy_pieces(p, entries, optional);
	sync_team();
}
