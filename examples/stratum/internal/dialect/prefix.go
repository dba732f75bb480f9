package dialect

import (
	"errors"
	"strconv"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

// A noncePrefix is the extranonce of ProgPoW and Ethash: the leading hex digits of every nonce.
type noncePrefix struct {
	value  uint64
	digits int
}

func parseNoncePrefix(v rpc.Value) (noncePrefix, error) {
	digits := cli.Digits(v.String())
	n, err := strconv.ParseUint("0"+digits, 16, 64)
	if err != nil || len(digits) > 8 {
		return noncePrefix{}, errors.New("the extranonce is not 0 to 8 hex digits")
	}
	return noncePrefix{n, len(digits)}, nil
}

// space shares out the nonces behind the prefix.
func (p noncePrefix) space(work powhash.Work, submission func(powhash.Solution) rpc.Request) Space {
	freeBits := 64 - 4*p.digits
	pieceBits := min(max(freeBits-16, 24), 32) // a GPU takes tens of milliseconds over the smallest piece
	return Space{
		Height: work.Height,
		Pieces: 1 << (freeBits - pieceBits),
		Piece: func(n uint64) (powhash.Job, func(powhash.Solution) rpc.Request) {
			return powhash.Job{Work: work, Start: p.value<<freeBits + n<<pieceBits, Count: 1 << pieceBits}, submission
		},
	}
}
