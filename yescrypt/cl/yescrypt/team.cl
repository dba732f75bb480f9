// How threads divide the work of version 0.5's smix. A team is four threads, one for
// each lane of pwxform. The host defines:
//
//   GROUP        the threads in a group
//   INTERLEAVED  1 if the S-boxes of a warp's eight hashes are interleaved, entry by entry
//
// Shared memory serves a warp's 16-byte loads eight threads at a time. If those
// eight compute the same lane of eight hashes with interleaved S-boxes, their
// lookups have no bank conflicts. But loads and stores of V coalesce only if
// neighbouring threads hold the four lanes of one hash. So if INTERLEAVED, thread t
// of a warp works on two different lanes, and threads pass lanes to one another:
//
//   it loads and stores  lane t % 4 of hash t / 4
//   it computes          lane t / 8 of hash t % 8
//
// Otherwise each thread computes the lane that it loads.

// A Role is one thread's part in its group's work.
typedef struct {
	u32 hash, lane; // what it loads and stores; hash counts from the start of the group
	bool active;    // false for the threads that only pad a group to whole warps

	// These matter only if INTERLEAVED. Hashes and threads count from the start of the warp.
	u32 warp_hashes,    // how many hashes the warp has
	    computed_hash,  // the hash that this thread computes
	    load_thread,    // the thread that loads the lane that this one computes
	    compute_thread; // the thread that computes the lane that this one loads
	LOCAL u32 *slots;   // for team_shuffle

	// Slots in staging, the shared memory through which threads pass lanes.
	u32 lane_indexes[4],       // the index of each lane of the hash that this thread loads
	    compute_index;         // the index of the lane that it computes
	SharedAddress as_loaded,   // the address of the lane that it loads
	    as_computed;           // the address of the lane that it computes
} Role;

// keep_in_register is hide_value if INTERLEAVED. Otherwise a group may not be whole warps,
// which hide_value needs.
FUNCTION u32 keep_in_register(u32 x) { return INTERLEAVED ? hide_value(x) : x; }

// staging_index gives each (hash, lane) a slot in staging that is free of bank conflicts for
// both the loading and the computing threads.
FUNCTION u32 staging_index(u32 hash, u32 lane) {
	return INTERLEAVED ? hash / 8 * 32 + 8 * lane + (hash + 2 * lane) % 8 : 4 * hash + lane;
}

FUNCTION void assign_role(Role *role, u32 group_hashes, LOCAL u32x4 *staging, LOCAL u32 *slots) {
	u32 t = local_id();
	role->slots = slots;
	role->hash = min(t / 4, group_hashes - 1), role->lane = keep_in_register(t % 4);
	role->warp_hashes = min(8u, group_hashes - t / 32 * 8), role->computed_hash = t % 8 % role->warp_hashes;
	role->load_thread = role->computed_hash * 4 + t % 32 / 8;
	role->compute_thread = keep_in_register(t % 4 * 8 + t % 32 / 4);
	role->active = !INTERLEAVED || keep_in_register(t / 4 < group_hashes);
#pragma unroll
	for (u32 lane = 0; lane < 4; lane++) role->lane_indexes[lane] = keep_in_register(staging_index(role->hash, lane));
	u32 load_index = keep_in_register(staging_index(role->hash, role->lane));
	role->compute_index =
	    INTERLEAVED ? keep_in_register(staging_index(t / 32 * 8 + role->computed_hash, t % 32 / 8)) : load_index;
	role->as_loaded = shared_address(staging + load_index);
	role->as_computed = shared_address(staging + role->compute_index);
}

// shuffle_lane returns the v of the warp's thread `from`.
FUNCTION u32x4 shuffle_lane(const Role *role, u32x4 v, u32 from) {
#if INTERLEAVED
	v.x = team_shuffle(role->slots, v.x, from, 32);
	v.y = team_shuffle(role->slots, v.y, from, 32);
	v.z = team_shuffle(role->slots, v.z, from, 32);
	v.w = team_shuffle(role->slots, v.w, from, 32);
#endif
	return v;
}

// A lane passes between threads through staging: one calls stage, and then the other unstage.
// That takes fewer instructions than shuffle_lane, but has more latency. Unless INTERLEAVED,
// the two are the same thread, and unstage returns v.

FUNCTION void stage(bool wanted, SharedAddress slot, u32x4 v) {
#if INTERLEAVED
	if (wanted) write_shared(slot, v);
	sync_team();
#endif
}

FUNCTION u32x4 unstage(SharedAddress slot, u32x4 v) {
#if INTERLEAVED
	v = read_shared(slot);
	sync_team();
#endif
	return v;
}

// pwxform's input goes from the thread that loads it to the thread that computes it.
FUNCTION void stage_input(const Role *role, u32x4 v) { stage(role->active, role->as_loaded, v); }
FUNCTION u32x4 unstage_input(const Role *role, u32x4 v) { return unstage(role->as_computed, v); }

// Its output goes back.
FUNCTION void stage_output(const Role *role, u32x4 v) { stage(true, role->as_computed, v); }
FUNCTION u32x4 unstage_output(const Role *role, u32x4 v) { return unstage(role->as_loaded, v); }

// team_salsa applies Salsa20 to the last sub-block of X. It takes the lane that this
// thread computed, returns the lane that it stores, and sets integerified to
// Integerify(X). Each thread computes all of Salsa20, which is as quick as
// exchanging words after every round.
FUNCTION u32x4 team_salsa(LOCAL u32x4 *staging, const Role *role, u32x4 x, u32 *integerified) {
	u32 words[16];
	staging[role->compute_index] = x;
	sync_team();
#pragma unroll
	for (int lane = 0; lane < 4; lane++) set_lane(words, lane, staging[role->lane_indexes[lane]]);
	sync_team();
	salsa_core(words, SALSA_ROUNDS);
	*integerified = words[0];
	return select_lane(words, role->lane);
}
