// Arithmetic on a lane, which is a quarter of a sub-block: two 64-bit values.

FUNCTION u32x4 xor4(u32x4 a, u32x4 b) { return make_u32x4(a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w); }
FUNCTION u32x4 and4(u32x4 a, u32 b) { return make_u32x4(a.x & b, a.y & b, a.z & b, a.w & b); }
FUNCTION u32x4 select4(bool p, u32x4 a, u32x4 b) { return make_u32x4(p ? a.x : b.x, p ? a.y : b.y, p ? a.z : b.z, p ? a.w : b.w); }

// A round of pwxform multiplies the halves of each value, and adds a, an entry of S0.
// multiply_add_first does so for the first value alone, which gives the next round's offsets.

FUNCTION u64 multiply_add_first(u32x4 x, u32x4 a) { return (u64)x.x * x.y + ((u64)a.y << 32 | a.x); }

FUNCTION u32x4 multiply_add(u32x4 x, u32x4 a) {
	u64 first = multiply_add_first(x, a), second = (u64)x.z * x.w + ((u64)a.w << 32 | a.z);
	return make_u32x4(first, first >> 32, second, second >> 32);
}

// select_lane is get_lane for a lane that is not a constant, which would put words in
// private memory.
FUNCTION u32x4 select_lane(const u32 words[16], u32 lane) {
	bool odd = lane & 1, high = lane & 2;
	return select4(high, select4(odd, get_lane(words, 3), get_lane(words, 2)), select4(odd, get_lane(words, 1), get_lane(words, 0)));
}
