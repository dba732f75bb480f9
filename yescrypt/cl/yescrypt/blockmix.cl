// One step of SMix: out = BlockMix(in ^ V[j]), a chunk of CHUNK sub-blocks at a time.
//
// A warp issues its instructions in order, and too few hashes fit a multiprocessor
// for other warps to hide its latency. So the loads and stores for each chunk are cut
// into slices, and one runs while each pwxform round waits for its lookups.
//
// Blocks are loaded a whole chunk ahead of their use, and with PTX, V[j] is prefetched PREFETCH_CHUNKS further.
// Data that is prefetched any earlier is evicted from the L2 cache before its use. For the same reason, whatever
// is not needed again soon is marked to be evicted first.

// The rounds of four sub-blocks take long enough to hide a read that was not prefetched.
// block_mix is written out for that number.
#define CHUNK 4
#define CHUNK_ENTRIES (4 * CHUNK)
#define CHUNK_ROUNDS (6 * CHUNK)
#define PREFETCH_CHUNKS 1

// EACH_SUB_BLOCK runs for each sub-block k of a chunk.
#define EACH_SUB_BLOCK _Pragma("unroll") for (int k = 0; k < CHUNK; k++)

// A BlockIO is one thread's loads and stores during a step. They run ahead of
// pwxform, as a software pipeline. Each value is this thread's lane of a sub-block.
typedef struct {
	GLOBAL u32x4 *in, *vj, *out; // at the current chunk; the next sub-block is 4 entries on
	GLOBAL u32x4 *unfetched;     // the next line of V[j] for this thread to prefetch
	int sub_blocks;              // how many are left, from the start of the current chunk
	u32 vj_mask;                 // all ones, or 0 in a step that has no V[j]
	bool write_back,             // V[j] is set to in ^ V[j]
	    started;                 // this is not the first chunk

	u32x4 in_chunk[CHUNK], vj_chunk[CHUNK]; // the chunk that is being loaded
	u32x4 xored[CHUNK];                     // in ^ V[j], of the chunk that is being mixed
	u32x4 incoming,                         // pwxform's next input, on its way to the thread that computes it
	    outgoing;                           // its previous output, on its way to the thread that stores it
} BlockIO;

// in_block reports whether a sub-block, counted from the start of the current chunk, is inside the block.
// A block has an even number of sub-blocks, so the two of a pair can share one comparison.
FUNCTION bool in_block(const BlockIO *io, int sub_block) { return io->sub_blocks > sub_block / 2 * 2; }

// prefetch_chunk prefetches the next chunk of V[j], with one thread for each 128-byte cache line.
FUNCTION void prefetch_chunk(BlockIO *io, const Role *role, bool wanted) {
	prefetch_line_if(wanted && role->lane < CHUNK / 2, io->unfetched);
	io->unfetched = advance(io->unfetched, CHUNK_ENTRIES);
}

// next_chunk replaces the chunk in xored with the next, and starts to load the chunk after that.
FUNCTION void next_chunk(BlockIO *io, const Role *role) {
	EACH_SUB_BLOCK io->xored[k] = compute_now(xor4(io->in_chunk[k], and4(io->vj_chunk[k], io->vj_mask)));
	EACH_SUB_BLOCK load_once_if(role->active && in_block(io, 2 * CHUNK + k), &io->vj_chunk[k], io->vj, 2 * CHUNK_ENTRIES + 4 * k);
	EACH_SUB_BLOCK load_once_if(role->active && in_block(io, 2 * CHUNK + k), &io->in_chunk[k], io->in, 2 * CHUNK_ENTRIES + 4 * k);
}

// io_slice runs the slice that follows a round of a chunk. Rounds are numbered from the start of the
// chunk, six to a sub-block.
FUNCTION void io_slice(BlockIO *io, const Role *role, int round) {
	int sub_block = round / 6, next = (sub_block + 1) % CHUNK;
	if (round % 6 == 0) io->outgoing = unstage_output(role, io->outgoing);
	if (round % 6 == 1) store_if(role->active && (sub_block > 0 || io->started), io->out + 4 * (sub_block - 1), io->outgoing);
	if (round % 6 == 2) {
		stage_input(role, io->xored[next]);
		store_once_if(io->write_back && in_block(io, sub_block + 1), io->vj + 4 * (sub_block + 1), io->xored[next]);
	}
	if (round % 6 == 3) io->incoming = unstage_input(role, io->xored[next]);
	if (round % 6 == 5) stage_output(role, io->outgoing);
	int prefetched = (2 + PREFETCH_CHUNKS) * CHUNK + 2 * role->lane; // a thread's cache line holds two sub-blocks
	if (round == 4) prefetch_chunk(io, role, in_block(io, prefetched));
	if (round == CHUNK_ROUNDS - 5) next_chunk(io, role); // as late as possible: the next round stages xored[0]
	if (round == CHUNK_ROUNDS - 2) io->out = advance(io->out, CHUNK_ENTRIES);
	if (round == CHUNK_ROUNDS - 1) {
		io->in = advance(io->in, CHUNK_ENTRIES);
		io->vj = advance(io->vj, CHUNK_ENTRIES);
		io->sub_blocks -= CHUNK;
		io->started = true;
	}
}

