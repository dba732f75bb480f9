package sha256d

import (
	"encoding/binary"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/sha2"
)

// lanes hashes a different header in each lane. It holds no pointers and is
// allocated by itself, which aligns its rows with cache lines.
type lanes struct {
	iv, state          sha2.States
	head, tail, digest sha2.Block // the last two keep their padding
	numbers            [sha2.Lanes][32]byte
}

func newLanes() *lanes {
	l := new(lanes)
	l.iv.Fill(&sha2.IV)
	l.tail.Pad(headerSize)
	l.digest.Pad(sha2.Size)
	return l
}

// hash takes at most [sha2.Lanes] headers.
func (l *lanes) hash(isa sha2.ISA, work []powhash.Work, out []powhash.Result) {
	for lane := range work {
		header := work[lane].Header[:headerSize]
		l.head.SetLane(lane, header[:sha2.BlockSize])
		l.tail.SetLane(lane, header[sha2.BlockSize:])
	}

	s := &l.state
	*s = l.iv
	isa.Compress(s, &l.head, len(work))
	isa.Compress(s, &l.tail, len(work))
	copy(l.digest[:], s[:])
	*s = l.iv
	isa.Compress(s, &l.digest, len(work))

	// Copying each number as soon as it is written would stall on its stores.
	for lane := range work {
		number := &l.numbers[lane]
		binary.LittleEndian.PutUint64(number[0:], uint64(s[6][lane])<<32|uint64(s[7][lane]))
		binary.LittleEndian.PutUint64(number[8:], uint64(s[4][lane])<<32|uint64(s[5][lane]))
		binary.LittleEndian.PutUint64(number[16:], uint64(s[2][lane])<<32|uint64(s[3][lane]))
		binary.LittleEndian.PutUint64(number[24:], uint64(s[0][lane])<<32|uint64(s[1][lane]))
	}
	for lane := range work {
		out[lane] = powhash.Result{Digest: powhash.DigestFromBE(l.numbers[lane])}
	}
}
