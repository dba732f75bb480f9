package powhash

import (
	"context"
	"errors"
	"fmt"
)

// These errors come wrapped with the particulars. Test for them with [errors.Is].
var (
	// ErrExhausted means that a search reached the end of the nonce space.
	ErrExhausted = errors.New("powhash: no nonces left")

	// ErrHeight means that a block height is out of range.
	ErrHeight = errors.New("powhash: height out of range")

	// ErrMemory means that the work does not fit [Config.MaxMemory], the
	// machine or the device.
	ErrMemory = errors.New("powhash: not enough memory")

	// ErrClosed means that the Hasher was closed before or during the call.
	ErrClosed = errors.New("powhash: hasher is closed")

	// ErrUnavailable means that this machine or this build cannot run the
	// backend, driver or device. The message says what is missing.
	ErrUnavailable = errors.New("powhash: unavailable")
)

// ErrBusy means that [Verifier.Verify] refused a share before its deadline, expecting
// to miss it; the context may still be live. [errors.Is] finds [context.DeadlineExceeded]
// in it, but == does not. A deadline that passes first, as in a wait for an epoch, gives
// the context's own error.
//
// VerifyBatch, a call with no deadline and a share that finds a thread free never get ErrBusy.
var ErrBusy = fmt.Errorf("powhash: too busy to verify the share in time: %w", context.DeadlineExceeded)
