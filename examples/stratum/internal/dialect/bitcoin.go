package dialect

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
	"github.com/powhash/powhash/stratum"
	"github.com/powhash/powhash/yescrypt"
)

const (
	// maxExtranonce is the most bytes in extranonce1, and in extranonce2.
	maxExtranonce = 64

	// With no extranonce2 to roll, the nonces themselves are shared out in this many pieces.
	nonceSlices = 256
)

// bitcoin is the dialect of sha256d, scrypt and yescrypt pools.
type bitcoin struct {
	notified
	user      string
	agreed    stratum.Session
	equityPay bool
}

func newBitcoin(algorithm powhash.Algorithm, user string) bitcoin {
	d := bitcoin{user: user, equityPay: cli.HeaderSize(algorithm) == equityPayHeaderSize}
	if a, ok := algorithm.(*yescrypt.Algorithm); ok {
		d.agreed.Sapling = a.Params().Sapling
	}
	return d
}

func (bitcoin) String() string { return "Bitcoin's Stratum" }

func (bitcoin) Greeting(string) rpc.Request { return rpc.NewRequest(rpc.Subscribe, rpc.UserAgent) }

func (d bitcoin) WithExtranonce(params rpc.Values) (Dialect, error) {
	size, err := strconv.Atoi(params.At(1).String())
	if err != nil || size < 0 || size > maxExtranonce {
		return nil, fmt.Errorf("the size of extranonce2 is %.20q, not 0 to %d", params.At(1), maxExtranonce)
	}
	digits := cli.Digits(params.At(0).String())
	if len(digits) > 2*maxExtranonce {
		return nil, fmt.Errorf("extranonce1 has %d hex digits, not 0 to %d", len(digits), 2*maxExtranonce)
	}
	extranonce1, err := cli.Hex(params.At(0).String())
	if err != nil {
		return nil, fmt.Errorf("extranonce1: %w", err)
	}
	d.agreed.Extranonce1, d.agreed.Extranonce2Size = extranonce1, size
	return d, nil
}

func (d bitcoin) ReadJob(params rpc.Value) (n Job, err error) {
	var tail []byte
	if d.equityPay {
		if params, tail, err = cutEquityPayRoots(params); err != nil {
			return n, err
		}
	}
	var j stratum.Job
	if err := j.UnmarshalJSON(params); err != nil {
		return n, err
	}
	if _, err := d.agreed.Work(j, d.submit(j, 0)); err != nil {
		return n, err
	}

	n = Job{Bits: j.Bits, Clean: j.Clean, News: fmt.Sprint("new block, after ", powhash.DigestFromLE(j.PrevHash))}
	size := d.agreed.Extranonce2Size
	n.Pieces = 1 << (8 * min(size, 7))
	if size == 0 {
		n.Pieces = nonceSlices
	}
	n.Piece = func(i uint64) (powhash.Job, func(powhash.Solution) rpc.Request) {
		sub := d.submit(j, i)
		work, _ := d.agreed.Work(j, sub) // it took piece 0, and only the extranonce2 differs
		work.Header = append(work.Header, tail...)
		piece := powhash.Job{Work: work, Count: powhash.AllNonces}
		if size == 0 {
			piece.Count = 1 << 32 / nonceSlices
			piece.Start = i * piece.Count
		}
		return piece, func(s powhash.Solution) rpc.Request {
			sub.Nonce = uint32(s.Nonce)
			return rpc.Request{Method: rpc.Submit, Params: sub}
		}
	}
	return n, nil
}

// submit returns all of a piece's submit but the nonce.
func (d bitcoin) submit(j stratum.Job, piece uint64) stratum.Submit {
	extranonce2 := make([]byte, d.agreed.Extranonce2Size)
	copy(extranonce2, binary.LittleEndian.AppendUint64(nil, piece))
	return stratum.Submit{Worker: d.user, JobID: j.ID, Extranonce2: extranonce2, Time: j.Time}
}
