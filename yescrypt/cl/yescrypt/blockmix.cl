// One step of SMix: out = BlockMix(in ^ V[j]), a pair of sub-blocks at a time.
//
// A warp issues its instructions in order, and too few hashes fit a multiprocessor
// for other warps to hide its latency. So the loads and stores for each pair are cut
// into twelve slices, and one runs while each pwxform round waits for its lookups.

// Blocks are loaded two pairs ahead of pwxform. A short V[j] is prefetched whole, as the step
// begins. A long one would leave the L2 cache before its use. So both inputs are prefetched only
// a little ahead, and whatever is not needed again soon is marked to leave first.
#if LONG_BLOCKS
#define PREFETCH_PAIRS 4
FUNCTION u32x4 load_entry(GLOBAL const u32x4 *p) { return load_once(p); }
FUNCTION void write_back_entry(GLOBAL u32x4 *p, u32x4 v) { store_once(p, v); }
#else
FUNCTION u32x4 load_entry(GLOBAL const u32x4 *p) { return *p; }
FUNCTION void write_back_entry(GLOBAL u32x4 *p, u32x4 v) { *p = v; }
#endif

// A BlockIO is one thread's loads and stores during a step. They run ahead of
// pwxform, as a software pipeline. Each value is this thread's lane of a sub-block.
typedef struct {
	GLOBAL u32x4 *in, *vj, *out; // at the current pair; the next sub-block is 4 entries on
	u32 pairs;                   // how many are left, the current one included
	u32 vj_mask;                 // all ones, or 0 in a step that has no V[j]
	bool write_back,             // V[j] is set to in ^ V[j]
	    started;                 // this is not the first pair

	u32x4 in_pair[2], vj_pair[2]; // the pair that is being loaded
	u32x4 xored[2];               // in ^ V[j], of the pair before that one
	u32x4 incoming,               // pwxform's next input, on its way to the thread that computes it
	    outgoing;                 // its previous output, on its way to the thread that stores it
} BlockIO;

// io_slice runs one of the twelve slices. 0 to 5 go with the pair's first sub-block,
// and 6 to 11 with its second.
FUNCTION void io_slice(BlockIO *io, const Role *role, int slice) {
	bool loads = role->active && io->pairs > 2;
	if (slice % 6 < 4)
		shuffle_word(role, &io->incoming, slice % 6, role->load_thread),
		shuffle_word(role, &io->outgoing, slice % 6, role->compute_thread);
	if (slice == 4 && role->active && io->started) io->out[-4] = io->outgoing;
	if (slice == 5)
		io->xored[0] = xor4(io->in_pair[0], and4(io->vj_pair[0], io->vj_mask)),
		io->xored[1] = xor4(io->in_pair[1], and4(io->vj_pair[1], io->vj_mask));
	if (slice == 5 && loads) io->vj_pair[0] = load_entry(io->vj + 16), io->vj_pair[1] = load_entry(io->vj + 20);
	if (slice == 6 && loads) io->in_pair[0] = load_entry(io->in + 16);
	if (slice == 7 && loads) io->in_pair[1] = load_entry(io->in + 20);
#if LONG_BLOCKS
	if (slice == 8 && role->active && io->pairs > PREFETCH_PAIRS) prefetch_line((role->lane % 2 ? io->vj : io->in) + 8 * PREFETCH_PAIRS);
#endif
	if (slice == 10 && role->active) io->out[0] = io->outgoing;
	if (slice == 11 && io->write_back && io->pairs > 1)
		write_back_entry(io->vj + 8, io->xored[0]), write_back_entry(io->vj + 12, io->xored[1]);
}

// pwxform transforms the lane x ^ b, and runs six slices, from `slice` on.
//
// Each round leaves its XOR with the S1 entry, b, to the next round. That one can then
// get each offset from a single xor_and, and finish the XOR during its lookups.
FUNCTION u32x4 pwxform(SBoxes *s, BlockIO *io, const Role *role, int slice, u32x4 x, u32x4 b) {
#pragma unroll
	for (int round = 0; round < 6; round++) {
		u32x4 a = *sbox_entry(s, s->s0, xor_and(x.x, b.x, SBOX_MASK)), next = *sbox_entry(s, s->s1, xor_and(x.y, b.y, SBOX_MASK));
		fence_memory();
		io_slice(io, role, slice + round);
		fence_memory();
		x = multiply_add(xor4(x, b), a), b = next;
	}
	return xor4(x, b);
}

// MIX_SUB_BLOCK takes x through the first or the second sub-block of the current pair.
#define MIX_SUB_BLOCK(half_pair) { \
	u32x4 sub_block = io->incoming; \
	io->incoming = io->xored[1 - half_pair], io->outgoing = x; \
	x = pwxform(s, io, role, 6 * half_pair, x, sub_block); \
}

// block_mix is BlockMix without its final Salsa20. It takes the last sub-block of `in`,
// and returns that of `out`, which is not yet stored and is ready for team_salsa.
// It leaves io's pointers just past the blocks.
FUNCTION u32x4 block_mix(SBoxes *s, BlockIO *io, const Role *role, u32x4 last) {
	u32 length = 8 * io->pairs;
	u32x4 x = last, in_pair[2] = {x, x}, vj_pair[2] = {x, x};
	io->in_pair[0] = io->in_pair[1] = io->vj_pair[0] = io->vj_pair[1] = x;
	if (role->active) {
		x = io->vj[length - 4], vj_pair[0] = io->vj[0], vj_pair[1] = io->vj[4];
		io->vj_pair[0] = io->vj[8], io->vj_pair[1] = io->vj[12];
		in_pair[0] = io->in[0], in_pair[1] = io->in[4], io->in_pair[0] = io->in[8], io->in_pair[1] = io->in[12];
#if LONG_BLOCKS
		prefetch_line((role->lane % 2 ? io->vj : io->in) + 8 * (2 + role->lane / 2));
#else
#pragma unroll 1
		for (u32 at = 16 + 8 * role->lane; at < length; at += 32) prefetch_line(io->vj + at);
#endif
	}
	fence_memory();
	io->xored[0] = xor4(in_pair[0], and4(vj_pair[0], io->vj_mask)), io->xored[1] = xor4(in_pair[1], and4(vj_pair[1], io->vj_mask));
	x = shuffle_lane(role, xor4(xor4(last, io->xored[0]), and4(x, io->vj_mask)), role->load_thread);
	if (io->write_back) io->vj[0] = io->xored[0], io->vj[4] = io->xored[1];

	io->incoming = make_u32x4(0, 0, 0, 0); // the first sub-block is already XORed into x
	io->started = false;
#pragma unroll 1
	for (; io->pairs > 0; io->pairs--) {
#if PTX
#pragma unroll
		for (int half_pair = 0; half_pair < 2; half_pair++) MIX_SUB_BLOCK(half_pair)
#else
		// Intel's compiler would leave a loop rolled, with io in private memory.
		MIX_SUB_BLOCK(0) MIX_SUB_BLOCK(1)
#endif
		io->in += 8, io->vj += 8, io->out += 8, io->started = true;
	}
	return x;
}
