package link

import "context"

// Wait waits for done to be closed, or for ctx to end. If it need not wait, it does
// not call ctx.Done, which may allocate.
func Wait(ctx context.Context, done <-chan struct{}) error {
	if IsClosed(done) {
		return nil
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// IsClosed reports whether a channel on which nothing is sent has been closed.
func IsClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
