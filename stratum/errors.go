package stratum

import (
	"errors"
	"fmt"
)

// ErrSubmit marks what is wrong with a submit of any dialect, in its JSON or
// against its job and session. Unlike every other error of this module, it is
// the miner's fault. It comes wrapped with the particulars, so use [errors.Is].
//
// Text that is not JSON at all never reaches this package through
// [encoding/json.Unmarshal]. Call UnmarshalJSON directly, and that is ErrSubmit too.
var ErrSubmit = errors.New("stratum: bad submit")

func badSubmit(cause error) error { return fmt.Errorf("%w: %w", ErrSubmit, cause) }

func badJob(cause error) error { return fmt.Errorf("stratum: bad job: %w", cause) }

func badTemplate(cause error) error { return fmt.Errorf("stratum: bad template: %w", cause) }

func badAuxBlock(cause error) error { return fmt.Errorf("stratum: bad merged block: %w", cause) }

// cannotMarshal is never ErrSubmit, because the value is the caller's own.
func cannotMarshal(what string, cause error) error {
	return fmt.Errorf("stratum: cannot marshal the %s: %w", what, cause)
}
