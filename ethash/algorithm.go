package ethash

import (
	"context"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// The engine's methods are declared again here, since go doc does not show methods that are
// promoted from another package's type.
type algorithm = engine.Algorithm

// New returns a [powhash.Hasher], with which to search nonces, or to verify shares
// through [powhash.NewVerifier]. The zero Config is the fastest backend on every core.
// The context bounds this call, not the Hasher's life. The caller must close the Hasher.
//
// An epoch is built on first use, which takes seconds, or ahead by [powhash.Hasher.Prepare].
func (a *Algorithm) New(ctx context.Context, c powhash.Config) (powhash.Hasher, error) {
	return a.algorithm.New(ctx, c)
}

// Name returns a preset's name, such as "etchash", or else the parameters spelled out.
func (a *Algorithm) Name() string { return a.algorithm.Name() }

// NonceBits returns 64.
func (a *Algorithm) NonceBits() int { return a.algorithm.NonceBits() }

// UsesHeight returns true: the height picks the dataset.
func (a *Algorithm) UsesHeight() bool { return a.algorithm.UsesHeight() }

// Diff1 returns the target that EthereumStratum/1.0.0 means by difficulty 1, which is
// Bitcoin's: 0xffff * 2^208. For a difficulty in hashes, use [TargetFromDifficulty].
func (a *Algorithm) Diff1() powhash.Target { return a.algorithm.Diff1() }

// Backends lists the CPU backends that this machine can run, fastest first. They are
// among "avx512", "avx2", "neon", "generic" and "reference".
func (a *Algorithm) Backends() []string { return a.algorithm.Backends() }

// Screen returns Malformed for a header of the wrong length, AboveTarget if even the
// claimed mix gives a digest that misses the target, and otherwise Unverified. It costs
// two Keccak permutations, and needs no epoch. With NoMix it checks only the length.
func (a *Algorithm) Screen(s powhash.Share) powhash.Verdict { return a.algorithm.Screen(s) }
