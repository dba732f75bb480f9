// On NVIDIA GPUs, the warps of a scheduler drift into lockstep: all compute, and then
// all wait for memory. To overlap the two, each warp in the first half of a group is
// paired with the warp of the second half that has the same scheduler, and named
// barriers make the pair alternate.
typedef struct {
	u32 warp;         // which of the group's warps this is
	bool second_half; // whether this warp is in the second half of the group
	bool warp_exits;  // whether this warp has no hash, and so returns at once
	u32 threads;      // how many its barriers wait for: 64, or 32 if the other warp has exited
} Pair;

// new_pair returns the thread's Pair, in a group with the given number of hashes.
FUNCTION Pair new_pair(LOCAL Staging *staging, u32 hashes) {
	Pair pair = {0, false, false, 64};
#if PTX
	// The shuffle tells the compiler that the value is uniform across the warp.
	u32 leader = team_shuffle(staging->words, local_id(), 0, 32);
	pair.warp = leader / 32;
	pair.second_half = leader >= GROUP / 2;
#ifdef IDLE_WARPS
	// At a large N few hashes fit, and a warp with no hash would take issue slots from the others, so it
	// exits. If it stayed and branched round the core, NVIDIA's OpenCL would lose a third of its rate.
	pair.warp_exits = leader >= hashes;
	if ((leader | GROUP / 2) >= hashes) pair.threads = 32;
#endif
#endif
	return pair;
}

// The pair's barriers. Warp w owns barrier w + 1.
//
// barrier_wait blocks until the paired warp has called barrier_arrive, which does not block. A
// warp whose partner has exited never waits. The two suit loops in which both warps run the
// same number of iterations.
//
// barrier_any waits for the paired warp, or on the plain path for the whole group, and
// returns whether any of those threads voted true. It suits loops whose length varies.
// One warp calls it before its fetch and the other after, so that they alternate.

#if !PTX

FUNCTION void barrier_wait(Pair pair) {}
FUNCTION void barrier_arrive(Pair pair) {}

FUNCTION bool barrier_any(LOCAL Staging *staging, Pair pair, u32 vote) {
	staging->words[local_id()] = vote;
	sync_group();
#pragma unroll
	for (int i = 0; i < GROUP; i++) vote |= staging->words[i];
	sync_group();
	return vote;
}

#elif !defined(SEVERAL_GROUPS)

FUNCTION void barrier_wait(Pair pair) { asm volatile("bar.sync %0, %1;" : : "r"(1 + local_id() / 32), "r"(pair.threads) : "memory"); }

FUNCTION void barrier_arrive(Pair pair) {
	asm volatile("bar.arrive %0, %1;" : : "r"(1 + (local_id() ^ GROUP / 2) / 32), "r"(pair.threads) : "memory");
}

FUNCTION bool barrier_any(LOCAL Staging *staging, Pair pair, u32 vote) {
	asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; bar.red.or.pred p, %1, %2, p; selp.u32 %0, 1, 0, p; }"
	             : "+r"(vote)
	             : "r"(1 + local_id() % (GROUP / 2) / 32), "r"(pair.threads)
	             : "memory");
	return vote;
}

#else

// If a barrier's number is in a register, the compiler reserves all 16, and only one group then fits
// a multiprocessor of an RTX 50. So where groups must share one, each warp has a predicated
// instruction with a constant number. That is quicker than a branch, but still costs 2% of the rate.
#if GROUP != 256
#error the barriers are written out for eight warps
#endif
#define FIRST_HALF(EACH) EACH(0) EACH(1) EACH(2) EACH(3)
#define BOTH_HALVES(EACH) FIRST_HALF(EACH) EACH(4) EACH(5) EACH(6) EACH(7)

#define WAIT_AT(w) \
	asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, " #w "; @p bar.sync " #w " + 1, %1; }" : : "r"(pair.warp), "r"(pair.threads) : "memory");
#define ARRIVE_AT(w) \
	asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, " #w " ^ 4; @p bar.arrive " #w " + 1, %1; }" : : "r"(pair.warp), "r"(pair.threads) : "memory");
#define VOTE_AT(w) \
	asm volatile("{ .reg .pred p, q; setp.eq.u32 q, %1, " #w "; setp.ne.u32 p, %0, 0;" \
	             "@q bar.red.or.pred p, " #w " + 1, %2, p; selp.u32 %0, 1, 0, p; }" \
	             : "+r"(vote) \
	             : "r"(pair.warp % 4), "r"(pair.threads) \
	             : "memory");

FUNCTION void barrier_wait(Pair pair) { BOTH_HALVES(WAIT_AT) }
FUNCTION void barrier_arrive(Pair pair) { BOTH_HALVES(ARRIVE_AT) }

FUNCTION bool barrier_any(LOCAL Staging *staging, Pair pair, u32 vote) {
	FIRST_HALF(VOTE_AT)
	return vote;
}

#endif
