package scrypt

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
// Each hash in flight takes 128*N bytes of [powhash.Config.MaxMemory]. If even one
// does not fit, the error is [powhash.ErrMemory]. On a GPU, see also
// [powhash.Config.LookupGap].
func (a *Algorithm) New(ctx context.Context, c powhash.Config) (powhash.Hasher, error) {
	return a.algorithm.New(ctx, c)
}

// Name returns the name that [powhash.Lookup] takes, such as "scrypt" or "scrypt:2048".
func (a *Algorithm) Name() string { return a.algorithm.Name() }

// NonceBits returns 32.
func (a *Algorithm) NonceBits() int { return a.algorithm.NonceBits() }

// UsesHeight returns false: a hash does not depend on [powhash.Work.Height].
func (a *Algorithm) UsesHeight() bool { return a.algorithm.UsesHeight() }

// Diff1 returns the target that pools mean by difficulty 1: 0xffff * 2^224.
func (a *Algorithm) Diff1() powhash.Target { return a.algorithm.Diff1() }

// Backends lists the CPU backends that this machine can run, fastest first. They are
// among "avx512", "avx2", "neon", "generic" and "reference".
func (a *Algorithm) Backends() []string { return a.algorithm.Backends() }

// Screen returns Malformed for a header of the wrong length, and otherwise Unverified.
func (a *Algorithm) Screen(s powhash.Share) powhash.Verdict { return a.algorithm.Screen(s) }
