// What a kernel needs to be both OpenCL C 1.2 and CUDA C++.
//
// The host defines PTX as the compute capability, such as 90, whose inline PTX the
// compiler takes. Where it is 0, kernels take their plain path, in standard OpenCL C.
// WARP is the threads that run in step, which a kernel may rely on only for its speed.
// ON_GPU is defined unless the device is a CPU or an emulator.
//
//   KERNEL(n) name(...)     an entry point, for groups of exactly n threads
//   ROOMY_KERNEL(n, groups) a KERNEL that may use all the registers that leave `groups` groups resident
//   FUNCTION                a helper, always inlined
//   LARGE_FUNCTION          a helper, inlined only on a GPU: a CPU's compiler would take seconds
//   CALLED_FUNCTION         a helper that is never inlined
//   GLOBAL, LOCAL           what a pointer points into: a buffer, or shared memory
//   SHARED                  declares shared memory, at the top of a kernel
//   CONSTANT                declares a table, outside any function
//   DYNAMIC_PARAM(T, name)  is the last parameter of a kernel that uses Grid.Shared; no comma precedes it
//   DYNAMIC_SHARED(T, name) is the first statement of such a kernel
//
// Keep LOCAL pointers out of structs: NVRTC 13.0 has been seen to load through
// one as if it were GLOBAL.

typedef unsigned int u32;
typedef uint4 u32x4; // with fields x, y, z and w

#ifdef __CUDACC__

typedef unsigned long long u64;

#define KERNEL(n) extern "C" __global__ void __launch_bounds__(n)
#define ROOMY_KERNEL(n, groups) extern "C" __global__ void __launch_bounds__(n, groups)
#define FUNCTION static __device__ __forceinline__
#define CALLED_FUNCTION static __device__ __noinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define CONSTANT static __constant__ const
#define RESTRICT __restrict__
#define DYNAMIC_PARAM(T, name)
#define DYNAMIC_SHARED(T, name) extern __shared__ T name[]

FUNCTION u32 local_id() { return threadIdx.x; }
FUNCTION u32 group_id() { return blockIdx.x; }
FUNCTION u32 thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
FUNCTION void sync_group() { __syncthreads(); }
FUNCTION u32 increment(u32 *counter) { return atomicAdd(counter, 1u); }
FUNCTION u32x4 make_u32x4(u32 x, u32 y, u32 z, u32 w) { return make_uint4(x, y, z, w); }
FUNCTION u32 mulhi32(u32 a, u32 b) { return __umulhi(a, b); }
FUNCTION u32 clz32(u32 x) { return __clz(x); }
FUNCTION u32 popcount32(u32 x) { return __popc(x); }

#else

typedef unsigned long u64;

#define KERNEL(n) __kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
#define ROOMY_KERNEL(n, groups) KERNEL(n)
#define FUNCTION static inline __attribute__((always_inline))
#define CALLED_FUNCTION static __attribute__((noinline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define CONSTANT __constant
#define RESTRICT restrict
#define DYNAMIC_PARAM(T, name) , __local T *name
#define DYNAMIC_SHARED(T, name)

FUNCTION u32 local_id(void) { return get_local_id(0); }
FUNCTION u32 group_id(void) { return get_group_id(0); }
FUNCTION u32 thread_id(void) { return get_global_id(0); }
FUNCTION void sync_group(void) { barrier(CLK_LOCAL_MEM_FENCE); }
FUNCTION u32 increment(GLOBAL u32 *counter) { return atomic_inc(counter); }
FUNCTION u32x4 make_u32x4(u32 x, u32 y, u32 z, u32 w) { return (uint4)(x, y, z, w); }
FUNCTION u32 mulhi32(u32 a, u32 b) { return mul_hi(a, b); }
FUNCTION u32 clz32(u32 x) { return clz(x); }
FUNCTION u32 popcount32(u32 x) { return popcount(x); }

#endif

#ifdef ON_GPU
#define LARGE_FUNCTION FUNCTION
#else
#define LARGE_FUNCTION CALLED_FUNCTION
#endif

// Rotations take their count modulo 32.
//
// A team is the threads that share a hash: `width` neighbours in one warp, a power
// of two up to 32. team_shuffle returns the value of thread `from` of the caller's
// team. It is a warp shuffle with PTX, and otherwise goes through slots, which has
// a word for each thread of the group. Every thread of the warp must call it, and
// without PTX every thread of the group.
//
// sync_team is a barrier for a team's use of shared memory. The same threads must call it.

#if PTX

FUNCTION u32 rotl32(u32 x, u32 n) {
	asm("shf.l.wrap.b32 %0, %1, %1, %2;" : "=r"(x) : "r"(x), "r"(n));
	return x;
}

FUNCTION u32 rotr32(u32 x, u32 n) {
	asm("shf.r.wrap.b32 %0, %1, %1, %2;" : "=r"(x) : "r"(x), "r"(n));
	return x;
}

FUNCTION u32 swap32(u32 x) {
	asm("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(x) : "r"(x));
	return x;
}

FUNCTION u32 team_shuffle(LOCAL u32 *slots, u32 value, u32 from, u32 width) {
	asm volatile("shfl.sync.idx.b32 %0, %1, %2, %3, 0xffffffff;"
	             : "=r"(value)
	             : "r"(value), "r"(from), "r"((32 - width) << 8 | 31));
	return value;
}

FUNCTION void sync_team() { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

#else

FUNCTION u32 rotl32(u32 x, u32 n) { return rotate(x, n); }
FUNCTION u32 rotr32(u32 x, u32 n) { return rotate(x, -n); }
FUNCTION u32 swap32(u32 x) { return rotl32(x & 0xff00ff00, 8) | rotr32(x & 0x00ff00ff, 8); }

FUNCTION u32 team_shuffle(LOCAL u32 *slots, u32 value, u32 from, u32 width) {
	slots[local_id()] = value;
	sync_group();
	value = slots[(local_id() & -width) + (from & (width - 1))];
	sync_group();
	return value;
}

FUNCTION void sync_team(void) { sync_group(); }

#endif

// report_hit records a hit, by its offset from the start of the range. The count
// goes on past the capacity, which tells the host to scan again in halves.
FUNCTION void report_hit(GLOBAL u32 *hits, u32 offset) {
	u32 slot = increment(hits);
	if (slot < HIT_CAPACITY) hits[1 + slot] = offset;
}
