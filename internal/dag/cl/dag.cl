// What every kernel that builds or reads a dataset uses.

#define FNV_PRIME 0x01000193u

FUNCTION u32 fnv1(u32 a, u32 b) { return a * FNV_PRIME ^ b; }

FUNCTION u32x4 fnv1_quad(u32x4 a, u32x4 b) { return make_u32x4(fnv1(a.x, b.x), fnv1(a.y, b.y), fnv1(a.z, b.z), fnv1(a.w, b.w)); }

// join and quad_of convert between the dataset's 32-bit words and Keccak's 64-bit words.
FUNCTION u64 join(u32 low, u32 high) { return (u64)high << 32 | low; }
FUNCTION u32x4 quad_of(u64 a, u64 b) { return make_u32x4((u32)a, (u32)(a >> 32), (u32)b, (u32)(b >> 32)); }

// A Divisor lets reduce take x modulo n with no division.
// The reciprocal is 2^32 / n rounded down, so a quotient is at most one too small.
typedef struct {
	u32 minus_n, reciprocal;
} Divisor;

FUNCTION u32 reduce(u32 x, Divisor d) {
	u32 rest = x + mulhi32(x, d.reciprocal) * d.minus_n;
	return min(rest, rest + d.minus_n);
}
