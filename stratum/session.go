package stratum

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
)

const (
	headerSize      = 80
	saplingRootSize = 32
	saplingVersion  = 5 // the first of Koto's block versions to have a Sapling root
)

// A Session is what a connection has agreed on. A new extranonce applies only to
// later jobs, so keep each job with the Session that it was sent in. A new version
// mask applies at once, to all jobs (BIP 310), so copy the latest into that Session.
//
// Its methods change nothing, and their results share no memory with their
// arguments, so any number of goroutines may call them.
type Session struct {
	Extranonce1     []byte // in KawPow's dialect and EthereumStratum, the leading bytes of every nonce
	Extranonce2Size int    // 0 to 64
	VersionMask     uint32 // the bits that mining.configure lets the miner roll; keep the jobs' own bits out of it
	Sapling         bool   // Koto: from version 5 on, the header ends with the job's SaplingRoot
	SingleSHA256    bool   // Groestlcoin: the coinbase's txid is one SHA-256, not two
}

// Work returns the block header that a submit stands for, with the submit's time
// and not the job's. A miner calls it with any Nonce, and searches the result.
//
// An extranonce2 of the wrong size, and version bits outside the mask, are
// [ErrSubmit]. Other errors are the caller's or the pool's, and come first: an
// Extranonce2Size out of range, a Sapling header whose job has no root, and
// VersionBits without Rolled. The job ID, the time and duplicates are not checked.
func (s Session) Work(j Job, sub Submit) (powhash.Work, error) {
	version := j.Version
	if sub.Rolled {
		version = version&^s.VersionMask | sub.VersionBits&s.VersionMask
	}
	hasSaplingRoot := s.Sapling && version >= saplingVersion
	if hasSaplingRoot && len(j.SaplingRoot) != saplingRootSize {
		return powhash.Work{}, badJob(fmt.Errorf("version %d needs a Sapling root of %d bytes, not %d",
			version, saplingRootSize, len(j.SaplingRoot)))
	}
	if err := s.check(sub); err != nil {
		return powhash.Work{}, err
	}

	root := merkleRoot(s.txid(s.Coinbase(j, sub)), j.Branches)
	header := binary.LittleEndian.AppendUint32(make([]byte, 0, headerSize), version)
	header = append(header, j.PrevHash[:]...)
	header = append(header, root[:]...)
	header = binary.LittleEndian.AppendUint32(header, sub.Time)
	header = binary.LittleEndian.AppendUint32(header, j.Bits)
	header = binary.LittleEndian.AppendUint32(header, sub.Nonce)
	if hasSaplingRoot {
		header = append(header, j.SaplingRoot...)
	}
	return powhash.Work{Header: header}, nil
}

func (s Session) txid(coinbase []byte) [32]byte {
	if s.SingleSHA256 {
		return sha256.Sum256(coinbase)
	}
	return doubleSHA256(coinbase)
}

// check looks for the caller's faults first, so that no miner is blamed for one.
func (s Session) check(sub Submit) error {
	if s.Extranonce2Size < 0 || s.Extranonce2Size > maxExtranonce2 {
		return fmt.Errorf("stratum: the session's Extranonce2Size is %d, not 0 to %d", s.Extranonce2Size, maxExtranonce2)
	}
	if err := sub.checkRolled(); err != nil {
		return fmt.Errorf("stratum: %w", err)
	}
	if len(sub.Extranonce2) != s.Extranonce2Size {
		return badSubmit(fmt.Errorf("extranonce2 has %d bytes, not %d", len(sub.Extranonce2), s.Extranonce2Size))
	}
	if sub.VersionBits&^s.VersionMask != 0 {
		return badSubmit(fmt.Errorf("version bits %08x are outside the mask %08x", sub.VersionBits, s.VersionMask))
	}
	return nil
}

// Coinbase returns the coinbase transaction as it is hashed, without a witness.
// It checks nothing, so call it for a submit that [Session.Work] has taken.
func (s Session) Coinbase(j Job, sub Submit) []byte {
	return slices.Concat(j.Coinb1, s.Extranonce1, sub.Extranonce2, j.Coinb2)
}
