// Coalesced access to the scratchpads.
//
// Each thread computes one hash, but a thread that read its own 128-byte entry would
// make eight scattered accesses. So eight neighbouring threads, a quarter warp, move
// their eight entries together: in each access, every thread moves one 16-byte piece
// of the same entry. The entries pass through a staging area in shared memory.
//
// The prelude's sync_team serves here as a barrier for the warp, or for the whole
// group on the plain path.

#define PIECES 8 // in an entry, and so the threads that move one
#define PITCH (PIECES + 1) // from entry to entry in the staging area; the padding avoids bank conflicts
#define NO_ENTRY 0xffffffff

// A Staging is the staging area of a group: an entry and a word for each thread. It is
// always passed as an argument, because NVRTC 13.0 can mistake a LOCAL pointer in a
// struct for a GLOBAL one.
typedef struct {
	u32x4 pieces[GROUP * PITCH];
	u32 words[GROUP];
} Staging;

// A Loader is what a thread needs to move its piece of its quarter warp's entries.
typedef struct {
	GLOBAL u32x4 *scratchpad; // its piece of the first entry of the group's scratchpads
	u32 index_bytes;          // the unit of an index into a scratchpad: an entry, or half of an entry
	u32 first_thread;         // the first thread of its quarter warp
	u32 piece;                // in the staging area, its piece of first_thread's entry
} Loader;

FUNCTION Loader new_loader(GLOBAL u32x4 *scratchpad, u32 index_bytes) {
	Loader loader;
	loader.scratchpad = scratchpad + local_id() % PIECES;
	loader.index_bytes = index_bytes;
	loader.first_thread = local_id() / PIECES * PIECES;
	loader.piece = loader.first_thread * PITCH + local_id() % PIECES;
	return loader;
}

// put_entry and get_entry write and read the thread's own entry in the staging area.
FUNCTION void put_entry(LOCAL Staging *staging, const u32 x[32]) {
	LOCAL u32x4 *own = staging->pieces + local_id() * PITCH;
#pragma unroll
	for (int i = 0; i < PIECES; i++) own[i] = make_u32x4(x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3]);
}

FUNCTION void get_entry(LOCAL Staging *staging, u32 x[32]) {
	LOCAL u32x4 *own = staging->pieces + local_id() * PITCH;
#pragma unroll
	for (int i = 0; i < PIECES; i++) {
		u32x4 piece = own[i];
		x[4 * i] = piece.x, x[4 * i + 1] = piece.y, x[4 * i + 2] = piece.z, x[4 * i + 3] = piece.w;
	}
}

// piece_of returns the address of this thread's piece of a scratchpad entry.
FUNCTION GLOBAL u32x4 *piece_of(const Loader *loader, u32 index) {
	return (GLOBAL u32x4 *)((GLOBAL char *)loader->scratchpad + (u64)index * loader->index_bytes);
}

// store writes the x of each of the group's first n threads to the scratchpads. That
// of thread t goes to index first + t * stride.
FUNCTION void store(LOCAL Staging *staging, const Loader *loader, u32 first, u32 stride, u32 n, const u32 x[32]) {
	GLOBAL u32x4 *to = piece_of(loader, first + loader->first_thread * stride);
	LOCAL u32x4 *from = staging->pieces + loader->piece;
	int own_entries = n - loader->first_thread;
	put_entry(staging, x);
	sync_team();
	u32x4 pieces[PIECES];
#pragma unroll
	for (int i = 0; i < PIECES; i++) pieces[i] = from[i * PITCH];
#pragma unroll
	for (int i = 0; i < PIECES; i++) {
		if (i < own_entries) to[(u64)stride * i * PIECES] = pieces[i];
	}
	sync_team();
}

// share_indices gives each thread the indices of the entries that its quarter warp
// wants.
FUNCTION void share_indices(LOCAL Staging *staging, const Loader *loader, u32 entry, u32 entries[PIECES]) {
	staging->words[local_id()] = entry;
	sync_team();
#pragma unroll
	for (int i = 0; i < PIECES; i++) entries[i] = (staging->words + loader->first_thread)[i];
}

// fetch copies the entry that each thread wants into the staging area. If `optional`
// is set, a thread may pass NO_ENTRY, and its staged entry stays as it is.
FUNCTION void fetch(LOCAL Staging *staging, const Loader *loader, u32 entry, bool optional) {
	u32 entries[PIECES];
	u32x4 pieces[PIECES];
	LOCAL u32x4 *to = staging->pieces + loader->piece;
	share_indices(staging, loader, entry, entries);
#pragma unroll
	for (int i = 0; i < PIECES; i++) pieces[i] = *piece_of(loader, optional && entries[i] == NO_ENTRY ? 0 : entries[i]);
	sync_team(); // so that all eight loads are issued before the first is waited for
#pragma unroll
	for (int i = 0; i < PIECES; i++) {
		if (!optional || entries[i] != NO_ENTRY) to[i * PITCH] = pieces[i];
	}
	sync_team();
}

// fetch_async starts a fetch, and await_fetch waits for it. From compute capability
// 8.0 on, cp.async copies straight into shared memory. Elsewhere fetch_async does it
// all.
#if PTX >= 80

FUNCTION void fetch_async(LOCAL Staging *staging, const Loader *loader, u32 entry, bool optional) {
#ifdef __CUDACC__
	u32 to = __cvta_generic_to_shared(staging->pieces + loader->piece);
#else
	u32 to = (size_t)(staging->pieces + loader->piece);
#endif
	u32 entries[PIECES];
	share_indices(staging, loader, entry, entries);
#pragma unroll
	for (int i = 0; i < PIECES; i++) {
		asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0xffffffff; @p cp.async.cg.shared.global [%0], [%1], 16; }"
		             :
		             : "r"(to + 16 * i * PITCH), "l"(piece_of(loader, entries[i])), "r"(optional ? entries[i] : 0)
		             : "memory");
	}
}

FUNCTION void await_fetch() {
	asm volatile("cp.async.wait_all;" ::: "memory");
	sync_team();
}

#else

FUNCTION void fetch_async(LOCAL Staging *staging, const Loader *loader, u32 entry, bool optional) { fetch(staging, loader, entry, optional); }
FUNCTION void await_fetch(void) {}

#endif
