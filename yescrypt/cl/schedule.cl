// Helpers that control how NVIDIA's compiler schedules smix, and their portable
// fallbacks. An unrelated line can change the schedule, so time smix after any edit.

#if PTX

// UNROLLED unrolls a loop only with PTX. Other compilers would take seconds over it.
#define UNROLLED _Pragma("unroll")

// fence_instructions keeps the compiler from moving any instruction past it.
// pmevent signals a profiler, which takes a cycle and has no other effect.
FUNCTION void fence_instructions() { asm volatile("pmevent 0;" ::: "memory"); }

// compute_now makes the compiler compute v before the next fence_instructions,
// and not where v is first used.
FUNCTION u32x4 compute_now(u32x4 v) {
	asm volatile("" : "+r"(v.x), "+r"(v.y), "+r"(v.z), "+r"(v.w));
	return v;
}

// fence_memory keeps the compiler from moving loads and stores past it. Without it,
// the compiler saves registers by finishing each S-box lookup before it starts the next.
FUNCTION void fence_memory() { sync_team(); }

// sync_sboxes is sync_team for global memory as well as shared: S-boxes may be in either.
FUNCTION void sync_sboxes() { sync_team(); }

// vote_any is true if p is true in any thread of the warp. The fallback votes across the group, with
// one word of `votes` for each of the voters. Threads with the same voter number must pass the same p.
FUNCTION bool vote_any(LOCAL u32 *votes, u32 voter, u32 voters, bool p) {
	u32 any = p;
	asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.any.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "+r"(any));
	return any;
}

// hide_value returns x through a shuffle from the thread to itself, so the whole warp must call
// it. The compiler cannot see through a shuffle, and so keeps x in a register rather than
// recompute it in loops.
FUNCTION u32 hide_value(u32 x) { return team_shuffle(0, x, local_id(), 32); }

// hide_pointer does the same for a pointer into shared memory. It also keeps the compiler from
// computing with what is loaded there in the warp's uniform registers, which are slower.
FUNCTION LOCAL u32x4 *hide_pointer(LOCAL u32x4 *p) {
#ifdef __CUDACC__
	return (u32x4 *)__cvta_shared_to_generic(hide_value(__cvta_generic_to_shared(p)));
#else
	return p + hide_value(0);
#endif
}

// add_now returns x + y. The compiler cannot see that it is a sum, and so cannot replace
// a loop's one counter with a counter for each address that is made from it.
FUNCTION u32 add_now(u32 x, u32 y) {
	asm volatile("add.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
	return x;
}

// A SharedAddress is the address of a byte of shared memory. It is an integer, because a CUDA
// pointer that is carried round a loop decays to a slower generic pointer. Accesses through it
// are volatile, and so keep their order.
typedef u32 SharedAddress;

#ifdef __CUDACC__
FUNCTION SharedAddress shared_address(u32x4 *p) { return __cvta_generic_to_shared(p); }
#else
FUNCTION SharedAddress shared_address(LOCAL u32x4 *p) { return (size_t)p; }
#endif

FUNCTION SharedAddress add_to_address(SharedAddress at, int bytes) { return add_now(at, bytes); }

FUNCTION u32x4 read_shared(SharedAddress at) {
	u32x4 v;
	asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "r"(at) : "memory");
	return v;
}

FUNCTION void write_shared(SharedAddress at, u32x4 v) {
	asm volatile("st.volatile.shared.v4.u32 [%4], {%0, %1, %2, %3};" ::"r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w), "r"(at) : "memory");
}

// advance returns p + entries, as a value that the compiler must keep rather than compute afresh.
FUNCTION GLOBAL u32x4 *advance(GLOBAL u32x4 *p, u32 entries) {
	u64 address = (u64)(p + entries);
	asm volatile("" : "+l"(address));
	return (GLOBAL u32x4 *)address;
}

// The conditional accesses to global memory below are predicated, and never become branches.
// Those named "once" are streaming accesses, whose cache lines are evicted first.

FUNCTION u32x4 load_once(GLOBAL const u32x4 *p) {
	u32x4 v;
	asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(p) : "memory");
	return v;
}

