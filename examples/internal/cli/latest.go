package cli

// A Latest is a channel whose reader gets only the newest value. It has one sender at a time.
type Latest[T any] chan T

// NewLatest returns an empty channel.
func NewLatest[T any]() Latest[T] { return make(chan T, 1) }

// Put sends a value without waiting, in place of any that has not been read.
func (l Latest[T]) Put(value T) {
	select {
	case <-l:
	default:
	}
	l <- value
}
