// Ethash. Each thread does the two Keccaks of a hash of its own. For the rounds between
// them, a team of 8 threads pools its 8 hashes, and each thread takes 4 words of every
// state, so that a page is one coalesced read of 128 bytes.
//
// The host defines GROUP; HASHES, how many of its 8 hashes a team runs side by side; and the
// macros of dag.DefineParts.

#define TEAM 8
#define EACH_HASH _Pragma("unroll") for (int h = 0; h < HASHES; h++)

// A Staging is the shared memory in which a hash's own thread passes the Keccak-512 to
// its team, and gets the mix back. The spare u32x4 avoids bank conflicts.
typedef struct {
	u32x4 opened[4];
	u32x4 mix[2];
	u32x4 spare;
} Staging;

typedef struct {
	u32 words[8];
} HeaderHash;

// open_hash is the Keccak-512 of the header hash and the nonce.
FUNCTION void open_hash(LOCAL Staging *own, HeaderHash header, u64 nonce) {
	u64 s[25] = {0};
#pragma unroll
	for (int i = 0; i < 4; i++) s[i] = join(header.words[2 * i], header.words[2 * i + 1]);
	s[4] = nonce;
	s[5] = 1;
	s[8] = 0x8000000000000000;
	keccak_permute(s);
#pragma unroll
	for (int q = 0; q < 4; q++) own->opened[q] = quad_of(s[2 * q], s[2 * q + 1]);
}

// close_hash is the Keccak-256 of the opening and the mix. It gives the digest's words,
// most significant first.
FUNCTION void close_hash(LOCAL const Staging *own, u32 digest[8]) {
	u64 s[25] = {0};
#pragma unroll
	for (int q = 0; q < 6; q++) {
		u32x4 quad = q < 4 ? own->opened[q % 4] : own->mix[q % 2];
		s[2 * q] = join(quad.x, quad.y);
		s[2 * q + 1] = join(quad.z, quad.w);
	}
	s[12] = 1;
	s[16] = 0x8000000000000000;
	keccak_permute(s);
#pragma unroll
	for (int i = 0; i < 8; i++) digest[i] = swap32((u32)(s[i / 2] >> i % 2 * 32));
}

// run_rounds takes every hash of the group from its opening to its mix. page_size is a
// parameter and not a constant, because the compiler then computes an address by one
// multiplication in place of several shifts.
FUNCTION void run_rounds(LOCAL Staging *staging, LOCAL u32 *slots, Divisor pages, u32 per_part, u32 page_size, PARTS) {
	u32 lane = local_id() % TEAM;
	sync_team();
#pragma unroll 1
	for (u32 base = 0; base < TEAM; base += HASHES) {
		LOCAL Staging *hashes = staging + (local_id() - lane + base);
		u32x4 state[HASHES];
		u32 first[HASHES];
		EACH_HASH {
			state[h] = hashes[h].opened[lane % 4];
			first[h] = hashes[h].opened[0].x;
		}
#pragma unroll 1
		for (u32 round = 0; round < 64; round += 4) {
#pragma unroll
			for (int t = 0; t < 4; t++) {
				u32x4 read[HASHES];
				EACH_HASH {
					// Every thread computes a page index; the team uses that of the thread with this round's word.
					u32 word = t == 0 ? state[h].x : t == 1 ? state[h].y : t == 2 ? state[h].z : state[h].w;
					u32 x = team_shuffle(slots, reduce(fnv1((round + t) ^ first[h], word), pages), round / 4, TEAM);
					GLOBAL const char *part = part0;
					CHOOSE_PART
					read[h] = *(GLOBAL const u32x4 *)(part + 16 * lane + (u64)x * page_size);
				}
				EACH_HASH state[h] = fnv1_quad(state[h], read[h]);
			}
		}
		EACH_HASH ((LOCAL u32 *)hashes[h].mix)[lane] = fnv1(fnv1(fnv1(state[h].x, state[h].y), state[h].z), state[h].w);
	}
	sync_team();
}

// Threads past count also compute a hash, since their teams' shuffles need every thread.

KERNEL(GROUP) scan(HeaderHash header, u64 start, u64 target_top, GLOBAL u32 *hits, u32 count, Divisor pages, u32 per_part, u32 page_size, PARTS) {
	SHARED Staging staging[GROUP];
	SHARED u32 slots[GROUP];
	u32 digest[8];
	open_hash(staging + local_id(), header, start + thread_id());
	run_rounds(staging, slots, pages, per_part, page_size, PART_NAMES);
	close_hash(staging + local_id(), digest);
	if (thread_id() < count && join(digest[1], digest[0]) <= target_top) report_hit(hits, thread_id());
}

KERNEL(GROUP) hash(GLOBAL const u32 *headers, GLOBAL u32x4 *results, u32 count, Divisor pages, u32 per_part, u32 page_size, PARTS) {
	SHARED Staging staging[GROUP];
	SHARED u32 slots[GROUP];
	u32 digest[8];
	GLOBAL const u32 *words = headers + 10 * min(thread_id(), count - 1);
	open_hash(staging + local_id(), *(GLOBAL const HeaderHash *)words, join(words[8], words[9]));
	run_rounds(staging, slots, pages, per_part, page_size, PART_NAMES);
	close_hash(staging + local_id(), digest);
	if (thread_id() >= count) return;
	GLOBAL u32x4 *result = results + 4 * thread_id();
	result[0] = make_u32x4(digest[7], digest[6], digest[5], digest[4]);
	result[1] = make_u32x4(digest[3], digest[2], digest[1], digest[0]);
	result[2] = staging[local_id()].mix[0];
	result[3] = staging[local_id()].mix[1];
}
