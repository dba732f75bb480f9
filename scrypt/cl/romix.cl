// What the kernels of ROMix share. It follows scrypt.cl or jane.cl, staging.cl and pairs.cl.
//
// An entry, such as ROMix's X or V[i], is two 64-byte blocks, B0 and B1. BlockMix
// begins with B0 ^= B1, and an entry is called folded once that is done. The
// scratchpad V holds folded entries, so that a lookup has less to do.

// A State is what a hash keeps between launches: X, and the HMAC key of both PBKDF2
// calls.
typedef struct {
	u32 x[32];
	Key key;
} State;

// A Layout is how the scratchpads lie on the device. gpu_layout.go chooses it.
typedef struct {
	u32 count;          // hashes in the launch
	u32 group_hashes;   // hashes in a group, at most GROUP
	u32 rows;           // entries in the scratchpad of one hash
	u32 groups_in_part; // groups whose scratchpads are in each of the buffers p0 to p7
	u32 gap, mask;      // the lookup gap, and N - 1
	u32 entry_size;     // 128; as a constant it would turn a multiplication into several shifts
} Layout;

// A Role is what one thread works on. A thread with no hash is idle, but still loads
// and stores for its neighbours.
typedef struct {
	Loader loader;
	Pair pair;
	GLOBAL u32 *x; // the X in its hash's State
	u32 hashes;    // how many the group has
	u32 column;    // its own hash's index in the group; an idle thread takes the last
	bool idle;
} Role;

// A launch runs the steps of a loop that are at least `from` and less than `to`.
#define ROMIX_PARAMS Layout layout, u32 from, u32 to, GLOBAL State *states, \
	GLOBAL u32x4 *p0, GLOBAL u32x4 *p1, GLOBAL u32x4 *p2, GLOBAL u32x4 *p3, \
	GLOBAL u32x4 *p4, GLOBAL u32x4 *p5, GLOBAL u32x4 *p6, GLOBAL u32x4 *p7

// BEGIN_ROMIX begins a kernel that has ROMIX_PARAMS. It declares the staging area, the
// thread's role and X, and loads X. On NVIDIA GPUs, a warp with no hash returns here.
#define BEGIN_ROMIX(staging, role, x) \
	SHARED Staging staging[1]; \
	u32 x[32]; \
	Role role = load_state(staging, x, layout, from, to, states, p0, p1, p2, p3, p4, p5, p6, p7); \
	if (role.pair.warp_exits) return

FUNCTION Role load_state(LOCAL Staging *staging, u32 x[32], ROMIX_PARAMS) {
	u32 part = group_id() / layout.groups_in_part, first = group_id() * layout.group_hashes;
	GLOBAL u32x4 *scratchpad = part & 4 ? (part & 2 ? (part & 1 ? p7 : p6) : (part & 1 ? p5 : p4))
	                               : (part & 2 ? (part & 1 ? p3 : p2) : (part & 1 ? p1 : p0));
	scratchpad += (u64)(group_id() % layout.groups_in_part) * layout.rows * layout.group_hashes * PIECES;

	Role role;
	role.loader = new_loader(scratchpad, layout.entry_size);
	role.hashes = min(layout.group_hashes, layout.count - first);
	role.pair = new_pair(staging, role.hashes);
	role.column = min(local_id(), role.hashes - 1);
	role.idle = local_id() >= role.hashes;
	role.x = states[first + role.column].x;
#pragma unroll
	for (int i = 0; i < 32; i++) x[i] = role.idle ? 0 : role.x[i];
	return role;
}

FUNCTION void save_state(const Role *role, const u32 x[32]) {
	if (role->idle) return;
#pragma unroll
	for (int i = 0; i < 32; i++) role->x[i] = x[i];
}

// fold folds an entry, or unfolds a folded one.
FUNCTION void fold(u32 x[32]) {
#pragma unroll
	for (int i = 0; i < 16; i++) x[i] ^= x[16 + i];
}

// core is the Salsa20/8 or ChaCha20/8 core, in place.
FUNCTION void core(const Role *role, u32 block[16]) {
#if defined(IDLE_WARPS) && !PTX
	// A warp with no hash must stay for the group's barriers, but need not mix.
	if (local_id() / WARP * WARP >= role->hashes) return;
#endif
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

// block_mix_folded is BlockMix of a folded entry. The result is not folded.
FUNCTION void block_mix_folded(const Role *role, u32 x[32]) {
	core(role, x);
#pragma unroll
	for (int i = 0; i < 16; i++) x[16 + i] ^= x[i];
	core(role, x + 16);
}
