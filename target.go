package powhash

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
)

// A Target is the largest digest that counts as proof of work: a 256-bit
// number, most significant byte first. Its text is that of a [Digest].
type Target [32]byte

// ParseTarget reads exactly 64 hex digits in either case, after an optional 0x.
func ParseTarget(s string) (Target, error) {
	var t Target
	err := parseNumber((*[32]byte)(&t), "target", s)
	return t, err
}

// TargetFromBits expands the compact form that block headers carry. As Bitcoin
// Core does, it refuses a value that is zero, negative or over 256 bits. Whether
// the target is within a chain's limit is for the caller to check.
func TargetFromBits(bits uint32) (Target, error) {
	const sign = 1 << 23
	size := uint(bits >> 24)
	n := big.NewInt(int64(bits & (sign - 1)))
	n.Lsh(n, 8*size).Rsh(n, 24)
	switch {
	case n.Sign() == 0:
		return Target{}, fmt.Errorf("powhash: bits %08x give a zero target", bits)
	case bits&sign != 0:
		return Target{}, fmt.Errorf("powhash: bits %08x give a negative target", bits)
	case n.BitLen() > 256:
		return Target{}, fmt.Errorf("powhash: bits %08x give a target of more than 256 bits", bits)
	}
	return targetOf(n), nil
}

// MetBy reports whether d is at most t.
func (t Target) MetBy(d Digest) bool { return d.atMost(DigestFromBE(t)) }

// strong returns 1/1024 of t: the target of a strong share, as [Verifier] defines it.
func (t Target) strong() (strong Target) {
	strong[1] = t[0] >> 2
	for i := 2; i < len(t); i++ {
		strong[i] = t[i-2]<<6 | t[i-1]>>2
	}
	return strong
}

// AtDifficulty returns t divided by d, where t is the target of difficulty 1,
// such as [Algorithm.Diff1]. The quotient is exact, rounded down, and limited to
// 2^256 - 1. It is an error if d is not positive and finite, or the result is zero.
func (t Target) AtDifficulty(d float64) (Target, error) {
	if !(d > 0) || math.IsInf(d, 1) {
		return Target{}, fmt.Errorf("powhash: difficulty %v is not a positive, finite number", d)
	}
	ratio := new(big.Rat).SetFloat64(d)
	n := new(big.Int).SetBytes(t[:])
	n.Mul(n, ratio.Denom()).Quo(n, ratio.Num())
	switch {
	case n.Sign() == 0:
		return Target{}, fmt.Errorf("powhash: difficulty %v gives a zero target", d)
	case n.BitLen() > 256:
		return Target(bytes.Repeat([]byte{0xff}, len(t))), nil
	}
	return targetOf(n), nil
}

// Difficulty returns t divided by d, where t is the target of difficulty 1: the
// difficulty that the digest achieves, to the nearest float64. A zero digest
// counts as 1, so the result is always finite.
func (t Target) Difficulty(d Digest) float64 {
	b := d.BE()
	divisor := new(big.Int).SetBytes(b[:])
	if divisor.Sign() == 0 {
		divisor.SetInt64(1)
	}
	difficulty, _ := new(big.Rat).SetFrac(new(big.Int).SetBytes(t[:]), divisor).Float64()
	return difficulty
}

// String returns 64 hex digits, most significant first.
func (t Target) String() string { return hex.EncodeToString(t[:]) }

// Format makes %x print 64 digits, as %v does.
func (t Target) Format(f fmt.State, verb rune) {
	var value any = t.String()
	if verb == 'x' || verb == 'X' {
		value = t[:]
	}
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), value) // a Formatter has no way to fail
}

// MarshalText returns the same text as String.
func (t Target) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, t[:]), nil }

// UnmarshalText reads what [ParseTarget] does.
func (t *Target) UnmarshalText(text []byte) error {
	return parseNumber((*[32]byte)(t), "target", string(text))
}

func targetOf(n *big.Int) (t Target) {
	n.FillBytes(t[:])
	return t
}
