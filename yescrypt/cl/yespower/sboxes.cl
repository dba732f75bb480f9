// The S-boxes of version 1.0. Each pwxform overwrites the four entries at w in S0 and in
// S1, which are its window. Then the S-boxes swap roles and w moves on.

#define SBOX_BYTES (SBOX_MASK + 16)
#define WINDOW_BYTES 64

#if SBOXES_SHARED
#define SBOX_SPACE LOCAL
#else
#define SBOX_SPACE GLOBAL
#endif

// An SBox is where an S-box starts. In CUDA, a pointer that a loop passes round loses its
// address space, which slows every lookup. So there it is a number.
#if !defined(__CUDACC__)
typedef SBOX_SPACE unsigned char *SBox;
FUNCTION SBox sbox_at(SBOX_SPACE u32x4 *start) { return (SBox)start; }
FUNCTION SBOX_SPACE u32x4 *sbox_entry(SBox sbox, u32 offset) { return (SBOX_SPACE u32x4 *)(sbox + offset); }
#elif SBOXES_SHARED
typedef u32 SBox;
FUNCTION SBox sbox_at(u32x4 *start) { return __cvta_generic_to_shared(start); }
FUNCTION u32x4 *sbox_entry(SBox sbox, u32 offset) { return (u32x4 *)__cvta_shared_to_generic(sbox + offset); }
#else
typedef u64 SBox;
FUNCTION SBox sbox_at(u32x4 *start) { return __cvta_generic_to_global(start); }
FUNCTION u32x4 *sbox_entry(SBox sbox, u32 offset) { return (u32x4 *)__cvta_global_to_generic(sbox + offset); }
#endif

typedef struct {
	SBox s0, s1, s2;
	u32 w; // in bytes
} SBoxes;

// seek_sboxes returns the S-boxes as they are after that many calls of pwxform, so that a
// launch can resume a hash.
FUNCTION SBoxes seek_sboxes(SBOX_SPACE u32x4 *memory, u32 calls) {
	SBox first = sbox_at(memory);
	u32 rotation = 2 * calls;
	SBoxes s = {first + rotation % 3 * SBOX_BYTES, first + (rotation + 1) % 3 * SBOX_BYTES, first + (rotation + 2) % 3 * SBOX_BYTES,
	    WINDOW_BYTES * calls & SBOX_MASK};
	return s;
}

FUNCTION SBoxes next_sboxes(SBoxes s) {
	SBoxes next = {s.s2, s.s0, s.s1, (s.w + WINDOW_BYTES) & SBOX_MASK};
	return next;
}

FUNCTION SBoxes previous_sboxes(SBoxes s) {
	SBoxes previous = {s.s1, s.s2, s.s0, (s.w - WINDOW_BYTES) & SBOX_MASK};
	return previous;
}

// window_entry returns an entry of the window that a lane writes to.
FUNCTION SBOX_SPACE u32x4 *window_entry(SBoxes s, u32 lane, u32 offset) { return sbox_entry(lane % 2 ? s.s1 : s.s0, s.w + offset); }

// write_window stores a lane's result of a round, if it is one of these:
//
//   bytes past w   0        16       32       48
//   round          0        0        1        2
//   into S0        lane 0   lane 2   lane 0   lane 0
//   into S1        lane 1   lane 3   lane 1   lane 1
FUNCTION void write_window(SBoxes s, u32 round, u32 lane, u32x4 x) {
	SBOX_SPACE u32x4 *first = window_entry(s, lane, lane / 2 * 16);
	if (round == 0) first[0] = x;
	else if (lane < 2) first[round + 1] = x;
}

// written_before returns how many bytes of S0's window are written before a lane's turn in
// a round. S1's has as many, or one entry fewer.
FUNCTION u32 written_before(u32 round, u32 lane) { return 16 * (round == 0 ? (lane + 1) / 2 : round + 1 + min(lane, 1u)); }
