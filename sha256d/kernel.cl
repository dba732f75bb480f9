#ifndef GROUP
#define GROUP 256
#endif
#ifndef TURNS
#define TURNS 8
#endif
#ifndef IMAD
#define IMAD 0xff
#endif
#ifndef FUSE
#define FUSE 3
#endif
#ifndef HI
#define HI 0
#endif
#ifndef ROTS
#define ROTS 0
#endif
#ifndef SYNC
#define SYNC 0
#endif
#ifndef WAYS
#define WAYS 1
#endif

#define FIXED_WORDS 34

typedef struct {
	u32 start[8], early[8], fixed[FIXED_WORDS];
} Block;

typedef struct {
	Block header, digest;
	u32 limit, one, m3, m10, m7, m17;
} Job;

FUNCTION u32 addx(int kind, u32 x, u32 y, u32 one) {
#if NVIDIA
	if (IMAD >> kind & 1) {
		asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(x) : "r"(x), "r"(one), "r"(y));
		return x;
	}
#endif
	return x + y;
}
#define add(k, x, y) addx(k, x, y, job->one)

FUNCTION u32 mulrot(u32 x, u32 m) { return x * m + mulhi32(x, m); }

FUNCTION u32 sigma0(const Job *job, u32 x, int t) {
	return (ROTS >> (t % 4) & 1 ? mulrot(x, job->m7) : rotr32(x, 7)) ^ rotr32(x, 18) ^ (HI >> (t % 2) & 1 ? mulhi32(x, job->m3) : x >> 3);
}
FUNCTION u32 sigma1(const Job *job, u32 x, int t) {
	return (ROTS >> (4 + t % 4) & 1 ? mulrot(x, job->m17) : rotr32(x, 17)) ^ rotr32(x, 19) ^ (HI >> (2 + t % 2) & 1 ? mulhi32(x, job->m10) : x >> 10);
}

FUNCTION bool varies(int t, int first, int last) { return t < 16 ? first <= t && t <= last : t >= (first ? 18 : 16); }

FUNCTION void finish(const Job *job, const Block *block, int first, int last, u32 w[64], u32 s[8]) {
	u32 a = add(0, w[first], block->early[0]), b = block->early[1], c = block->early[2], d = block->early[3];
	u32 e = add(0, w[first], block->early[4]), f = block->early[5], g = block->early[6], h = block->early[7];
#pragma unroll
	for (int t = first + 1; t < 64; t++) {
		if (SYNC > 1 && t % SYNC == 0) sync_group();
		u32 sum;
		if (varies(t, first, last)) {
			if (t >= 16) {
				bool v2 = varies(t - 2, first, last), v7 = varies(t - 7, first, last);
				bool v15 = varies(t - 15, first, last), v16 = varies(t - 16, first, last);
				u32 x;
				if (v2 && v7 && v15 && v16) {
					x = w[t - 16];
				} else {
					x = block->fixed[t];
					if (v16) x = add(1, w[t - 16], x);
				}
				if (v15) x = add(1, sigma0(job, w[t - 15], t), x);
				if (v7) x = add(2, w[t - 7], x);
				if (v2) x = add(2, sigma1(job, w[t - 2], t), x);
				w[t] = x;
			}
			sum = add(3, add(4, w[t], SHA2_K[t]), h);
		} else {
			sum = add(3, h, block->fixed[t]);
		}
		sum = add(5, sha2_ch(e, f, g), sum);
		sum = FUSE & 1 ? sum + sha2_sum1(e) : add(5, rotr32(e, 6) ^ rotr32(e, 11) ^ rotr32(e, 25), sum);
		u32 next = add(6, sha2_maj(a, b, c), sum);
		next = FUSE & 2 ? next + sha2_sum0(a) : add(6, rotr32(a, 2) ^ rotr32(a, 13) ^ rotr32(a, 22), next);
		h = g, g = f, f = e, e = add(7, d, sum);
		d = c, c = b, b = a, a = next;
	}
	u32 end[8] = {a, b, c, d, e, f, g, h};
#pragma unroll
	for (int i = 0; i < 8; i++) s[i] = add(0, end[i], block->start[i]);
}

KERNEL(GROUP) scan(const Job job, u32 start, u32 count, GLOBAL u32 *hits) {
	u32 offset = group_id() * (GROUP * TURNS) + local_id();
#pragma unroll 1
	for (int turn = 0; turn < TURNS; turn++, offset += GROUP) {
		if (SYNC == 1) sync_group();
		u32 header[64], digest[64], state[8];
		header[3] = swap32(start + offset);
		finish(&job, &job.header, 3, 3, header, digest);
		finish(&job, &job.digest, 0, 7, digest, state);
		if (swap32(state[7]) <= job.limit && offset < count) report(hits, offset);
	}
}

#ifndef NOHASH
KERNEL(64) hash(GLOBAL const u32 *headers, u32 count, GLOBAL u32 *results) {
	u32 i = thread_id();
	if (i >= count) return;
	GLOBAL const u32 *header = headers + 20 * i;
	u32 state[8], w[16];
	sha2_reset(state);
#pragma unroll 1
	for (int block = 0; block < 3; block++) {
		if (block == 0) {
#pragma unroll
			for (int t = 0; t < 16; t++) w[t] = swap32(header[t]);
		} else if (block == 1) {
#pragma unroll
			for (int t = 0; t < 4; t++) w[t] = swap32(header[16 + t]);
			sha2_pad(w, 80);
		} else {
#pragma unroll
			for (int t = 0; t < 8; t++) w[t] = state[t];
			sha2_pad(w, 32);
			sha2_reset(state);
		}
		sha2_compress(state, w);
	}
#pragma unroll
	for (int t = 0; t < 8; t++) results[8 * i + t] = swap32(state[t]);
}
#endif