// A Round is a round of one lane, whose lookups may be still in flight.
typedef struct {
	u32x4 x, a, b; // its input, and its entries of S0 and S1
} Round;

// finish_round finishes r, starts the round after it, and runs a slice.
FUNCTION Round finish_round(Round r, const SBoxes *s, BlockIO *io, const Role *role, int round) {
	// Just enough is computed to start the next lookups.
	bool ends_sub_block = round % 6 == 5;
	u32x4 b = ends_sub_block ? xor4(r.b, io->incoming) : r.b;
	u64 sum = multiply_add_first(r.x, r.a);
	Round next;
	next.a = look_up(s, s->s0, xor_and(sum, b.x, SBOX_MASK));
	next.b = look_up(s, s->s1, xor_and(sum >> 32, b.y, SBOX_MASK));
	fence_instructions();

	// The rest is done while those are in flight.
	next.x = xor4(multiply_add(r.x, r.a), r.b);
	if (ends_sub_block) {
		io->outgoing = next.x;
		next.x = xor4(next.x, io->incoming);
	}
	next.x = compute_now(next.x);
	io_slice(io, role, round);
	if (round < CHUNK_ROUNDS - 1) fence_instructions();
	return next;
}

// start_block_mix starts a step's loads and its first round. last is the last sub-block of `in`, which is
// stored here, while V[j] arrives.
FUNCTION Round start_block_mix(const SBoxes *s, BlockIO *io, const Role *role, u32x4 last) {
	u32 last_entry = 4 * (io->sub_blocks - 1);
	u32x4 vj_last = load_once(io->vj + last_entry);
	EACH_SUB_BLOCK io->vj_chunk[k] = load_once(io->vj + 4 * k);
	fence_instructions();
	EACH_SUB_BLOCK io->xored[k] = load_once(io->in + 4 * k);
	io->unfetched = io->vj + CHUNK_ENTRIES + 7 * role->lane; // from entry `lane` to line `lane`
#pragma unroll
	for (int i = 0; i <= PREFETCH_CHUNKS; i++) prefetch_chunk(io, role, true);
	store_if(role->active, io->in + last_entry, last);
	fence_instructions();

	Round r;
	io->xored[0] = xor4(io->xored[0], and4(io->vj_chunk[0], io->vj_mask));
	r.x = compute_now(xor4(xor4(last, io->xored[0]), and4(vj_last, io->vj_mask)));
	stage_input(role, r.x);
	r.x = unstage_input(role, r.x);
	EACH_SUB_BLOCK if (k > 0) io->xored[k] = compute_now(xor4(io->xored[k], and4(io->vj_chunk[k], io->vj_mask)));
	r.a = look_up(s, s->s0, r.x.x & SBOX_MASK);
	r.b = look_up(s, s->s1, r.x.y & SBOX_MASK);
	fence_instructions();

	EACH_SUB_BLOCK {
		io->vj_chunk[k] = load_once(io->vj + CHUNK_ENTRIES + 4 * k);
		io->in_chunk[k] = load_once(io->in + CHUNK_ENTRIES + 4 * k);
	}
	store_once_if(io->write_back, io->vj, io->xored[0]);
	io->outgoing = io->incoming = r.x; // neither is used yet
	io->started = false;
	return r;
}

#define MIX_SUB_BLOCK(k) _Pragma("unroll") for (int round = 6 * (k); round < 6 * (k) + 6; round++) r = finish_round(r, s, io, role, round);

// block_mix is BlockMix without its final Salsa20. It takes the last sub-block of `in`,
// and returns that of `out`, which is not yet stored and is ready for team_salsa.
FUNCTION u32x4 block_mix(const SBoxes *s, BlockIO *io, const Role *role, u32x4 last) {
	Round r = start_block_mix(s, io, role, last);
#pragma unroll 1
	do {
		// Intel's compiler would leave a loop over sub-blocks rolled, with io in private memory.
		MIX_SUB_BLOCK(0) MIX_SUB_BLOCK(1)
		if (!in_block(io, 2)) break; // an odd r ends in half a chunk
		MIX_SUB_BLOCK(2) MIX_SUB_BLOCK(3)
	} while (in_block(io, 0));
	return io->outgoing;
}
