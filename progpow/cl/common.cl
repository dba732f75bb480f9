// What all of ProgPoW's kernels use.

#define FNV_BASIS 0x811c9dc5u

FUNCTION u32 fnv1a(u32 h, u32 d) { return (h ^ d) * FNV_PRIME; }

// A Record carries a hash's state from the opening kernel, through the rounds, to the closing kernel.
typedef struct {
	u32x4 carried[2]; // the start of the closing state
	u32x4 mix[2];
	u32x4 seed; // in x and y
} Record;