// load_once_if sets *v to p[i] if it is wanted, and otherwise to any value. p[0] must be readable.
// The fallback loads it rather than skip a load, because after a branch compilers wait for the data too soon.
FUNCTION void load_once_if(bool wanted, u32x4 *v, GLOBAL const u32x4 *p, int i) {
	u32 x = v->x, y = v->y, z = v->z, w = v->w;
	asm volatile("{ .reg .pred p; setp.ne.u32 p, %5, 0; @p ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4]; }"
	             : "+r"(x), "+r"(y), "+r"(z), "+r"(w)
	             : "l"(p + i), "r"((u32)wanted)
	             : "memory");
	*v = make_u32x4(x, y, z, w);
}

#define STORE_IF(instruction, wanted, p, v) \
	asm volatile("{ .reg .pred p; setp.ne.u32 p, %5, 0; @p " instruction ".v4.u32 [%4], {%0, %1, %2, %3}; }" \
	             : \
	             : "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w), "l"(p), "r"((u32)wanted) \
	             : "memory")

FUNCTION void store_if(bool wanted, GLOBAL u32x4 *p, u32x4 v) { STORE_IF("st.global", wanted, p, v); }
FUNCTION void store_once_if(bool wanted, GLOBAL u32x4 *p, u32x4 v) { STORE_IF("st.global.cs", wanted, p, v); }

FUNCTION void prefetch_line(GLOBAL const void *p) { asm volatile("prefetch.global.L2 [%0];" ::"l"(p)); }

FUNCTION void prefetch_line_if(bool wanted, GLOBAL const void *p) {
	asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p prefetch.global.L2 [%0]; }" ::"l"(p), "r"((u32)wanted));
}

// xor_and computes (a ^ b) & mask in one instruction, even if a ^ b is needed too.
FUNCTION u32 xor_and(u32 a, u32 b, u32 mask) {
	asm("lop3.b32 %0, %0, %1, %2, 0x28;" : "+r"(a) : "r"(b), "r"(mask));
	return a;
}

#else

#define UNROLLED _Pragma("unroll 1")

FUNCTION void fence_instructions(void) {}
FUNCTION u32x4 compute_now(u32x4 v) { return v; }
FUNCTION void fence_memory(void) {}
FUNCTION void sync_sboxes(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
FUNCTION u32 hide_value(u32 x) { return x; }
FUNCTION LOCAL u32x4 *hide_pointer(LOCAL u32x4 *p) { return p; }
FUNCTION u32 add_now(u32 x, u32 y) { return x + y; }

typedef LOCAL unsigned char *SharedAddress;
FUNCTION SharedAddress shared_address(LOCAL u32x4 *p) { return (SharedAddress)p; }
FUNCTION SharedAddress add_to_address(SharedAddress at, int bytes) { return at + bytes; }
FUNCTION u32x4 read_shared(SharedAddress at) { return *(LOCAL u32x4 *)at; }
FUNCTION void write_shared(SharedAddress at, u32x4 v) { *(LOCAL u32x4 *)at = v; }

FUNCTION GLOBAL u32x4 *advance(GLOBAL u32x4 *p, u32 entries) { return p + entries; }
FUNCTION u32x4 load_once(GLOBAL const u32x4 *p) { return *p; }
FUNCTION void load_once_if(bool wanted, u32x4 *v, GLOBAL const u32x4 *p, int i) { *v = p[wanted ? i : 0]; }
FUNCTION void store_if(bool wanted, GLOBAL u32x4 *p, u32x4 v) { if (wanted) *p = v; }
FUNCTION void store_once_if(bool wanted, GLOBAL u32x4 *p, u32x4 v) { if (wanted) *p = v; }
FUNCTION void prefetch_line(GLOBAL const void *p) {}
FUNCTION void prefetch_line_if(bool wanted, GLOBAL const void *p) {}
FUNCTION u32 xor_and(u32 a, u32 b, u32 mask) { return (a ^ b) & mask; }

FUNCTION bool vote_any(LOCAL u32 *votes, u32 voter, u32 voters, bool p) {
	u32 any = 0;
	votes[voter] = p;
	sync_sboxes();
#pragma unroll
	for (u32 i = 0; i < voters; i++) any |= votes[i];
	sync_sboxes();
	return any;
}

#endif
