package powhash

import "errors"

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
