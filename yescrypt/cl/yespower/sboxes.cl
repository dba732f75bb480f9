// The S-boxes of version 1.0. Each pwxform overwrites the four entries at w in S0 and in
// S1, which are its window. Then the S-boxes swap roles and w moves on.

#define SBOX_BYTES (SBOX_MASK + 16)
#define WINDOW_BYTES 64

// An Address is the address of a byte in the memory that holds the S-boxes. sync_entries
// orders the team's reads and writes of their entries.
#if SBOXES_SHARED

#define SBOX_SPACE LOCAL
typedef SharedAddress Address;
FUNCTION Address address_of(LOCAL u32x4 *p) { return shared_address(p); }
FUNCTION u32x4 read_entry(Address at) { return read_shared(at); }
FUNCTION void write_entry(Address at, u32x4 v) { write_shared(at, v); }

// With PTX the accesses are volatile, and a warp that has not diverged executes them in order.
// A bar.warp.sync here would cost 6%. So the code around them must not diverge: its
// conditional stores must compile to predicated instructions.
FUNCTION void sync_entries(void) {
#if !PTX
	sync_sboxes();
#endif
}

#else

#define SBOX_SPACE GLOBAL

// In CUDA, a pointer that is carried round a loop decays to a generic pointer, which slows every lookup.
#ifdef __CUDACC__
typedef u64 Address;
FUNCTION Address address_of(u32x4 *p) { return __cvta_generic_to_global(p); }
FUNCTION u32x4 *entry_at(Address at) { return (u32x4 *)__cvta_global_to_generic(at); }
#else
typedef GLOBAL unsigned char *Address;
FUNCTION Address address_of(GLOBAL u32x4 *p) { return (Address)p; }
FUNCTION GLOBAL u32x4 *entry_at(Address at) { return (GLOBAL u32x4 *)at; }
#endif

FUNCTION u32x4 read_entry(Address at) { return *entry_at(at); }
FUNCTION void write_entry(Address at, u32x4 v) { *entry_at(at) = v; }
FUNCTION void sync_entries(void) { sync_sboxes(); }

#endif

typedef struct {
	Address s0, s1, s2;
	u32 w; // in bytes
} SBoxes;

// seek_sboxes returns the S-boxes as they are after that many calls of pwxform, so that a
// launch can resume a hash.
FUNCTION SBoxes seek_sboxes(SBOX_SPACE u32x4 *memory, u32 calls) {
	Address first = address_of(memory);
	u32 rotation = 2 * calls;
	SBoxes s = {first + rotation % 3 * SBOX_BYTES, first + (rotation + 1) % 3 * SBOX_BYTES, first + (rotation + 2) % 3 * SBOX_BYTES,
	    WINDOW_BYTES * calls & SBOX_MASK};
	return s;
}

FUNCTION Address choose(u32 i, Address if0, Address if1, Address if2) { return i == 0 ? if0 : i == 1 ? if1 : if2; }

// swap_roles returns the S-boxes in the roles that they have after 0, 1 or 2 more calls of pwxform, and
// with a new w.
FUNCTION SBoxes swap_roles(SBoxes s, u32 calls, u32 w) {
	SBoxes swapped = {choose(calls, s.s0, s.s2, s.s1), choose(calls, s.s1, s.s0, s.s2), choose(calls, s.s2, s.s1, s.s0), w};
	return swapped;
}

FUNCTION SBoxes next_sboxes(SBoxes s) { return swap_roles(s, 1, (s.w + WINDOW_BYTES) & SBOX_MASK); }

// These results of a pwxform go into its window:
//
//   bytes past w   0        16       32       48
//   round          0        0        1        2
//   into S0        lane 0   lane 2   lane 0   lane 0
//   into S1        lane 1   lane 3   lane 1   lane 1
FUNCTION bool writes_window(u32 round, u32 lane) { return round == 0 || lane < 2; }

// window_entry returns where a lane's result of a round goes in the window. The caller adds w.
FUNCTION Address window_entry(SBoxes s, u32 round, u32 lane) { return (lane % 2 ? s.s1 : s.s0) + 16 * (round == 0 ? lane / 2 : round + 1); }

FUNCTION void write_window(SBoxes s, u32 round, u32 lane, u32x4 x) {
	if (writes_window(round, lane)) write_entry(window_entry(s, round, lane) + s.w, x);
}

// written_before returns how many bytes of S0's window are written before a lane's lookups in
// a round, by the specification. S1's window has as many written, or one entry fewer.
FUNCTION u32 written_before(u32 round, u32 lane) { return 16 * (round == 0 ? (lane + 1) / 2 : round + 1 + min(lane, 1u)); }
