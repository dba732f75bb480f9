// What a user's Kernel gets beyond the prelude, and the entry points that call it. They
// come before the Kernel, so that its macros cannot change them.
//
// The host defines JOB_WORDS, a multiple of four, and NONCE, the type of a nonce. It
// defines JOB_IN_BUFFER if the job is too long for an argument.

#if PTX

// A compiler does not always find the two funnel shifts by itself.
FUNCTION u64 rotl64(u64 x, u32 n) {
	u32 low = n & 32 ? x >> 32 : x, high = n & 32 ? x : x >> 32, new_low, new_high;
	asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(new_low) : "r"(high), "r"(low), "r"(n));
	asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(new_high) : "r"(low), "r"(high), "r"(n));
	asm("mov.b64 %0, {%1, %2};" : "=l"(x) : "r"(new_low), "r"(new_high));
	return x;
}

#else

FUNCTION u64 rotl64(u64 x, u32 n) { return rotate(x, (u64)n); }

#endif

// JOB cannot expand to GLOBAL, which is gone by the time that the Kernel is read.
#if defined(JOB_IN_BUFFER) && !defined(__CUDACC__)
#define JOB __global const
#else
#define JOB const
#endif

FUNCTION void pow_hash(JOB u32 *job, u64 nonce, u32 digest[8]);

// A job is aligned so that a Kernel may read it as u32x4.
typedef struct __attribute__((aligned(16))) {
	u32 words[JOB_WORDS];
} powhash_job;

typedef struct {
	u64 nonce, padding;
	powhash_job job;
} powhash_input;

// powhash_scan reads only the digest's top word, so the compiler drops whatever leads only to the others.
#ifdef JOB_IN_BUFFER
KERNEL(GROUP) powhash_scan(GLOBAL const powhash_job *RESTRICT job, u64 start, u32 count, u32 target_top, GLOBAL u32 *hits) {
#else
KERNEL(GROUP) powhash_scan(const powhash_job argument, u64 start, u32 count, u32 target_top, GLOBAL u32 *hits) {
	const powhash_job *job = &argument;
#endif
	u32 offset = thread_id(), digest[8] = {0};
	if (offset >= count) return;
	pow_hash(job->words, (NONCE)(start + offset), digest);
	if (digest[7] <= target_top) report_hit(hits, offset);
}

KERNEL(GROUP) powhash_hash(GLOBAL const powhash_input *RESTRICT inputs, u32 count, GLOBAL u32 *results) {
	u32 i = thread_id(), digest[8] = {0};
	if (i >= count) return;
#ifdef JOB_IN_BUFFER
	pow_hash(inputs[i].job.words, (NONCE)inputs[i].nonce, digest);
#else
	powhash_job job = inputs[i].job;
	pow_hash(job.words, (NONCE)inputs[i].nonce, digest);
#endif
#pragma unroll
	for (int w = 0; w < 8; w++) results[8 * i + w] = digest[w];
}
