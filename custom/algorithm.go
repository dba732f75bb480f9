package custom

import (
	"context"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom/internal/usercode"
	"github.com/powhash/powhash/internal/engine"
)

// The engine's methods are declared again here, since go doc does not show those that
// another package's type promotes.
type algorithm = engine.Algorithm

// New returns a [powhash.Hasher], with which to search nonces, or to verify shares
// through [powhash.NewVerifier]. The zero Config is a thread on every core.
// The context bounds this call, not the Hasher's life. The caller must close the Hasher.
//
// It fails if there is a [Params.KnownHeader], and Sum gives another digest for it. It
// compares Scan with Sum whatever the Config, and Kernel on the Config's Device, on 64
// inputs. Some of those are random bytes, but none is all zeros. Without a Kernel, any
// Device is [powhash.ErrUnavailable].
func (a *Algorithm) New(ctx context.Context, c powhash.Config) (powhash.Hasher, error) {
	if code := usercode.Of(a); code != nil {
		if err := checkOnCPU(ctx, code); err != nil {
			return nil, err
		}
	}
	return a.algorithm.New(ctx, c)
}

// Name returns [Params.Name].
func (a *Algorithm) Name() string { return a.algorithm.Name() }

// NonceBits returns 32 or 64.
func (a *Algorithm) NonceBits() int { return a.algorithm.NonceBits() }

// UsesHeight returns false: a hash does not depend on [powhash.Work.Height].
func (a *Algorithm) UsesHeight() bool { return a.algorithm.UsesHeight() }

// Diff1 returns the target that pools mean by difficulty 1.
func (a *Algorithm) Diff1() powhash.Target { return a.algorithm.Diff1() }

// Backends returns "scan" if there is a [Params.Scan], and then "reference".
func (a *Algorithm) Backends() []string { return a.algorithm.Backends() }

// Screen returns Malformed for a header of the wrong length, and otherwise Unverified.
func (a *Algorithm) Screen(s powhash.Share) powhash.Verdict { return a.algorithm.Screen(s) }
