package stratum

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
)

// An EthStratumJob is the params of mining.notify in EthereumStratum/1.0.0, which
// has no height and no target:
//
//	[job ID, epoch seed, header hash, clean]
//
// Its hashes are as sent, which is the order that package ethash takes and gives.
type EthStratumJob struct {
	ID               ID
	Seed, HeaderHash [32]byte
	Clean            bool // shares of earlier jobs are no longer wanted
}

// MarshalJSON returns the params, without 0x.
func (j EthStratumJob) MarshalJSON() ([]byte, error) {
	if err := j.ID.check(); err != nil {
		return nil, cannotMarshal("job", err)
	}
	return json.Marshal([]any{j.ID, hex.EncodeToString(j.Seed[:]), hex.EncodeToString(j.HeaderHash[:]), j.Clean})
}

// UnmarshalJSON reads the params. A fourth item that is no flag counts as true,
// because some pools put a height there.
func (j *EthStratumJob) UnmarshalJSON(params []byte) error {
	var items [4]item
	if err := splitParams(params, maxParams, &items); err != nil {
		return badJob(err)
	}
	var r reader
	read := EthStratumJob{
		ID:         r.id(items[0]),
		Seed:       r.ethashHash("epoch seed", items[1]),
		HeaderHash: r.ethashHash("header hash", items[2]),
		Clean:      ethStratumClean(items[3]),
	}
	if r.err != nil {
		return badJob(r.err)
	}
	*j = read
	return nil
}

func ethStratumClean(it item) bool {
	var r reader
	clean := r.flag("clean", it)
	return clean || r.err != nil
}

// An EthStratumSubmit is the params of mining.submit in EthereumStratum/1.0.0,
// which has no mix:
//
//	[worker, job ID, the nonce's digits behind the extranonce]
type EthStratumSubmit struct {
	Worker  string
	JobID   ID // [Session.EthStratumShare] does not compare it
	Nonce   uint64
	Omitted int // Nonce's leading hex digits, 0 to 15, that are not sent, and are read as zeros
}

// MarshalJSON returns the params, without 0x.
func (s EthStratumSubmit) MarshalJSON() ([]byte, error) {
	if err := cmp.Or(checkWorker(s.Worker), s.JobID.check(), s.checkOmitted()); err != nil {
		return nil, cannotMarshal("submit", err)
	}
	return json.Marshal([]any{s.Worker, s.JobID, fmt.Sprintf("%016x", s.Nonce)[s.Omitted:]})
}

// UnmarshalJSON reads the params, and every error is [ErrSubmit]. The nonce has
// 1 to 16 digits, and the rest count as Omitted.
func (s *EthStratumSubmit) UnmarshalJSON(params []byte) error {
	var items [3]item
	if err := splitParams(params, maxParams, &items); err != nil {
		return badSubmit(err)
	}
	var r reader
	read := EthStratumSubmit{
		Worker: r.text("worker", items[0], maxWorker),
		JobID:  r.id(items[1]),
	}
	var nonce [nonceSize]byte
	read.Omitted = r.padded(nonce[:], "nonce", items[2])
	read.Nonce = binary.BigEndian.Uint64(nonce[:])
	if r.err != nil {
		return badSubmit(r.err)
	}
	*s = read
	return nil
}

// checkOmitted catches a slip in the caller's code. No JSON can cause it.
func (s EthStratumSubmit) checkOmitted() error {
	if s.Omitted < 0 || s.Omitted >= nonceDigits {
		return fmt.Errorf("the submit's Omitted is %d, not 0 to %d", s.Omitted, nonceDigits-1)
	}
	return nil
}
