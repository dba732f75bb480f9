package stratum

import "fmt"

// The limits that the package's comment states. The params have room for every
// field at its limit, with each byte of text escaped.
const (
	maxTemplate     = 1 << 30
	maxJobParams    = 4 << 20
	maxParams       = 16 << 10
	maxCoinbasePart = 512 << 10
	maxBranches     = 32
	maxExtranonce2  = 64
	maxID           = 256
	maxWorker       = 1024
)

var errTooManyBranches = fmt.Errorf("there are more than %d merkle branches", maxBranches)

func checkSize(field string, size, limit int) error {
	if size > limit {
		return fmt.Errorf("%s has %d bytes, over the limit of %d", field, size, limit)
	}
	return nil
}
